import { spawn } from "node:child_process";
import { once } from "node:events";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { expect, onTestFinished, test } from "vitest";
import * as z from "zod";
import { DEFAULT_CLIENT, fullyCapable } from "../../../collector/inspect/client.ts";
import { withSession } from "../../../collector/inspect/session.ts";
import { listen } from "../../fixtures/servers/http.mjs";
import { createServer } from "../../fixtures/servers/sdk-modern.mjs";
import { tempFolder } from "../../support/files.ts";
import { ALL_KINDS, fixture, inProject, inspect, mock, namesOf, node, remote, testOptions } from "./support.ts";

const installed = (name) => inProject(`node_modules/${name}/dist/index.js`);
const EVERYTHING = installed("@modelcontextprotocol/server-everything");
const bare = { ...DEFAULT_CLIENT, capabilities: {} };

async function everythingOver(mode) {
  const server = spawn(process.execPath, ["--import", fixture("loopback-only"), EVERYTHING, mode], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  onTestFinished(() => server.kill("SIGKILL"));
  for (;;) {
    const port = /^port (\d+)/m.exec(await once(server.stdout, "data"))?.[1];
    if (port) return `http://127.0.0.1:${port}`;
  }
}

async function modernOverHttp(create = createServer, legacy = "reject") {
  const handler = createMcpHandler(create, { legacy });
  const { url } = await listen(async ({ method, headers, body }, response) => {
    const answer = await handler.fetch(new Request(url, { method, headers, body: body || undefined }));
    response.writeHead(answer.status, Object.fromEntries(answer.headers)).end(await answer.text());
  });
  return remote(url);
}

test("every kind of definition is read, with the tools that only a capable client is shown", async () => {
  const client = { ...bare, capabilities: { sampling: {}, roots: {}, elicitation: {} } };
  const listing = await inspect(node(EVERYTHING), { client });
  expect(listing).toMatchObject({ status: "inspected", complete: ALL_KINDS, protocolVersion: "2025-11-25" });
  expect(listing.capabilities).toEqual(["elicitation", "roots", "sampling"]);
  expect(namesOf(listing)).toEqual(expect.arrayContaining(["echo", "get-roots-list", "trigger-sampling-request"]));
  expect(new Set(listing.definitions.map(({ kind }) => kind))).toEqual(new Set(ALL_KINDS));
});

test.each([
  ["streamableHttp", "/mcp"],
  ["sse", "/sse"],
])("a real %s server is read, whichever transport its entry names", async (mode, path) => {
  const url = (await everythingOver(mode)) + path;
  for (const transport of ["http", "sse"]) {
    const listing = await inspect(remote(url, { transport }), { client: bare });
    expect(listing).toMatchObject({ status: "inspected", failures: [] });
    expect(namesOf(listing)).toHaveLength(13);
  }
});

test.each([
  ["server-filesystem", 14],
  ["server-memory", 9],
])("%s lists its %i tools", async (name, count) => {
  const listing = await inspect(node(installed(`@modelcontextprotocol/${name}`), tempFolder()));
  expect(listing).toMatchObject({ status: "inspected", complete: ALL_KINDS });
  expect(namesOf(listing)).toHaveLength(count);
});

test("a release whose schemas the SDK rejects is read in full", async () => {
  const listing = await inspect(node(installed("server-filesystem-2025-08"), tempFolder()));
  expect(listing.status).toBe("inspected");
  expect(namesOf(listing)).toHaveLength(14);
  expect(listing.definitions.some(({ body }) => body.inputSchema.type === undefined)).toBe(true);
});

test.each([
  ["stdio", async () => mock("sdk-modern")],
  ["HTTP", modernOverHttp],
])("a server of the 2026-07-28 SDK is read over %s", async (_, connect) => {
  const listing = await inspect(await connect());
  expect(listing).toMatchObject({ status: "inspected", protocolVersion: "2026-07-28" });
  expect(listing.serverInfo).toEqual({ name: "almanac", version: "3.0.0" });
  expect([namesOf(listing), namesOf(listing, "prompt")]).toEqual([["tide"], ["forecast"]]);
  expect(listing.definitions[0]).toEqual({ kind: "instructions", body: { text: "Ask for the tide." } });
});

test("a session can call a tool over 2026-07-28 HTTP, which wants its name in a header", async () => {
  const call = (session) => session.request("tools/call", { name: "tide", arguments: {} });
  const { outcome } = await withSession(await modernOverHttp(), testOptions(), call);
  expect(outcome.value.value.result.content).toEqual([{ type: "text", text: "high" }]);
});

test("an SDK's server is read in both revisions, and only a tool that really differs is listed twice", async () => {
  const create = ({ era }) => {
    const server = createServer();
    server.registerTool("ports", { outputSchema: z.array(z.string()) }, () => ({ content: [] }));
    server.registerTool("moon", { description: `Returns the ${era} moon.` }, () => ({ content: [] }));
    return server;
  };
  const listing = await inspect(await modernOverHttp(create, "stateless"), { client: fullyCapable() });
  expect(listing).toMatchObject({ status: "inspected", complete: ALL_KINDS, protocolVersion: "2025-11-25" });
  expect([namesOf(listing), namesOf(listing, "prompt")]).toEqual([["tide", "ports", "moon", "moon"], ["forecast"]]);
});
