// Real workers with no DEFWATCH_LOG_KEY, whose admin token is rotated.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { testMachine } from "../support/cli.ts";
import { tempFolder } from "../support/files.ts";
import { startCloudflare, startDeno, startNode } from "../support/hosts.ts";
import { hasPostgres, postgresDatabase } from "../support/stores.ts";

const [FIRST, SECOND] = ["first-made-up-admin-token", "second-made-up-admin-token"];

/** Starts a worker with this admin token, and has an admin act on it. */
async function serving(start, token) {
  const host = await start({ DEFWATCH_ADMIN_TOKEN: token });
  let stopped: Promise<void> | undefined;
  const stop = () => {
    stopped ??= host.stop();
    return stopped;
  };
  onTestFinished(stop);
  await host.api.as(token).post("/v1/tokens", { name: "ci", role: "reader" });
  const verify = (...args) =>
    testMachine({}, { DEFWATCH_TOKEN: token }).runJson(["verify", "--worker", host.url, ...args]);
  return { ...host, stop, verify };
}

async function expectToOutlastRotation(start) {
  const before = await serving(start, FIRST);
  const { key } = (await before.verify()).json;
  await before.stop();
  const after = await serving(start, SECOND);
  expect(await after.verify("--key", key)).toMatchObject({ code: 0, json: { entries: 2, events: [] } });
  expect((await after.api.as(FIRST).send("GET", "/v1/devices")).status).toBe(401);
  return after;
}

test("on D1 the log goes on under the same key", async () => {
  const folder = tempFolder();
  await expectToOutlastRotation((env) => startCloudflare(folder, env));
});

describe.skipIf(!hasPostgres)("on Postgres", () => {
  async function database() {
    const { url, drop } = await postgresDatabase();
    onTestFinished(drop);
    return url;
  }
  const onNode = (url, state) => (env) => startNode(url, { ...env, DEFWATCH_HOME: state });

  test("the log goes on under the same key, which is kept without the token", async () => {
    const [url, { state, runJson }] = [await database(), testMachine({}, { DEFWATCH_ADMIN_TOKEN: SECOND })];
    const { output } = await expectToOutlastRotation(onNode(url, state));
    expect(output()).not.toMatch(/sealing/);
    const kept = readdirSync(state)
      .filter((name) => name.endsWith(".key"))
      .map((name) => readFileSync(join(state, name), "utf8"));
    expect(kept).toEqual([expect.stringMatching(/^dwl_[0-9a-f]{128}\n$/)]);
    expect((await runJson(["verify", "--db", url])).code).toBe(0);
    const elsewhere = (env) => onNode(url, tempFolder())({ ...env, DEFWATCH_LOG_KEY: kept[0] });
    expect((await (await serving(elsewhere, SECOND)).verify()).code).toBe(0);
  });

  test("Deno keeps the key if it may write to data, and otherwise says that it cannot", async () => {
    const [url, folder] = [await database(), tempFolder()];
    await expectToOutlastRotation((env) => startDeno(url, env, folder));
    const diskless = await serving((env) => startDeno(url, env), FIRST);
    expect(diskless.output()).toMatch(/cannot be kept here.*Set DEFWATCH_LOG_KEY/);
  });

  test("a worker that began with no admin token goes on when it is given one", async () => {
    const start = onNode(await database(), tempFolder());
    await (await start({ DEFWATCH_ADMIN_TOKEN: "" })).stop();
    expect((await (await serving(start, FIRST)).verify()).code).toBe(0);
  });

  test("a key that was kept for one database is not used for the next", async () => {
    const [state, url] = [tempFolder(), await database()];
    await (await serving(onNode(await database(), state), FIRST)).stop();
    await serving(onNode(url, state), SECOND);
    expect((await (await serving(onNode(url, tempFolder()), SECOND)).verify()).code).toBe(0);
  });

  test("an instance that is added after a rotation says that it lacks the key, and the others seal its writes", async () => {
    const url = await database();
    const rotated = await expectToOutlastRotation(onNode(url, tempFolder()));
    const added = await serving(onNode(url, tempFolder()), SECOND);
    expect(added.output()).toMatch(/stopped sealing.*DEFWATCH_LOG_KEY/);
    expect(await rotated.verify()).toMatchObject({ code: 0, json: { entries: 3 } });
  });
});
