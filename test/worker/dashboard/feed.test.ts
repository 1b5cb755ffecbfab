import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { REPOSITORY } from "../../support/cli.ts";
import { tempFolder, writeTree } from "../../support/files.ts";
import { server, testDevice, tool } from "../../support/snapshots.ts";
import { testWorker } from "../../support/worker.ts";
import { POISONED, rugPull, servedWorker } from "./support.ts";

const FEED = "/dashboard/changes.atom";

test("the feed has an entry for each distinct change, newest first, for a reader's token", async () => {
  const worker = await testWorker();
  const { device } = await rugPull(worker);
  await rugPull(worker);
  worker.clock.advance({ hours: 1 });
  await device.scan([POISONED, server("clock", [])]);
  const tokenOf = async (role) => (await worker.post("/v1/tokens", { name: role, role })).secret;
  const withPassword = (path, token) =>
    worker.fetch(path, { headers: { Authorization: `Basic ${btoa(`feed:${token}`)}` } });
  const titlesIn = (xml) => xml.match(/(?<=<title type="text">)[^<]*/g);

  const reader = await tokenOf("reader");
  expect(titlesIn(await worker.as(reader).get(FEED))).toEqual([
    "[medium] clock added",
    "[critical] Rug pull: notes › save_note modified",
  ]);
  expect(titlesIn(await (await withPassword(`${FEED}?severity=high`, reader)).text())).toHaveLength(1);
  const refused = await withPassword(FEED, await tokenOf("device"));
  expect([refused.status, refused.headers.get("WWW-Authenticate")]).toEqual([401, 'Basic realm="defwatch"']);
});

test("the documented poller prints every change once, across pages and runs", async () => {
  const [, poller] = /```js\n(.*?)```/s.exec(readFileSync(join(REPOSITORY, "docs/api.md"), "utf8"));
  const folder = tempFolder();
  writeTree(folder, { "poll.mjs": poller });
  const { url, api } = await servedWorker();
  const env = {
    DEFWATCH_WORKER_URL: url,
    DEFWATCH_TOKEN: (await api.post("/v1/tokens", { name: "poller", role: "reader" })).secret,
  };
  async function poll() {
    const { stdout } = await promisify(execFile)(process.execPath, ["poll.mjs"], { cwd: folder, env });
    return stdout
      .split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line).item);
  }

  const names = Array.from({ length: 120 }, (_, index) => `tool_${index}`);
  const device = testDevice(api);
  await device.scan([server("big", [])]);
  await device.scan([
    server(
      "big",
      names.map((name) => tool(name)),
    ),
  ]);
  expect((await poll()).sort()).toEqual(names.toSorted());
  await device.scan([
    server(
      "big",
      names.slice(1).map((name) => tool(name)),
    ),
  ]);
  expect(await poll()).toEqual(["tool_0"]);
});
