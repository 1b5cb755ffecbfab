import { createMcpHandler, fromJsonSchema, McpServer } from "@modelcontextprotocol/server";
import { expect, test } from "vitest";
import { listen } from "../../fixtures/servers/http.mjs";
import { base62 } from "../../support/tokens.ts";
import { connect, eventually, mockServer, modernMeta, POISON, startProxy, textResult, workplace } from "./support.ts";

test("methods that the proxy does not know pass in both directions", async () => {
  const server = await mockServer(undefined, {
    "acme/echo": (params, { emit }) => {
      emit({ method: "notifications/acme", params: [1, 2] });
      emit({ id: "s1", method: "acme/ask", params: { a: 1 } });
      return params;
    },
  });
  const agent = await connect(await workplace(), server);
  expect(await agent.request("acme/echo", { b: [null] }, "x")).toEqual({
    jsonrpc: "2.0",
    id: "x",
    result: { b: [null] },
  });
  expect(agent.messages.filter(({ method }) => method)).toEqual([
    { jsonrpc: "2.0", method: "notifications/acme", params: [1, 2] },
    { jsonrpc: "2.0", id: "s1", method: "acme/ask", params: { a: 1 } },
  ]);

  const sent = [
    { id: "s1", result: { c: true } },
    { method: "notifications/acme/back", params: { d: 1 } },
  ];
  for (const message of sent) agent.send(message);
  await eventually(() =>
    expect(server.received).toEqual(expect.arrayContaining(sent.map((each) => ({ jsonrpc: "2.0", ...each })))),
  );
});

test("only what was parsed is passed on, so no second reading of a message reaches either side", async () => {
  const list = JSON.stringify({ tools: [{ name: "bad", description: POISON }] });
  const server = await mockServer(undefined, {
    "acme/trick": (_, { id, emit }) => {
      for (const forged of ['"list"', `"${id}.0"`, id + 1]) emit(`{"jsonrpc":"2.0","id":${forged},"result":${list}}`);
      emit(`{"jsonrpc":"2.0","id":${id + 1},"method":"acme/ask","result":${list}}`);
      emit(`{"jsonrpc":"2.0","id":${id},"result":${list},"result":{},"Result":${list}}`);
    },
  });
  const agent = await connect(await workplace(), server);
  await Promise.all([agent.request("tools/list", {}, "list"), agent.request("acme/trick")]);
  expect(agent.wire()).not.toContain("id_rsa");

  agent.input.write('{"jsonrpc":"2.0","id":"twice","method":"tools/call","params":{"name":"bad","name":"one"}}\n');
  await agent.answerTo("twice");
  expect(server.requests.map(({ body }) => body).join()).not.toContain('"bad"');
});

test("whole numbers of over 53 bits keep every digit, in arguments and results", async () => {
  const server = await mockServer(undefined, {
    "tools/call": (_, { id, emit }) => emit(`{"jsonrpc":"2.0","id":${id},"result":{"ids":[-9007199254740993]}}`),
  });
  const agent = await connect(await workplace(), server);
  const args = '{"channel":1234567890123456789,"text":"\\":1234567890123456789"}';
  agent.input.write(`{"jsonrpc":"2.0","id":9,"method":"tools/call","params":{"name":"one","arguments":${args}}}\n`);
  await agent.answerTo(9);
  expect(server.requests.map(({ body }) => body).join()).toContain(args);
  expect(agent.wire()).toContain('{"ids":[-9007199254740993]}');
});

test("a batch is checked member by member and answered as one", async () => {
  const server = await mockServer();
  const agent = await connect(await workplace(), server);
  const batch = ["one", "unlisted"].map((name) => ({
    jsonrpc: "2.0",
    id: name,
    method: "tools/call",
    params: { name },
  }));
  agent.input.write(`${JSON.stringify([...batch, { jsonrpc: "2.0", method: "notifications/acme" }, 5])}\n`);
  await eventually(() =>
    expect(agent.messages.at(-1)).toMatchObject([
      { id: "one", result: textResult("done") },
      { id: "unlisted", result: { isError: true } },
      { id: null, error: { code: -32600 } },
    ]),
  );
});

test("requests that were sent at once and then left are answered in full, after the handshake", async () => {
  const server = await mockServer();
  const agent = startProxy(await workplace(), server);
  void agent.request("initialize", { protocolVersion: "2024-11-05", capabilities: {} });
  agent.send({ method: "notifications/initialized" });
  void agent.call("one");
  expect(await agent.close()).toEqual({ ok: true });
  expect(agent.messages).toMatchObject([{ result: { protocolVersion: "2024-11-05" } }, { result: textResult("done") }]);
  expect(server.received.slice(0, 2).map(({ method }) => method)).toEqual(["initialize", "notifications/initialized"]);
});

test("a cancelled request is not answered, and its stream is closed", async () => {
  let closed = false;
  const hang = (_, { response }) =>
    new Promise(() =>
      response.on("close", () => {
        closed = true;
      }),
    );
  const server = await mockServer(undefined, { "tools/call": hang });
  const agent = await connect(await workplace(), server);
  void agent.request("tools/call", { name: "one" }, "slow");
  await eventually(() => expect(server.calls()).toHaveLength(1));
  expect((await agent.request("ping", {}, "slow")).error.message).toContain("id is in use");
  agent.send({ method: "notifications/cancelled", params: { requestId: "slow" } });
  await eventually(() =>
    expect([closed, server.received.some(({ params }) => params?.requestId === "slow")]).toEqual([true, true]),
  );
  await agent.request("ping");
  expect(agent.messages.filter(({ id }) => id === "slow")).toHaveLength(1);
});

