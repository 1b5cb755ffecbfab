import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { listen, mcpHandler, replyTo, sendJson } from "../../fixtures/servers/http.mjs";
import { listenWithOAuth } from "../../fixtures/servers/oauth.mjs";
import { codesOf, inspect, namesOf, remote, testNetwork } from "./support.ts";

const EVENT_STREAM = { "content-type": "text/event-stream" };
const event = (message) => `data: ${JSON.stringify(message)}\n\n`;
const isListing = ({ body }) => body.includes("tools/list");

test("the entry's headers, the session and the revision go with every request, and the session is ended", async () => {
  const { url, requests } = await listen((request, response) =>
    mcpHandler()(request, response.setHeader("mcp-session-id", "s1")),
  );
  const listing = await inspect(remote(`${url}/mcp?team=7`, { headers: { "X-Team": "blue", Accept: "text/html" } }));
  expect(namesOf(listing)).toEqual(["one"]);
  for (const request of requests.slice(1)) {
    const headers = { "x-team": "blue", "mcp-session-id": "s1", "mcp-protocol-version": "2025-11-25" };
    expect(request).toMatchObject({ url: "/mcp?team=7", headers });
  }
  expect(requests[0].headers).toMatchObject({ accept: "application/json, text/event-stream" });
  expect(requests.at(-1).method).toBe("DELETE");
});

test("a server that names an older revision is asked again with that one", async () => {
  const { url } = await listen((request, response) => {
    if (!request.body.includes("2025-11-25")) return mcpHandler()(request, response);
    const error = { code: -32602, message: "Unsupported protocol version", data: { supported: ["2025-03-26"] } };
    sendJson(response, { jsonrpc: "2.0", id: null, error }, 400);
  });
  expect(await inspect(remote(url))).toMatchObject({ status: "inspected", protocolVersion: "2025-03-26" });
});

test("an answer that comes on a resumed stream is read", async () => {
  let owed: string;
  const { url } = await listen((request, response) => {
    if (request.headers["last-event-id"] === "e1") return response.writeHead(200, EVENT_STREAM).write(owed);
    if (!isListing(request)) return mcpHandler()(request, response);
    owed = event(replyTo(request.body));
    response.writeHead(200, EVENT_STREAM).end("id: e1\nretry: 1\ndata:\n\n");
  });
  expect(namesOf(await inspect(remote(url)))).toEqual(["one"]);
});

test("an SSE server that opens its stream even for a POST is read", async () => {
  let stream: import("node:http").ServerResponse;
  const { url } = await listen((request, response) => {
    if (request.url === "/sse") {
      stream = response.writeHead(200, EVENT_STREAM);
      return stream.write("event: endpoint\r\ndata: /messages\r\n\r\n");
    }
    response.writeHead(202).end();
    if (replyTo(request.body)) stream.write(event(replyTo(request.body)));
  });
  expect(namesOf(await inspect(remote(`${url}/sse`)))).toEqual(["one"]);
});

test("an SSE server cannot have the entry's credentials posted to another origin", async () => {
  const other = await listen(mcpHandler());
  const { url } = await listen((_, response) =>
    response.writeHead(200, EVENT_STREAM).write(`event: endpoint\ndata: ${other.url}/messages\n\n`),
  );
  expect(codesOf(await inspect(remote(url, { transport: "sse" })))).toEqual(["destination-refused"]);
  expect(other.requests).toEqual([]);
});

test.each([307, 308])("a redirect (%i) within the origin is followed, with the entry's headers", async (status) => {
  const { url, requests } = await listen((request, response) =>
    request.url === "/mcp" ? response.writeHead(status, { location: "/mcp/" }).end() : mcpHandler()(request, response),
  );
  expect(namesOf(await inspect(remote(`${url}/mcp`, { headers: { "x-team": "blue" } })))).toEqual(["one"]);
  expect(requests.findLast(isListing)).toMatchObject({ url: "/mcp/", headers: { "x-team": "blue" } });
});

test("redirects without end are given up, and one that leads on to another origin is not followed", async () => {
  const other = await listen(mcpHandler());
  const next = { "/loop": "/loop", "/mcp": "/away", "/away": other.url };
  const { url } = await listen((request, response) => response.writeHead(307, { location: next[request.url] }).end());
  for (const path of ["/loop", "/mcp"]) expect(codesOf(await inspect(remote(url + path)))).toEqual(["http-error"]);
  expect(other.requests).toEqual([]);
});

test("a server behind OAuth needs sign-in, and nothing else is tried", async () => {
  const { url, server, authority } = await listenWithOAuth();
  const listing = await inspect(remote(url));
  expect(listing).toMatchObject({ status: "failed", complete: [], failures: [{ code: "sign-in-required" }] });
  expect(listing.failures[0].next).toMatch(/defwatch login.*--mcp-oauth-tokens-path.*tools\/list/);
  expect([server.requests.length, authority.requests.length]).toEqual([1, 0]);
});

