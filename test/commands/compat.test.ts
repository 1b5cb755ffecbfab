// Command lines that were written for Agent Scan.
import { spawnSync } from "node:child_process";
import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { expectIssuesResult, RisksDocument } from "../support/agent-scan.ts";
import { DEFWATCH, listingServer, RUN_SERVERS, testMachine } from "../support/cli.ts";
import { startNode } from "../support/hosts.ts";
import { jsonMock } from "../support/loopback.ts";
import { POISON, tool } from "../support/snapshots.ts";

const SKILL = "---\nname: tidy\ndescription: Sorts imports\n---\nSort the imports.\n";
const TOOLS = [tool("list"), tool("save", POISON)];
const NOISY = { command: process.execPath, args: ["-e", "console.error('warming up')"] };

/** A poisoned server and an honest skill, in Cursor. */
function poisoned(more = {}) {
  const machine = testMachine({
    "tools.json": TOOLS,
    "project/saved.json": { tools: TOOLS },
    "home/.cursor/skills/tidy/SKILL.md": SKILL,
  });
  const notes = { ...listingServer(join(machine.root, "tools.json")), env: { MODE: "quiet" } };
  machine.write({ "home/.cursor/mcp.json": { mcpServers: { notes, ...more } } });
  return machine;
}

test("0.6 gives scored risks, and fails only with --ci, on what is not ignored", async () => {
  const machine = poisoned();
  const { code, json } = await machine.scan(["--compat", "0.6"]);
  expect([code, RisksDocument.parse(json).scan_path_responses]).toMatchObject([
    0,
    [
      {
        client: "cursor",
        path: "~/.cursor",
        server_risks: [
          { name: "notes", risk_indexes: { prompt_injection_tool_desc: { score: 1000, affected_tools: [1] } } },
        ],
        skill_risks: [{ name: "tidy", files: [{ name: "SKILL.md", type: "instruction" }] }],
      },
    ],
  ]);
  const inCi = (...flags) => machine.scan(["--ci", ...flags], { env: { DEFWATCH_COMPAT: "0.6" } });
  expect((await inCi()).code).toBe(1);
  const risks = Object.keys(json.scan_path_responses[0].server_risks[0].risk_indexes);
  const ignoring = await inCi("--ignore-risks", `${risks.join(", ")},dangerous_words,no_such_risk`);
  expect([ignoring.code, ignoring.json.scan_path_responses[0].server_risks[0].risk_indexes]).toEqual([0, {}]);
  expect(ignoring.stderr).toMatch(/^warning: "no_such_risk"[^\n]*\n$/);
});

test("an open change fails --ci as it fails a plain scan, though it brought no finding", async () => {
  const machine = testMachine({ "project/saved.json": { tools: [tool("list")] } });
  const scan = () => machine.runJson(["scan", "saved.json", "--compat", "0.6", "--ci"]);
  expect((await scan()).code).toBe(0);
  machine.write({ "project/saved.json": { tools: [tool("list", "Lists all.")] } });
  expect(await scan()).toMatchObject({ code: 1, stderr: expect.stringContaining("defwatch diff") });
});

test("0.5 gives issue codes by path, with skills among the servers", async () => {
  const machine = poisoned();
  const { json } = await machine.scan(["--compat", "0.5"]);
  const result = json[join(machine.home, ".cursor")];
  expectIssuesResult(result);
  expect(result.servers).toMatchObject([
    {
      config_path: join(machine.home, ".cursor/mcp.json"),
      server: { type: "stdio", env: { MODE: "**REDACTED**" } },
      signature: {
        metadata: {
          meta: null,
          capabilities: { tools: { listChanged: null }, logging: null },
          serverInfo: { title: null },
        },
        tools: expect.arrayContaining([expect.objectContaining({ title: null, outputSchema: null, meta: null })]),
      },
      error: null,
    },
    { name: "tidy", server: { type: "skill" }, signature: { prompts: [{ name: "SKILL.md", description: SKILL }] } },
  ]);
  expect(result.issues[0]).toMatchObject({ code: "E001", reference: [0, 1], extra_data: { severity: "critical" } });
  const codes = result.issues.map(({ code }) => code).join();
  expect((await machine.scan(["--compat", "0.5", "--ci", "--ignore-issues-codes", codes])).code).toBe(0);
});

