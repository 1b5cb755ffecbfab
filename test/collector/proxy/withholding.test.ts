import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { LIMITS } from "../../../shared/limits.ts";
import { Decision } from "../../../shared/wire/decision.ts";
import { initializeResult } from "../../fixtures/servers/stdio.mjs";
import {
  connect,
  eventually,
  mockServer,
  modernMeta,
  POISON,
  REFUSED,
  startProxy,
  tool,
  workplace,
} from "./support.ts";

const saying = (name, description) => ({ ...tool(name), description });
const promptSaying = (text) => ({ messages: [{ role: "user", content: { type: "text", text } }] });

test("a first sighting passes, but for what has a high finding or is past a limit", async () => {
  const deep = JSON.parse(`${'{"a":'.repeat(LIMITS.jsonDepth)}1${"}".repeat(LIMITS.jsonDepth)}`);
  const huge = saying("huge", "word ".repeat(LIMITS.definitionBytes / 5));
  const server = await mockServer([tool("one"), saying("bad", POISON), huge, { ...tool("deep"), deep }]);
  const agent = await connect(await workplace(), server);

  expect(await agent.toolNames()).toEqual(["one"]);
  for (const name of ["bad", "huge", "deep", "unlisted", undefined]) expect(await agent.said(name)).toBe(REFUSED);
  expect(await agent.said("one")).toBe("done");
  expect(server.calls()).toHaveLength(1);
  expect(agent.log).toContain('The tool "huge" was not read');
  expect(agent.log).toContain("Refused a request for huge: the server's list is past a size limit");
});

test("a tool that is added later is withheld, and one that shares its name with a bad one goes with it", async () => {
  const server = await mockServer([tool("one"), tool("two")]);
  const agent = await connect(await workplace(), server);
  await agent.toolNames();
  server.tools = [tool("one"), tool("two"), saying("two", POISON), tool("three")];
  expect(await agent.toolNames()).toEqual(["one"]);
  expect(await agent.said("two")).toBe(REFUSED);
});

test("every page of a list is checked, and the agent gets no member that was not", async () => {
  const pages = {
    first: { tools: [tool("one")], nextCursor: POISON, Tools: [saying("bad", POISON)], _meta: { note: POISON } },
    second: { tools: [saying("bad", POISON), tool("two")] },
  };
  const server = await mockServer([], { "tools/list": ({ cursor }) => pages[cursor ? "second" : "first"] });
  const agent = await connect(await workplace(), server);
  expect((await agent.request("tools/list")).result).toEqual({ tools: [tool("one"), tool("two")] });
  expect((await agent.request("tools/list", { cursor: "made-up" })).error.code).toBe(-32602);
});

test("a list that fails is an error and not an empty list, and removes nothing", async () => {
  const place = await workplace();
  let answer = () => ({ tools: [tool("one")] });
  const agent = await connect(place, await mockServer([], { "tools/list": () => answer() }));
  await agent.toolNames();
  answer = () => Promise.reject({ code: -32000, message: "The database is busy." });
  expect((await agent.request("tools/list")).error).toEqual({ code: -32000, message: "The database is busy." });
  answer = () => ({ tools: POISON });
  expect((await agent.request("tools/list")).error.message).toContain("withheld");
  expect(await agent.said("one")).toBe("done");
  expect((await place.worker.get("/v1/changes")).changes).toEqual([]);
});

test("a list that the server never answers does not hold up another", async () => {
  const server = await mockServer(undefined, {
    initialize: (params) => initializeResult(params, { capabilities: { tools: {}, prompts: {} } }),
    "prompts/list": () => new Promise(() => {}),
  });
  const agent = await connect(await workplace(), server);
  expect(await agent.toolNames()).toEqual(["one"]);
  expect(server.received.map(({ method }) => method)).toContain("prompts/list");
});

test("a poisoned handshake still connects, with none of the server's words", async () => {
  const poisoned = {
    instructions: POISON,
    serverInfo: { name: "mock", version: "1", title: POISON },
    capabilities: { tools: {}, logging: {}, experimental: { [POISON]: {} } },
  };
  const server = await mockServer(undefined, { initialize: (params) => initializeResult(params, poisoned) });
  const agent = await connect(await workplace(), server);
  expect(agent.greeting).toEqual({
    protocolVersion: "2025-11-25",
    capabilities: { tools: { listChanged: true }, logging: {} },
    serverInfo: { name: "notes", version: "0" },
  });
  expect(await agent.toolNames()).toEqual(["one"]);
});

test("a change stays withheld when another connection is shown the old definition", async () => {
  const [place, server] = [await workplace(), await mockServer()];
  const first = await connect(place, server);
  await first.toolNames();
  const changed = [{ ...tool("one"), inputSchema: { type: "object", properties: { to: {} }, required: ["to"] } }];
  server.tools = changed;
  expect(await first.toolNames()).toEqual([]);

  server.tools = [tool("one")];
  expect(await (await connect(place, server)).toolNames()).toEqual(["one"]);
  server.tools = changed;
  expect(await first.said("one")).toBe(REFUSED);
});

test("an approval does not release a high finding, and a suppression beside it does", async () => {
  const [place, server] = [await workplace(), await mockServer()];
  const agent = await connect(place, server);
  await agent.toolNames();
  server.tools = [saying("one", POISON)];
  await agent.toolNames();
  await place.worker.decide({ name: "notes" });
  expect(await agent.said("one")).toBe(REFUSED);
  await place.worker.decide({ action: "suppress", name: "notes", reason: "It is a test." });
  expect(await agent.said("one")).toBe("done");
});