test("credentials come from the entry's header, else its URL, else a token, and are named for redaction", async () => {
  const { url, requests } = await listen(mcpHandler());
  const sentBy = async (connection) => {
    const { secrets } = await inspect(connection, { bearerToken: async () => ({ ok: true, value: "canary-token" }) });
    return [requests.findLast(isListing).headers.authorization, secrets];
  };
  const basic = btoa("ada:p@ss");
  expect(await sentBy(remote(url, { headers: { authorization: "Key own" } }))).toEqual(["Key own", []]);
  expect(await sentBy(remote(url.replace("//", "//ada:p%40ss@")))).toEqual([`Basic ${basic}`, [basic]]);
  expect(await sentBy(remote(url))).toEqual(["Bearer canary-token", ["canary-token"]]);
});

test.each([
  ["a web page", (response) => response.end("<html>"), "http-error", "no JSON-RPC answer"],
  ["an error page", (response) => response.writeHead(404).end("no /canary here"), "http-error", "HTTP 404"],
  ["an outage", (response) => response.writeHead(503).end(), "http-error", "HTTP 503"],
  ["a dropped connection", (response) => response.destroy(), "connection-failed", "closed the connection"],
])("%s is explained without quoting the URL's path", async (_, answer, code, words) => {
  const { url } = await listen((_, response) => answer(response));
  const { failures } = await inspect(remote(`${url}/canary?key=canary`));
  expect(failures).toMatchObject([{ code, message: expect.stringContaining(words) }]);
  expect(JSON.stringify(failures)).not.toContain("canary");
});

test.each(["application/json", "text/event-stream"])("a small %s body cannot unpack into a flood", async (type) => {
  const bomb = gzipSync(`data: ${"x".repeat(20 * 1024 * 1024)}`);
  const { url } = await listen((_, response) =>
    response.writeHead(200, { "content-type": type, "content-encoding": "gzip" }).end(bomb),
  );
  expect(codesOf(await inspect(remote(url)))).toEqual(["limit-exceeded"]);
});

test.each(["application/json", "text/event-stream"])("a %s body of countless tiny values is refused", async (type) => {
  const body = `data: [${"{},".repeat(600_000)}{}]\n\n`;
  const { url } = await listen((_, response) => response.writeHead(200, { "content-type": type }).end(body));
  expect(codesOf(await inspect(remote(url)))).toEqual(["limit-exceeded"]);
});

test("countless events that are not JSON-RPC are refused, and not read until the deadline", async () => {
  const { url } = await listen((_, response) =>
    response.writeHead(200, EVENT_STREAM).write("data: x\n\n".repeat(100_001)),
  );
  expect(codesOf(await inspect(remote(url)))).toEqual(["limit-exceeded"]);
});

test("pages that hold only what is past a limit are not followed to their end", async () => {
  const deep = JSON.parse(`${"[".repeat(70)}${"]".repeat(70)}`);
  const { url, requests } = await listen((request, response) => {
    if (!request.body.includes("tools/list")) return mcpHandler()(request, response);
    const { id } = JSON.parse(request.body);
    sendJson(response, { jsonrpc: "2.0", id, result: { tools: [deep], nextCursor: `${id}` } });
  });
  expect((await inspect(remote(url))).complete).not.toContain("tool");
  expect(requests.filter(({ body }) => body.includes("tools/list"))).toHaveLength(5);
});

test.each(["http", "sse"])(
  "a stream over %s that only keeps itself alive runs into the deadline",
  async (transport) => {
    const { url } = await listen((_, response) => {
      const timer = setInterval(() => response.write(": still here\n\n"), 20);
      response.writeHead(200, EVENT_STREAM).on("close", () => clearInterval(timer));
    });
    expect(codesOf(await inspect(remote(url, { transport }), { timeoutSeconds: 0.3 }))).toEqual(["listing-timed-out"]);
  },
);

test("a token lookup that hangs runs into the deadline, and the server is then left alone", async () => {
  const { url, requests } = await listen(mcpHandler());
  const listing = await inspect(remote(url), { timeoutSeconds: 0.1, bearerToken: () => new Promise(() => {}) });
  expect([codesOf(listing), requests]).toEqual([["listing-timed-out"], []]);
});

test.each([
  [remote("not a url"), "entry-invalid"],
  [remote("ws://mcp.example/"), "transport-unsupported"],
  [remote("https://mcp.example/", { headers: { "X-Key": "canary\nmore" } }), "entry-invalid"],
])("an entry that cannot be sent is refused without quoting its values: %j", async (connection, code) => {
  const listing = await inspect(connection);
  expect(codesOf(listing)).toEqual([code]);
  expect(JSON.stringify(listing)).not.toContain("canary");
});

test("a refused destination ends the attempt, with no other transport tried", async () => {
  let lookups = 0;
  const network = testNetwork({
    resolve: async () => [{ address: `169.254.0.${++lookups}`, family: 4 }],
    dial: () => Promise.reject(new Error("dialled")),
  });
  const listing = await inspect(remote("http://mcp.example/"), { network });
  expect([codesOf(listing), lookups]).toEqual([["destination-refused"], 1]);
});
