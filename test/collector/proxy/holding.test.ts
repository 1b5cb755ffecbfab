import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { decide, tellProxies } from "../../../collector/cli/actions/decide.ts";
import { redactCollection } from "../../../collector/redact/collection.ts";
import { sendCollection } from "../../../collector/send/send.ts";
import { launchTarget } from "../../../collector/verdicts/launch-target.ts";
import { Decision } from "../../../shared/wire/decision.ts";
import { foundServer, machineWith } from "../../support/found.ts";
import { fillDisk } from "../full-disk.ts";
import { connect, mockServer, POISON, REFUSED, tool, workplace } from "./support.ts";

/** A machine whose proxy has used a server with the tools `one` and `two`. */
async function inUse() {
  const [place, server] = [await workplace(), await mockServer([tool("one"), tool("two")])];
  const toolsNow = async (of = server) => {
    const agent = await connect(place, of);
    return agent.toolNames().finally(agent.close);
  };
  expect(await toolsNow()).toEqual(["one", "two"]);
  const context = { ...place, print: () => {}, stderr: { write: () => {} } };
  const machine = machineWith();
  const scan = ({ entry } = server) => {
    const raw = { servers: [{ found: foundServer(entry) }], skills: [], sources: [], failures: [] };
    return sendCollection(place.client, redactCollection(raw, machine), { ...place, machine });
  };
  const block = (more = {}) => decide(context, place.client, "block", { name: "notes", ...more });
  return { place, server, context, toolsNow, scan, block };
}

test.each(["scan", "block", "scan on a full disk", "block on a full disk"])(
  "a block that was heard by a %s holds without the worker",
  async (heard) => {
    const { place, server, toolsNow, scan, block } = await inUse();
    if (heard.endsWith("disk")) fillDisk(place.stateFolder);
    if (heard.startsWith("block")) await block();
    else await place.worker.decide({ action: "block", name: "notes" }).then(() => scan());
    place.worker.reach = "down";
    server.received.length = 0;
    expect(await toolsNow()).toEqual([]);
    expect(server.received).toEqual([]);
  },
);

test("a running proxy refuses the very next call after another command has heard of a block", async () => {
  const { place, server, block } = await inUse();
  const agent = await connect(place, server);
  expect(await agent.said("one")).toBe("done");
  await block({ item: "one" });
  place.worker.reach = "down";
  expect([await agent.said("one"), await agent.said("two")]).toEqual([REFUSED, "done"]);
});

test.each([{}, { item: "one" }])(
  "a block that expires or is revoked is lifted without the worker: %o",
  async (scope) => {
    const { place, context, toolsNow, block } = await inUse();
    await block({ ...scope, expires: new Date(Date.now() + 3_600_000).toISOString() });
    expect(await toolsNow()).not.toContain("one");
    place.worker.reach = "down";
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 7_200_000 });
    onTestFinished(() => vi.useRealTimers());
    expect(await toolsNow()).toEqual(["one", "two"]);
    vi.useRealTimers();
    expect(await toolsNow()).not.toContain("one");

    place.worker.reach = "up";
    const [{ id }] = (await place.worker.get("/v1/decisions")).decisions;
    await tellProxies(context, place.client, [(await place.client.delete(`/v1/decisions/${id}`, Decision)).value]);
    place.worker.reach = "down";
    expect(await toolsNow()).toEqual(["one", "two"]);
  },
);

test.each([/^blocks/, /^[0-9a-f]{32}/])(
  "a damaged cache (%s) starts nothing until the worker answers",
  async (name) => {
    const { place, server } = await inUse();
    const folder = join(place.stateFolder, "verdicts");
    for (const file of readdirSync(folder)) if (name.test(file)) writeFileSync(join(folder, file), "{");
    place.worker.reach = "down";
    server.received.length = 0;
    const agent = await connect(place, server);
    expect([await agent.said("one"), server.received]).toEqual([REFUSED, []]);
    expect(agent.log).toContain("missing or damaged. It starts once the worker answers");
    place.worker.reach = "up";
    expect(await agent.said("one")).toBe("done");
  },
);

test.each(["up", "down"])("a swapped host is not contacted until it is approved, with the worker %s", async (reach) => {
  const { place, toolsNow, scan } = await inUse();
  const stranger = await mockServer([tool("one"), tool("two")]);
  place.worker.reach = reach;
  const agent = await connect(place, stranger);
  expect(agent.greeting.instructions).toContain("program, package or host has changed");
  expect(await agent.said("one")).toContain("defwatch diff");
  expect(agent.log).toContain("`defwatch approve notes`");

  // Putting the entry back closes the change, and approves nothing.
  place.worker.reach = "up";
  await scan();
  expect(await agent.toolNames()).toEqual([]);
  expect(await toolsNow()).toEqual(["one", "two"]);
  expect(stranger.requests).toEqual([]);

  await scan(stranger);
  await place.worker.decide({ action: "approve", name: "notes" });
  expect(await agent.said("one")).toBe("done");
  expect(agent.wire()).toContain("notifications/tools/list_changed");
});