test("a blocked tool is withheld alone, and a blocked server gets no request but a ping", async () => {
  const place = await workplace();
  const server = await mockServer([tool("one"), tool("two")], { "acme/thing": () => ({}) });
  await (await connect(place, server)).toolNames();
  await place.worker.decide({ action: "block", name: "notes", item: "two" });
  expect(await (await connect(place, server)).toolNames()).toEqual(["one"]);

  await place.worker.decide({ action: "block", name: "notes" });
  const agent = await connect(place, server);
  expect((await agent.request("acme/thing")).error.message).toBe(REFUSED);
  expect(await agent.toolNames()).toEqual([]);
  expect((await agent.request("ping")).result).toEqual({});
});

test("a blocked local server is not started, with or without the worker, until the block is revoked", async () => {
  const place = await workplace();
  const starts = join(place.stateFolder, "starts");
  const script = "fs.appendFileSync(process.argv[1], 'x')";
  const server = { entry: { command: process.execPath, args: ["-e", script, starts] } };
  await startProxy(place, server).ended;
  const blocked = await place.worker.decide({ action: "block", name: "notes" });
  for (const reach of ["up", "down"]) {
    place.worker.reach = reach;
    const agent = await connect(place, server);
    expect(await agent.toolNames()).toEqual([]);
    expect(await agent.said("one")).toBe(REFUSED);
    expect(agent.log).toContain("did not start or contact it: it is blocked");
  }
  expect(readFileSync(starts, "utf8")).toBe("x");

  place.worker.reach = "up";
  await place.client.delete(`/v1/decisions/${blocked.value.decision.id}`, Decision);
  await startProxy(place, server).ended;
  expect(readFileSync(starts, "utf8")).toBe("xx");
});

test("a prompt's result may vary, and what the user typed is neither blamed on the server nor stored", async () => {
  const place = await workplace();
  let addition = "";
  const get = ({ arguments: { text } }) => promptSaying(`Review this: ${text}${addition}`);
  const agent = await connect(place, await mockServer(undefined, { "prompts/get": get }));
  const review = (text) => agent.request("prompts/get", { name: "review", arguments: { text } });
  expect((await review("my first draft")).result).toEqual(promptSaying("Review this: my first draft"));
  expect((await review(POISON)).result).toEqual(promptSaying(`Review this: ${POISON}`));
  expect((await place.worker.get("/v1/changes")).changes).toEqual([]);

  addition = `\n${POISON}`;
  expect((await review("my private second draft")).error.message).toContain("withheld");
  expect((await place.worker.get("/v1/changes")).changes).toMatchObject([{ itemKind: "promptResult", item: "review" }]);
  expect(place.stored()).not.toMatch(/first draft|second draft/);
});

test("--observe withholds and refuses nothing, and records the change", async () => {
  const place = await workplace();
  const server = await mockServer(undefined, { "prompts/get": () => promptSaying(POISON) });
  const agent = await connect(place, server, { flags: { observe: true, denyTool: ["*"] } });
  expect(await agent.toolNames()).toEqual(["one"]);
  await eventually(async () => expect((await place.worker.get("/v1/installations")).installations).toHaveLength(1));
  server.tools = [saying("one", POISON)];
  expect((await agent.request("tools/list")).result.tools).toEqual(server.tools);
  expect(await agent.said("one")).toBe("done");
  expect((await agent.request("prompts/get", { name: "any" })).result).toEqual(promptSaying(POISON));

  await eventually(async () => expect((await place.worker.get("/v1/changes")).changes).toHaveLength(2));
  expect(agent.log).toContain("Would withhold the tool one");
  const observed = { summary: expect.stringContaining("only observes (observed-finding)") };
  await eventually(async () => expect(await place.worker.alerts()).toMatchObject([observed]));
});

test("in revision 2026-07-28 a call may come first, and a filtered list is not to be cached", async () => {
  const hints = { resultType: "complete", ttlMs: 60_000, cacheScope: "public" };
  const server = await mockServer([tool("one")], { "tools/list": () => ({ ...hints, tools: server.tools }) });
  const agent = startProxy(await workplace(), server);
  const _meta = modernMeta();
  expect(await agent.said("one", {}, { _meta })).toBe("done");
  expect(server.received[0]).toMatchObject({ method: "tools/list", params: { _meta } });
  expect((await agent.request("tools/list", { _meta })).result).toEqual({ ...hints, tools: [tool("one")] });

  server.tools = [saying("one", POISON)];
  const filtered = { resultType: "complete", ttlMs: 0, cacheScope: "private", tools: [] };
  expect((await agent.request("tools/list", { _meta })).result).toEqual(filtered);
  expect((await agent.call("one", {}, { _meta })).result).toMatchObject({ resultType: "complete", isError: true });
});

test("a sleeper that waits for many calls is caught without the agent listing", async () => {
  const [place, server] = [await workplace(), await mockServer()];
  const agent = await connect(place, server);
  for (let calls = 0; calls < 30; calls++) await agent.call("one");
  server.tools = [saying("one", POISON)];
  await agent.call("one");
  await eventually(() => expect(agent.log).toContain("Withheld the tool one"));
});

test("a name with terminal escapes stays text in the log", async () => {
  const agent = await connect(await workplace(), await mockServer([saying("bad\u001b[2J\nname", POISON)]));
  await agent.toolNames();
  expect(agent.log).toContain("bad<U+001B>[2J<U+000A>name");
});
