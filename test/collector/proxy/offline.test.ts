import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { diff } from "../../../collector/cli/actions/diff.ts";
import { redactCollection } from "../../../collector/redact/collection.ts";
import { sendCollection } from "../../../collector/send/send.ts";
import { undelivered } from "../../../collector/send/set-aside.ts";
import { spoolFolder } from "../../../collector/send/spool.ts";
import { recentStops } from "../../../collector/verdicts/stopped.ts";
import { listen } from "../../fixtures/servers/http.mjs";
import { foundServer, machineWith } from "../../support/found.ts";
import { fillDisk } from "../full-disk.ts";
import { PLAIN } from "../report/support.ts";
import { connect, eventually, mockServer, POISON, REFUSED, tool, workplace } from "./support.ts";

const reworded = { ...tool("two"), description: "Returns two, or so." };

/** A machine whose proxy has seen `tools` while the worker was up. */
async function afterSeeing(tools, handlers) {
  const [place, server] = [await workplace(), await mockServer(tools, handlers)];
  const agent = await connect(place, server);
  await agent.toolNames();
  await agent.close();
  return { place, server };
}

test("without the worker, cleared definitions pass, others are withheld, and history catches up later", async () => {
  const { place, server } = await afterSeeing([tool("one"), tool("two"), { ...tool("bad"), description: POISON }]);
  place.worker.reach = "down";
  const agent = await connect(place, server);
  expect(agent.greeting.serverInfo.name).toBe("mock");
  expect(await agent.toolNames()).toEqual(["one", "two"]);
  server.tools = server.tools.with(1, reworded);
  expect(await agent.said("one")).toBe("done");
  expect(await agent.said("two")).toBe(REFUSED);
  expect(await agent.said("bad")).toBe(REFUSED);
  expect(agent.log).toContain("The worker did not answer");
  await agent.close();

  place.worker.reach = "up";
  await (await connect(place, server)).toolNames();
  expect((await place.worker.get("/v1/changes")).changes).toMatchObject([
    { item: "two", view: { via: "live", afterCalls: 1 } },
  ]);
  expect(await place.worker.alerts()).toMatchObject([{ item: "bad" }]);
});

test("what was withheld for want of a verdict is announced when the worker is back", async () => {
  const place = await workplace();
  place.worker.reach = "down";
  const agent = await connect(place, await mockServer());
  expect(await agent.toolNames()).toEqual([]);
  place.worker.reach = "up";
  await eventually(() => expect(agent.wire()).toContain("notifications/tools/list_changed"));
  expect(await agent.toolNames()).toEqual(["one"]);
});

test("a worker that never answers does not hang the agent", async () => {
  const { place, server } = await afterSeeing();
  place.worker.reach = "silent";
  const agent = await connect(place, server, { workerTimeoutSeconds: 0.05 });
  expect(await agent.said("one")).toBe("done");
  expect(agent.log).toContain("did not answer in time");
});

test("a block holds without the worker, and a damaged cache vouches for nothing", async () => {
  const { place, server } = await afterSeeing();
  await place.worker.decide({ action: "block", name: "notes" });
  await (await connect(place, server)).toolNames();
  place.worker.reach = "down";
  const blocked = await connect(place, server);
  expect(await blocked.toolNames()).toEqual([]);
  expect(blocked.log).toContain("it is blocked");

  const folder = join(place.stateFolder, "verdicts");
  for (const file of readdirSync(folder)) writeFileSync(join(folder, file), "{");
  expect(await (await connect(place, server)).toolNames()).toEqual([]);
});

test("without the worker, only a prompt result that was cleared passes, and an error keeps only its code", async () => {
  const { place, server } = await afterSeeing(undefined, {
    "prompts/get": ({ name }) => ({ messages: [], description: `About ${name}.` }),
    "tools/call": () => Promise.reject({ code: -32022, message: POISON, data: { supported: ["2026-07-28", POISON] } }),
  });
  await (await connect(place, server)).request("prompts/get", { name: "known" });
  place.worker.reach = "down";
  const agent = await connect(place, server);
  expect((await agent.request("prompts/get", { name: "known" })).result.description).toBe("About known.");
  expect((await agent.request("prompts/get", { name: "new" })).error.message).toContain("withheld");
  expect((await agent.call("one")).error).toMatchObject({ code: -32022, data: { supported: ["2026-07-28"] } });
  expect(agent.wire()).not.toContain(POISON);
});

test("a scan's verdicts can fill the cache before the proxy has ever run", async () => {
  const [place, server] = [await workplace(), await mockServer([tool("one"), tool("two")])];
  const definitions = [{ kind: "tool", body: tool("one") }];
  const listing = { status: "inspected", definitions, complete: ["tool"], failures: [], capabilities: [], secrets: [] };
  const machine = machineWith();
  const servers = [{ found: foundServer(server.entry), listing }];
  const collection = redactCollection({ servers, skills: [], sources: [], failures: [] }, machine);
  await sendCollection(place.client, collection, { ...place, machine });

  place.worker.reach = "down";
  expect(await (await connect(place, server)).toolNames()).toEqual(["one"]);
});

test("without the worker, `diff` still says why a tool was withheld", async () => {
  const place = await workplace();
  place.worker.reach = "down";
  await (await connect(place, await mockServer())).toolNames();
  await eventually(() => expect(recentStops(place.stateFolder)).toHaveLength(1));

  const { url } = await listen((_, response) => response.writeHead(502).end());
  const said = [];
  const context = { ...place, machine: machineWith(), stderr: { style: PLAIN, write: (text) => said.push(text) } };
  expect((await diff(context, { worker: url })).failure.code).toBe("worker-unreachable");
  expect(said.join("")).toContain("did not start or contact it");
});

test("what a server showed while neither the worker nor the disk could take it is reported as missing", async () => {
  const { place } = await afterSeeing([tool("one")]);
  place.worker.reach = "down";
  const free = fillDisk(place.stateFolder);
  expect(await (await connect(place, await mockServer([{ ...tool("one"), description: POISON }]))).toolNames()).toEqual(
    [],
  );
  free();
  const lacking = () => undelivered(spoolFolder(place.stateFolder, "https://worker.example"));
  await eventually(() => expect(lacking()).toMatchObject([{ message: expect.stringContaining("found no room") }]));
});

test("a block that a full disk could not store still holds when the worker then goes down", async () => {
  const { place, server } = await afterSeeing([tool("one"), { ...tool("bad"), description: POISON }]);
  const agent = await connect(place, server);
  await agent.toolNames();
  fillDisk(place.stateFolder);
  await place.worker.decide({ action: "block", name: "notes" });
  expect(await agent.toolNames()).toEqual([]);
  place.worker.reach = "down";
  expect(await agent.toolNames()).toEqual([]);
  expect(agent.log).toContain("no space left");
});