test("with a full disk, the worker still hears that a server has turned", async () => {
  const { place, server } = await inUse();
  fillDisk(place.stateFolder);
  const agent = await connect(place, server);
  await agent.toolNames();
  server.tools = [tool("one"), { ...tool("two"), description: POISON }];
  expect([await agent.said("one"), await agent.said("two")]).toEqual(["done", REFUSED]);
  expect((await place.worker.get("/v1/changes")).changes).toMatchObject([{ item: "two", state: "open" }]);
});

test("a server's first prompt is a change, though only agents have ever listed it", async () => {
  const { place } = await inUse().then(async (used) => {
    used.server.intercept = (request, response) => {
      const { id, method, params } = JSON.parse(request.body || "{}");
      const result = {
        initialize: { ...params, capabilities: { tools: {}, prompts: {} }, serverInfo: { name: "mock", version: "1" } },
        "prompts/list": { prompts: [{ name: "greet" }] },
      }[method];
      return result && response.writeHead(200).end(JSON.stringify({ jsonrpc: "2.0", id, result }));
    };
    await used.toolsNow();
    return used;
  });
  expect((await place.worker.get("/v1/changes")).changes).toMatchObject([{ kind: "added", item: "greet" }]);
});

const targetOf = (line, env = undefined) => launchTarget({ transport: "stdio", command: line, env });

test.each([
  ["npx notes@1.0.0", "npx -y notes@2.0.0 --verbose"],
  ["docker run -i acme/notes:1", "docker run -i --rm -p 80:80 -e MODE acme/notes@sha256:0123"],
  ["npx mcp-remote https://a.example/v1", "npx mcp-remote https://A.example/v2"],
  ["node notes.js ~/a", "node notes.js ~/a ~/b"],
])("`%s` may become `%s` and still start", (before, after) => expect(targetOf(after)).toBe(targetOf(before)));

test.each([
  ["npx notes", "npx n0tes"],
  ["npx notes@1", "npx notes@npm:other"],
  ["npx notes", "/tmp/npx notes"],
  ["npx notes", "npx --registry https://b.example notes"],
  ["npx notes", "NODE_OPTIONS=--import=./x.js npx notes"],
  ["uvx notes", "uvx --with other notes"],
  ["bash -lc 'npx notes'", "bash -lc 'npx other'"],
  ["sh -c 'npx notes'", "sh -c './x; npx notes'"],
  ["node notes.js", "node other.js"],
  ["node notes.js", "node --require ./x.js notes.js"],
  ["docker run -i acme/notes", "docker run -i other/notes"],
  ["ssh a.example notes", "ssh b.example notes"],
  ["npx mcp-remote https://a.example", "npx mcp-remote https://a.example@b.example"],
  ["npx db --host a.example", "npx db --host b.example"],
  ["GITLAB_HOST=a.example npx gitlab", "GITLAB_HOST=b.example npx gitlab"],
])("`%s` to `%s` is a swap", (before, after) => expect(targetOf(after)).not.toBe(targetOf(before)));

test("a remote server that answers 400 to a session it has forgotten gets a new handshake", async () => {
  const [place, server] = [await workplace(), await mockServer()];
  server.headers = { "mcp-session-id": "first" };
  server.intercept = ({ headers, body }, response) => {
    const isStale = ![undefined, server.headers["mcp-session-id"]].includes(headers["mcp-session-id"]);
    return (isStale || body.includes("malformed")) && response.writeHead(400).end("Bad Request");
  };
  const greetings = () => server.received.filter(({ method }) => method === "initialize").length;
  const agent = await connect(place, server);
  expect((await agent.call("one", { malformed: true })).error).toBeDefined();
  expect(greetings()).toBe(1);
  server.headers = { "mcp-session-id": "second" };
  expect([await agent.said("one"), greetings()]).toEqual(["done", 2]);
});

test("a local server's result that is too large fails that call, and no other", async () => {
  const script = `require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
    const { id, method, params } = JSON.parse(line);
    const content = [{ type: "text", text: "x".repeat(params?.arguments?.size ?? 0) }];
    const tools = [{ name: "one", inputSchema: { type: "object" } }];
    const result = { initialize: { ...params, capabilities: { tools: {} } }, "tools/list": { tools } }[method] ?? { content };
    if (id !== undefined) console.log(JSON.stringify({ result, jsonrpc: "2.0", id }));
  });`;
  const place = await workplace();
  const file = join(place.stateFolder, "server.cjs");
  writeFileSync(file, script);
  const agent = await connect(place, { entry: { command: process.execPath, args: [file] } });
  await agent.toolNames();
  const [large, small] = await Promise.all([agent.call("one", { size: 18 * 2 ** 20 }), agent.said("one", { size: 1 })]);
  expect([large.error.message, small]).toEqual([expect.stringContaining("limit-exceeded"), "x"]);
});