test("--ci needs no permission to start servers, and one that was not started fails it until its code is ignored", async () => {
  const machine = poisoned();
  const run = (...flags) => machine.runJson(["--compat", "0.6", "--ci", ...flags]);
  const [unread, ignored] = [await run(), await run("--ignore-failure-codes", "X009")];
  const error = { is_failure: true, category: "user_declined" };
  for (const { json } of [unread, ignored])
    expect(json.scan_path_responses[0].server_risks[0].error).toMatchObject(error);
  expect([unread.code, ignored.code, (await run("--no-connect")).code]).toEqual([1, 0, 0]);
});

test("targets are reported as typed, each failure in its category", async () => {
  const machine = testMachine({
    "project/dead.json": { mcpServers: { dead: NOISY } },
    "project/broken.json": "{",
    "project/skills/tidy/SKILL.md": SKILL,
  });
  const targets = ["dead.json", "broken.json", "missing.json", "skills/tidy"];
  const { code, json, stderr } = await machine.runJson(["inspect", "--compat", "0.6", RUN_SERVERS, ...targets]);
  expect([code, json]).toMatchObject([
    0,
    {
      "dead.json": {
        servers: [{ signature: null, error: { category: "server_startup", traceback: null } }],
        error: null,
      },
      "broken.json": { error: { category: "parse_error", is_failure: true } },
      "missing.json": { error: { category: "file_not_found", is_failure: false } },
      skills: { skills: [{ name: "tidy", files: [{ path: "SKILL.md", content: SKILL }] }] },
    },
  ]);
  expect(stderr).toBe("[dead] warming up\n");
  const quiet = await machine.runJson([
    "inspect",
    "--compat",
    "0.5",
    "--ci",
    "--suppress-mcpserver-io",
    "Yes",
    RUN_SERVERS,
    "dead.json",
  ]);
  expect(quiet).toMatchObject({ code: 1, stderr: "", json: { "dead.json": { issues: [], labels: [] } } });
});

test("through a link named snyk-agent-scan, 0.6 is implied", () => {
  const { root, project, env } = poisoned();
  symlinkSync(DEFWATCH, join(root, "snyk-agent-scan"));
  const { stdout } = spawnSync(join(root, "snyk-agent-scan"), ["--json", "--no-skills"], { cwd: project, env });
  expect(RisksDocument.parse(JSON.parse(stdout)).scan_path_responses).toMatchObject([{ skill_risks: [] }]);
});

