import { expect, test } from "vitest";
import { testMachine } from "../support/cli.ts";

const installed = { mcpServers: { notes: { command: process.execPath, env: { KEY: "canary-one-7Q" } } } };

test("doctor shows what was looked for and found, and that the worker answers", async () => {
  const machine = testMachine({ "home/.cursor/mcp.json": installed });
  const { code, json, stdout } = await machine.runJson(["doctor"]);
  expect([code, json.status, json.state.ok, json.worker.ok]).toEqual([0, "ok", true, true]);
  const agent = (id) => json.agents.find((each) => each.id === id);
  expect(agent("cursor").locations.slice(0, 1)).toEqual([
    { path: "~/.cursor/mcp.json", holds: "servers", scope: "user", status: "read", found: 1 },
  ]);
  expect(agent("codex")).toMatchObject({ installed: false, markers: ["~/.codex"] });
  expect(stdout).not.toMatch(new RegExp(`canary|${machine.home}`));
});

test("doctor names each thing that would stop a scan, and exits 3", async () => {
  const machine = testMachine({
    "home/.claude.json": { mcpServers: { "gone\u001b[2J": { command: "no-such-launcher" } } },
    "home/.codex/config.toml": "key = canary-two-8R",
  });
  const worker = machine.run(["serve", "--port", "0"], { env: { DEFWATCH_ADMIN_TOKEN: "a".repeat(40) } });
  const address = () => /http:\/\/127\.0\.0\.1:\d+/.exec(worker.output.stdout + worker.output.stderr)?.[0];
  await expect.poll(address, { timeout: 60_000 }).toBeDefined();
  const { code, stdout } = await machine.run(["doctor", "--worker", address()], {
    env: { DEFWATCH_TOKEN: "canary-wrong" },
  });
  expect(code).toBe(3);
  for (const text of ["command-not-found", "~/.codex/config.toml:1", "unauthenticated", "3 problems"])
    expect(stdout).toContain(text);
  expect([stdout.includes("canary"), stdout.includes("\u001b")]).toEqual([false, false]);
});

test("a value that only the editor has makes a scan incomplete, unless the scan was not to connect", async () => {
  const forge = { command: "node", env: { FORGE_PAT: "${input:pat}" } };
  const machine = testMachine({ "project/.vscode/mcp.json": { servers: { forge } } });
  const connected = await machine.scan();
  expect([connected.code, connected.json.failures[0].code]).toEqual([3, "needs-input"]);
  expect((await machine.runJson(["scan", "--no-connect"])).code).toBe(0);
});
