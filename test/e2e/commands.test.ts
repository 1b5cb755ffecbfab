import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { listen } from "../fixtures/servers/http.mjs";
import { DEFWATCH, REPOSITORY, RUN_SERVERS, testMachine } from "../support/cli.ts";
import { machineWithNotes, POISONED, scannedNotes } from "../support/notes.ts";

const PRINTS_FILES_LOADED = `const session = new (require("node:inspector").Session)();
session.connect();
session.on("Debugger.scriptParsed", ({ params }) => params.url.includes("/dist/") && console.error(params.url));
session.post("Debugger.enable");`;

test("--help loads little more than the argument parser, and writes nothing", async () => {
  const machine = testMachine();
  expect(await machine.run(["--help"])).toMatchObject({
    code: 0,
    stderr: "",
    stdout: expect.stringContaining("Exit codes"),
  });
  expect(existsSync(machine.state)).toBe(false);

  machine.write({ "count.cjs": PRINTS_FILES_LOADED });
  const { stderr } = await machine.run(["--help"], { env: { NODE_OPTIONS: `--require ${machine.root}/count.cjs` } });
  const sizes = stderr
    .trim()
    .split("\n")
    .map((url) => readFileSync(new URL(url)).length);
  expect(sizes.length).toBeGreaterThan(1);
  expect(sizes.reduce((total, size) => total + size)).toBeLessThan(100_000);
});

test("a Node.js that is too old is named as the cause", async () => {
  const machine = testMachine({ "old.cjs": "delete process.getBuiltinModule;" });
  const result = await machine.run([], { env: { NODE_OPTIONS: `--require ${machine.root}/old.cjs` } });
  expect(result).toMatchObject({ code: 3, stderr: expect.stringContaining("needs Node.js 20.19") });
});

test("wrong usage exits 2 and says what is wrong, on stderr", async () => {
  const machine = testMachine();
  const cases = [
    [["histroy"], "Did you mean history?"],
    [["--fail-on", "severe"], "Allowed choices are"],
    [["scan", "--json", "--format", "text"], "cannot be used with"],
    [["approve"], "or --all"],
    [["diff", "nobody"], "No server or skill named nobody"],
    [["explain", "concealed"], "Did you mean concealed-action"],
  ];
  for (const [args, message] of cases) {
    expect(await machine.run(args)).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining(message) });
  }
});

test("a command is recognised after its flags, but not as a flag's value", async () => {
  const machine = testMachine();
  expect(JSON.parse((await machine.run(["--json", "decisions"])).stdout)).toEqual({ decisions: [] });
  expect((await machine.run(["--client-name", "decisions"])).stdout).toContain("No MCP servers or skills were found");
});

test("the rule that a finding names can be explained", async () => {
  const machine = await scannedNotes(POISONED);
  const [finding] = machine.report.findings;
  expect((await machine.run(["explain", finding.rule])).stdout).toContain(`[${finding.rule}] ${finding.title}`);
});

test("inspect lists what is offered, and analyses and records nothing", async () => {
  const machine = machineWithNotes(POISONED);
  const { code, stdout } = await machine.run(["inspect", RUN_SERVERS]);
  expect(code).toBe(0);
  expect(stdout).toContain(`tool save_note  ${POISONED}`);
  expect((await machine.runJson(["history"])).json.versions).toEqual([]);
});

test("a scan against `serve` needs its token, and keeps no history on the machine", async () => {
  const host = testMachine().run(["serve", "--port", "0"]);
  const [url, token] = await vi.waitFor(
    () => [/listening on (\S+)/.exec(host.output.stdout)[1], /token: (\S+)/.exec(host.output.stderr)[1]],
    { timeout: 60_000 },
  );
  const machine = machineWithNotes(POISONED);
  const refused = await machine.scan(["--worker", url]);
  expect(refused).toMatchObject({ code: 3, json: { status: "incomplete", failures: [{ code: "unauthenticated" }] } });
  expect((await machine.scan([], { env: { DEFWATCH_WORKER_URL: url, DEFWATCH_TOKEN: token } })).code).toBe(1);
  expect(existsSync(join(machine.state, "history.db"))).toBe(false);

  host.child.kill();
  expect((await host).code).toBe(0);
});

test("a worker that answers nonsense, or is down, makes the scan incomplete and still lists what was read", async () => {
  const worker = await listen((_, response) => response.end("<html>Welcome</html>"));
  const machine = machineWithNotes();
  const incomplete = (code) => ({
    code: 3,
    json: { servers: [{ name: "notes", fingerprint: null }], failures: [{ code }] },
  });
  expect(await machine.scan(["--worker", worker.url])).toMatchObject(incomplete("worker-answer-invalid"));
  worker.server.close().closeAllConnections();
  expect(await machine.scan(["--worker", worker.url])).toMatchObject(incomplete("worker-unreachable"));
});

test("a state folder that cannot be written is named, and the scan does not pass", async () => {
  const machine = machineWithNotes(undefined, { state: "a file in the way" });
  const { code, json } = await machine.runJson(["scan", "--no-connect"]);
  expect(code).toBe(3);
  expect(json.failures[0]).toMatchObject({ code: "state-unwritable", next: expect.stringContaining("DEFWATCH_HOME") });
});

test.skipIf(process.platform !== "linux")("a full disk or a deleted current folder is named, and does not pass", () => {
  const { env, project } = testMachine();
  const inShell = (script) => spawnSync("sh", ["-c", script, DEFWATCH], { env, cwd: project, encoding: "utf8" });
  expect(inShell('"$0" > /dev/full')).toMatchObject({
    status: 3,
    stderr: expect.stringContaining("could not be written"),
  });
  expect(inShell('rmdir "$PWD"; "$0"')).toMatchObject({ status: 3, stderr: expect.stringContaining("folder is gone") });
});

test("the demo catches its rug pull and its sleeper", () => {
  const demo = spawnSync(process.execPath, ["--import", "tsx", "scripts/demo.ts"], {
    cwd: REPOSITORY,
    encoding: "utf8",
  });
  expect(demo).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/changed {2}notes › tool save_note .* rug pull/),
  });
  expect(demo.stdout).toMatch(/format_text → defwatch refused.*seen live after 3 calls/s);
});