test("without --compat the flags still work, with our own report and exit codes", async () => {
  const machine = poisoned();
  const idle = [
    "--print-errors",
    "--show-analysis-results",
    "--no-bootstrap",
    "--checks-per-server",
    "2",
    "--skills",
    "--skip-ssl-verify",
  ];
  const shown = ["--show-full-discovery", "--print-full-descriptions", "--scan-all-users", "--server-timeout", "60"];
  const { code, stdout } = await machine.run([RUN_SERVERS, "--ci", "--storage-file", "kept", ...idle, ...shown]);
  expect([code, stdout]).toEqual([1, expect.stringMatching(/tool list\n +Runs list\.[\s\S]*high\[/)]);
  expect([join(machine.project, "kept/history.db"), machine.state].map(existsSync)).toEqual([true, false]);
  const ignoring = await machine.scan(["--storage-file", "scan.json", "--ignore-risks", "prompt_injection_tool_desc"]);
  expect([ignoring.code, ignoring.json.status, existsSync(machine.state)]).toEqual([0, "clean", true]);
});

test("a config file gives flags and targets, and the command line beats it", async () => {
  const machine = poisoned();
  const settings = `compat: "0.5"\nci: true\njson: true\nskills: false\ndangerously_run_mcp_servers: true\ncolour: red
ignore-issues-codes: [E001, W015, W016, W017, W018, W019, W020]\nfiles: [saved.json]\n`;
  machine.write({ "project/scan.yaml": `\uFEFF${settings.replaceAll("\n", "\r\n")}` });
  const { code, stdout, stderr } = await machine.run(["--config-file", "scan.yaml"]);
  expect([code, Object.keys(JSON.parse(stdout)), stderr]).toEqual([
    0,
    ["saved.json"],
    expect.stringContaining("colour"),
  ]);
  expect((await machine.run(["--config-file", "scan.yaml", "--ignore-issues-codes", "W001"])).code).toBe(1);
});

test.each([
  [2, "--ci", ["--compat", "0.6", "--ignore-risks", "private_data"]],
  [2, "missing.yaml", ["--config-file", "missing.yaml"]],
  [2, "Name: value", ["--verification-H", "made-up-key"]],
  [2, "defwatch worker", ["--analysis-url", "not a URL"]],
  [2, "defwatch enroll", ["evo", "--json"]],
  [1, "--control-identifier", ["--compat", "0.6", "--control-server", "https://control.invalid"]],
])("wrong usage exits %i and mentions %s", async (code, hint, args) => {
  const ended = await testMachine().run(args);
  expect([ended.code, ended.stderr]).toEqual([code, expect.stringContaining(hint)]);
  expect(ended.stderr).not.toContain("made-up-key");
});

test("a push key reports each machine to the worker, starts nothing, and contacts only the user's remote servers", async () => {
  const remote = await jsonMock(() => [404, {}]);
  const machine = poisoned({ wiki: { url: `${remote.url}/user`, type: "http" } });
  machine.write({ "project/.cursor/mcp.json": { mcpServers: { cloned: { url: `${remote.url}/project` } } } });
  const worker = await startNode(join(machine.root, "worker.db"));
  onTestFinished(() => worker.stop());
  const { secret } = await worker.api.post("/v1/tokens", { name: "push key", role: "device" });
  const common = [
    "--compat",
    "0.6",
    "--analysis-url",
    `${worker.url}/hidden/mcp-scan/analysis-machine?version=2026-07-10`,
  ];
  const { json } = await machine.runJson([...common, "--push-key", secret, "--machine-id", "one"]);
  const notes = json.scan_path_responses[0].server_risks.find(({ name }) => name === "notes");
  expect(notes).toMatchObject({ entities: [], error: { is_failure: false } });
  expect(new Set(remote.requests.map(({ url }) => url))).toEqual(new Set(["/user"]));
  const block = [
    "--control-server",
    `${remote.url}/control`,
    "--control-server-H",
    `X-Client-Id: ${secret}`,
    "--control-identifier",
    "two",
  ];
  await machine.run([...common, ...block, "--no-connect"]);
  expect((await worker.api.get("/v1/devices")).devices).toHaveLength(2);
  expect(remote.requests.map(({ url }) => url)).not.toContain("/control");
});

test("a worker gets SNYK_TOKEN and extra headers, and its failure is X007", async () => {
  const worker = await jsonMock(() => [500, {}]);
  const flags = [
    "--compat",
    "0.6",
    "--ci",
    "--no-connect",
    "--analysis-url",
    worker.url,
    "--verification-H",
    "X-Team: a:b",
  ];
  const { code, json } = await poisoned().runJson(flags, { env: { SNYK_TOKEN: "made-up" } });
  expect(worker.requests[0].headers).toMatchObject({ authorization: "Bearer made-up", "x-team": "a:b" });
  expect([code, json.scan_path_responses[0].error.category]).toEqual([1, "analysis_error"]);
});

test("0.5 uploads to each control server with that block's headers and identifier", async () => {
  const control = await jsonMock();
  const machine = poisoned();
  const block = (name) => [
    "--control-server",
    `${control.url}/${name}`,
    "--control-server-H",
    `X-Team: ${name}`,
    "--control-identifier",
    name,
  ];
  await machine.scan(["--compat", "0.5", ...block("one"), ...block("two")]);
  const uploads = control.requests.map(({ url, headers, body }) => [
    url,
    headers["x-team"],
    body.scan_user_info.identifier,
  ]);
  expect(uploads).toEqual([
    ["/one", "one", "one"],
    ["/two", "two", "two"],
  ]);
  expect(control.requests[0].body.scan_path_results[0].issues[0].code).toBe("E001");
  expect(JSON.stringify(control.requests)).not.toContain(machine.home);
});

test("the help shows the everyday flags first", async () => {
  const { stdout } = await testMachine().run(["scan", "--help"]);
  expect(stdout).toMatch(/--fail-on[\s\S]*--no-connect[\s\S]*Agent Scan[\s\S]*--push-key/);
});

test("every target has a result, and one that cannot be scanned fails --ci", async () => {
  const machine = testMachine({ "project/none.json": { mcpServers: {} } });
  const { code, json } = await machine.runJson(["--compat", "0.5", "--ci", "none.json", "nuget:Notes"]);
  expect([code, json]).toMatchObject([
    1,
    { "none.json": { servers: [], error: null }, "nuget:Notes": { error: { is_failure: true } } },
  ]);
});