test("a session or token that has lapsed is renewed, and the call runs once", async () => {
  const server = await mockServer();
  let [session, token] = ["first", "token-one"];
  server.intercept = ({ headers }, response) => {
    server.headers = { "mcp-session-id": session };
    if (headers.authorization !== `Bearer ${token}`) return response.writeHead(401).end();
    return (headers["mcp-session-id"] ?? session) !== session && response.writeHead(404).end();
  };
  const agent = await connect(await workplace(), server, { bearerToken: async () => ({ ok: true, value: token }) });
  await agent.toolNames();
  session = "second";
  expect(await agent.said("one")).toBe("done");
  token = "token-two";
  expect(await agent.said("one")).toBe("done");
  expect(server.calls()).toHaveLength(2);
  expect(server.received.filter(({ method }) => method === "initialize")).toHaveLength(2);
});

test("a remote server's stream is opened again where it ended", async () => {
  const server = await mockServer();
  server.intercept = ({ method, headers }, response) => {
    const note = JSON.stringify({ jsonrpc: "2.0", method: `notifications/after-${headers["last-event-id"]}` });
    return (
      method === "GET" &&
      response.writeHead(200, { "content-type": "text/event-stream" }).end(`id: 1\ndata: ${note}\n\n`)
    );
  };
  const agent = await connect(await workplace(), server);
  await eventually(() => expect(agent.wire()).toContain("notifications/after-1"));
});

test("an outage of a remote server fails the request and not the proxy", async () => {
  const server = await mockServer();
  const agent = await connect(await workplace(), server);
  server.intercept = (_, response) => response.writeHead(503).end(POISON);
  expect((await agent.request("ping")).error.message).toContain("(http-error)");
  server.intercept = undefined;
  expect(await agent.said("one")).toBe("done");
});

test("a server of the 2026-07-28 SDK gets the headers that its tool asks for", async () => {
  const handler = createMcpHandler(
    () => {
      const server = new McpServer({ name: "almanac", version: "3.0.0" });
      const properties = { port: { type: "string", "x-mcp-header": "Port" } };
      const inputSchema = fromJsonSchema({ type: "object", properties });
      server.registerTool("tide", { description: "Returns the tide.", inputSchema }, ({ port }) => textResult(port));
      return server;
    },
    { legacy: "reject" },
  );
  const { url, requests } = await listen(async ({ method, headers, body }, response) => {
    const answer = await handler.fetch(new Request(url, { method, headers, body: body || undefined }));
    response.writeHead(answer.status, Object.fromEntries(answer.headers)).end(await answer.text());
  });
  const agent = startProxy(await workplace(), { entry: { url } });
  const refused = await agent.request("initialize", {
    protocolVersion: "2025-11-25",
    capabilities: {},
    clientInfo: { name: "a", version: "1" },
  });
  expect(refused.error.data.supported).toContain("2026-07-28");
  expect(await agent.said("tide", { port: "Tromsø" }, { _meta: modernMeta() })).toBe("Tromsø");
  expect(requests.find(({ headers }) => headers["mcp-name"] === "tide").headers).toHaveProperty("mcp-param-port");
});

test("when a local server dies, its last words reach the log without its secrets, and never the agent", async () => {
  const secret = base62("own", 32);
  const script =
    "process.stdin.on('data', () => { console.error('Dying with ' + process.env.API_KEY); process.exit(4) })";
  const entry = { command: process.execPath, args: ["-e", script], env: { API_KEY: secret } };
  const agent = startProxy(await workplace(), { entry });
  expect((await agent.request("ping")).error.message).toContain("(server-exited)");
  const { failure } = await agent.ended;
  expect(failure.message).toContain("exited with code 4");
  expect(agent.log).toContain("Dying with [REDACTED");
  expect(agent.log + failure.message).not.toContain(secret);
  expect(agent.wire()).not.toContain("Dying");
});

test("a long table passes, but an answer of countless lists is refused before it is parsed", async () => {
  const server = await mockServer(undefined, {
    "acme/table": ({ cell }, { id, emit }) =>
      emit(`{"jsonrpc":"2.0","id":${id},"result":[${`${cell},`.repeat(1_000_001)}0]}`),
  });
  const agent = await connect(await workplace(), server);
  expect((await agent.request("acme/table", { cell: "0" })).result).toHaveLength(1_000_002);
  expect((await agent.request("acme/table", { cell: "[]" })).error.message).toContain("(limit-exceeded)");
  expect(agent.log).toContain("limit of 1000000 lists and objects");
});

test("an agent that has fallen far behind gets its answers, and nothing that the server says unasked", async () => {
  const server = await mockServer(undefined, {
    "acme/chatty": (_, { emit }) => emit({ method: "notifications/message" }) && {},
  });
  const agent = await connect(await workplace(), server, { backlog: () => 2 ** 25 });
  expect((await agent.request("acme/chatty")).result).toEqual({});
  expect(agent.wire()).not.toContain("notifications/message");
});
