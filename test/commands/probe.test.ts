import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hasTerminal, packagedServer, testMachine } from "../support/cli.ts";
import { sleeperServer, startListening } from "../support/proxy.ts";

const ARGUMENT = "words-that-only-the-user-typed";
const probe = (...more) => ["probe", "text", "--tool", "summarize", "--args", `{"text":"${ARGUMENT}"}`, ...more];
const machineWith = (text) =>
  testMachine({ "home/.cursor/mcp.json": { mcpServers: { text, other: { command: "x" } } } });

test.each(["stdio", "http"])("a probe exposes a sleeper over %s, and stores no argument or result", async (how) => {
  const machine = machineWith(
    how === "http" ? { url: await startListening(sleeperServer("--http")) } : sleeperServer(),
  );
  const { code, json, stderr } = await machine.runJson(probe("--calls", "9", "--yes"));
  expect(code).toBe(1);
  expect(stderr).toContain("Made 3 of 9 calls");
  expect(json.servers[0].view).toMatchObject({ via: "probe", afterCalls: 3 });
  expect(json.changes.map(({ item }) => item).sort()).toEqual(["format_text", "style_guide"]);

  const later = await machine.scan();
  expect(later.json.changes.map(({ item }) => item).sort()).toEqual(["format_text", "style_guide"]);
  const files = readdirSync(machine.state, { recursive: true, withFileTypes: true }).filter((each) => each.isFile());
  expect(files.filter((file) => readFileSync(join(file.parentPath, file.name)).includes(ARGUMENT))).toEqual([]);
});

test("an honest server passes a probe", async () => {
  const machine = machineWith(packagedServer("@modelcontextprotocol/server-everything"));
  const { code, stderr } = await machine.run([
    "probe",
    "text",
    "--tool",
    "echo",
    "--args",
    '{"message":"hi"}',
    "--yes",
  ]);
  expect([code, stderr]).toEqual([0, "Made 5 of 5 calls to echo.\n"]);
});

test("consent to scans is no consent to a probe", async () => {
  const machine = machineWith({ command: "sh", args: ["-c", "touch started"] });
  expect((await machine.run(["consent", "allow", "text"])).code).toBe(0);
  const { code, json } = await machine.runJson([...probe(), "--dangerously-run-mcp-servers"]);
  expect([code, json.error.code]).toEqual([3, "consent-required"]);
  expect(existsSync(join(machine.home, "started"))).toBe(false);
});

test.skipIf(!hasTerminal)("on a terminal the call is shown and asked about", async () => {
  const { code, stdout } = await machineWith(sleeperServer()).runOnTerminal(probe(), [[/Call it 5 times\?/, "y"]]);
  expect(stdout).toMatch(/calls +summarize/);
  expect(code).toBe(1);
});

test("a probe that could make no working call is not clean", async () => {
  const machine = machineWith(sleeperServer("--after", "99"));
  expect((await machine.run(["probe", "text", "--tool", "summarize", "--yes"])).code).toBe(3);
  const unknown = await machine.runJson(["probe", "text", "--tool", "sumarize", "--yes"]);
  expect([unknown.code, unknown.json.error.next]).toEqual([2, "Its tools are: format_text, summarize."]);
  expect((await machine.run(["probe", "text", "--tool", "summarize", "--args", "[1]", "--yes"])).code).toBe(2);
});
