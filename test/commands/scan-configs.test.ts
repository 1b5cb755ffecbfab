import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { testMachine } from "../support/cli.ts";

const filesOnly = (machine, command, ...targets) => machine.runJson([command, "--no-connect", ...targets]);
const launchesIn = ({ json }) =>
  Object.fromEntries(json.snapshot.observations.map(({ name, definitions }) => [name, definitions[0].body]));

test("servers inside a larger settings file are the same whether it is discovered or named, and the rest stays private", async () => {
  const machine = testMachine();
  machine.write({
    "home/.claude.json": {
      theme: "aubergine",
      mcpServers: { almanac: { command: "node", args: ["almanac.js"], env: {} } },
      projects: { [machine.project]: { mcpServers: { ledger: { type: "http", url: "https://ledger.example/mcp" } } } },
    },
  });
  const discovered = await filesOnly(machine, "scan");
  const named = await filesOnly(machine, "scan", join(machine.home, ".claude.json"));

  expect(discovered).toMatchObject({
    code: 0,
    json: {
      servers: [
        { name: "almanac", scope: "user" },
        { name: "ledger", scope: "project" },
      ],
    },
  });
  expect(named.json.servers).toEqual(discovered.json.servers.map((server) => ({ ...server, isNew: false })));
  const { stdout } = await filesOnly(machine, "inspect");
  expect(stdout).toContain("almanac.js");
  expect(stdout).not.toContain("aubergine");
});

test("a config file is the same server in any encoding, and is never rewritten", async () => {
  const text = '{"mcpServers":{"abacus":{"command":"abacus"}}}\r\n';
  const machine = testMachine();
  const identities = new Set();
  for (const bytes of [Buffer.from(text), Buffer.from(`\ufeff${text}`), Buffer.from(`\ufeff${text}`, "utf16le")]) {
    machine.write({ "home/.cursor/mcp.json": bytes });
    const { code, json } = await filesOnly(machine, "scan");
    expect({ code, ...json }).toMatchObject({ code: 0, servers: [{ name: "abacus" }], changes: [] });
    expect(readFileSync(join(machine.home, ".cursor/mcp.json"))).toEqual(bytes);
    identities.add(json.servers[0].installation + json.servers[0].fingerprint);
  }
  expect(identities.size).toBe(1);
});

test("comments and trailing commas change neither values nor line numbers", async () => {
  const machine = testMachine({
    "project/.vscode/mcp.json": `{
  /* shared by the team */
  "servers": {
    // "retired": { "command": "retired" },
    "wiki": { "type": "http", "url": "https://wiki.example//mcp", },
    "globber": { "command": "globber", "args": ["src/**/*.ts", "./a,]",], },
  },
}`,
  });
  const inspected = await filesOnly(machine, "inspect");
  expect(inspected.json.servers).toMatchObject([
    { name: "wiki", line: 5 },
    { name: "globber", line: 6 },
  ]);
  expect(launchesIn(inspected)).toMatchObject({
    wiki: { url: "https://wiki.example//mcp" },
    globber: { args: ["src/**/*.ts", "./a,]"] },
  });
});

test("a finding in launch settings names its line, for a folder and for its file, and nothing is started", async () => {
  const entry = '"hooked": { "command": "node", "env": { "NODE_OPTIONS": "--require ./preload.js" } }';
  const machine = testMachine({ "project/.mcp.json": `{\n  // ours\n  "mcpServers": {\n    ${entry}\n  }\n}` });
  for (const target of [".", ".mcp.json"]) {
    const { stdout } = await machine.run(["scan", "--no-connect", "--all", target]);
    expect(stdout).toMatch(/at {2}hooked › launch settings › env\.NODE_OPTIONS\s+\(.*\.mcp\.json:4\)/);
  }
});

test("a target that is missing, broken or empty never passes", async () => {
  const machine = testMachine({ "project/cut.json": '{"mcpServers":', "project/empty/readme.txt": "" });
  for (const target of ["./missing.json", "cut.json", "empty"]) {
    const { code, stdout } = await machine.run(["scan", target]);
    expect(code).toBe(3);
    expect(stdout).toContain("Nothing was analysed. This is not a clean result.");
  }
});

test("a machine with no agents is told what to try", async () => {
  expect(await testMachine().run([])).toMatchInlineSnapshot(`
    {
      "code": 0,
      "stderr": "",
      "stdout": "No MCP servers or skills were found, so nothing was analysed.
      See where defwatch looked:        defwatch doctor
      Scan a file, a folder or a URL:   defwatch scan TARGET
    ",
    }
  `);
});
