// What only the built product shows: its flags, its output streams, and the parts that it loads on demand.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { fixture } from "../collector/inspect/support.ts";
import { listen, listenAsProxy, mcpHandler } from "../fixtures/servers/http.mjs";
import { listenWithOAuth } from "../fixtures/servers/oauth.mjs";
import { AUTHORITY_FILE, TLS } from "../fixtures/servers/tls.mjs";
import { RUN_SERVERS, testMachine } from "../support/cli.ts";

const local = (name, ...args) => ({ command: process.execPath, args: [fixture(name), ...args] });
const machineWith = (mcpServers, files = {}) => testMachine({ "home/.claude.json": { mcpServers }, ...files });
const statuses = ({ servers }) => Object.fromEntries(servers.map(({ name, status }) => [name, status]));
const codes = ({ failures }) => failures.map(({ code }) => code);

test("--server-timeout ends a server that never finishes a message, and the scan is incomplete", async () => {
  const { code, json } = await machineWith({ drip: local("drip") }).scan(["--server-timeout", "0.5"]);
  expect([code, json.status, codes(json)]).toEqual([3, "incomplete", ["listing-timed-out"]]);
});

test("noise stays out of the report, and a tool has one fingerprint in every revision", async () => {
  const machine = machineWith({ noisy: local("noisy"), modern: local("modern"), classic: local("sleepy", "0") });
  const { json, stdout } = await machine.scan();
  expect(statuses(json)).toEqual({ noisy: "inspected", modern: "inspected", classic: "inspected" });
  expect(stdout).not.toContain("warming caches");
  const toolsOf = (name) => json.servers.find((server) => server.name === name).tools;
  expect(toolsOf("classic")).toHaveLength(1);
  expect(toolsOf("modern")).toEqual(toolsOf("classic"));
});

test("a server that two agents configure alike is started once for each revision, and reported for both", async () => {
  const machine = testMachine();
  const pids = join(machine.root, "pids");
  const config = { mcpServers: { notes: local("stubborn", pids) } };
  machine.write({ "home/.claude.json": config, "home/.cursor/mcp.json": config });
  const { json } = await machine.scan();
  expect(json.servers.map(({ status }) => status)).toEqual(["inspected", "inspected"]);
  expect(readFileSync(pids, "utf8").trim().split("\n")).toHaveLength(2);
});

test("a server is greeted as its own agent greets it, unless flags say otherwise", async () => {
  const { url, requests } = await listen(mcpHandler());
  const machine = testMachine({ "home/.cursor/mcp.json": { mcpServers: { wiki: { url } } } });
  const greeting = async (...flags) => {
    requests.length = 0;
    await machine.run(["inspect", RUN_SERVERS, ...flags]);
    return JSON.parse(requests[0].body).params;
  };
  expect((await greeting()).clientInfo.name).toBe("cursor-vscode");
  const { clientInfo, capabilities } = await greeting("--client-name", "zed", "--client-capabilities", "sampling");
  expect([clientInfo.name, capabilities]).toEqual(["zed", { sampling: {} }]);
});

test("a server behind OAuth is read after `login`, or with a token file, and not before", async () => {
  const { url, authority, issued } = await listenWithOAuth();
  const machine = machineWith({ wiki: { type: "http", url } });
  const before = await machine.scan();
  expect([before.code, codes(before.json), authority.requests]).toEqual([3, ["sign-in-required"], []]);

  const login = machine.run(["login", "wiki"]);
  const page = await vi.waitFor(() => /http:\S+(?=\n)/.exec(login.output.stderr)[0], { timeout: 60_000 });
  await fetch(page);
  expect((await login).code).toBe(0);
  expect(statuses((await machine.scan()).json)).toEqual({ wiki: "inspected" });

  const [accessToken] = issued.access;
  const other = testMachine({ "project/tokens.json": [{ mcpServerUrl: url, token: { accessToken } }] });
  expect((await other.scan([url, "--mcp-oauth-tokens-path", "tokens.json"])).code).toBe(0);
});

test("a server is reached through the proxy, with its authority or with --skip-ssl-verify", async () => {
  const proxy = await listenAsProxy((await listen(mcpHandler(), TLS)).port);
  const machine = machineWith({ wiki: { type: "http", url: "https://mcp.example/mcp" } });
  const scan = async (flags, env) => (await machine.scan(flags, { env: { https_proxy: proxy.url, ...env } })).json;

  expect(codes(await scan([]))).toEqual(["certificate-untrusted"]);
  expect(statuses(await scan([], { SSL_CERT_FILE: AUTHORITY_FILE }))).toEqual({ wiki: "inspected" });
  expect(statuses(await scan(["--skip-ssl-verify"]))).toEqual({ wiki: "inspected" });
  expect(new Set(proxy.tunnels)).toEqual(new Set(["mcp.example:443"]));
});
