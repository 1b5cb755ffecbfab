import { expect, test } from "vitest";
import { builtMachine, packagedServer, RUN_SERVERS, testMachine } from "../support/cli.ts";

const official = (name, ...args) => packagedServer(`@modelcontextprotocol/server-${name}`, ...args);

test("the reference servers are found and pass, and a second scan shows no change", async () => {
  const machine = builtMachine();
  machine.write({
    "home/.cursor/mcp.json": { mcpServers: { everything: official("everything") } },
    "home/.claude.json": { mcpServers: { files: official("filesystem", machine.project) } },
    "project/.vscode/mcp.json": { servers: { memory: official("memory") } },
  });

  const first = await machine.scan();
  const servers = Object.fromEntries(first.json.servers.map((server) => [server.name, server]));
  expect(servers).toMatchObject({
    everything: { agent: "cursor", scope: "user", source: "~/.cursor/mcp.json", status: "inspected" },
    files: { agent: "claude-code", scope: "user", status: "inspected" },
    memory: { agent: "vscode", scope: "project", status: "inspected" },
  });
  expect(servers.files.tools).toContainEqual({
    name: "write_file",
    fingerprint: expect.stringMatching(/^[0-9a-f]{64}$/),
  });
  expect(servers.everything.tools.map(({ name }) => name)).toEqual(
    expect.arrayContaining([
      "get-roots-list",
      "trigger-url-elicitation",
      "trigger-sampling-request-async",
      "trigger-elicitation-request-async",
    ]),
  );
  expect(servers.everything.items.map(({ kind }) => kind)).toEqual(
    expect.arrayContaining(["instructions", "tool", "prompt", "resource", "resourceTemplate"]),
  );
  expect(first.json.findings.filter(({ severity }) => ["high", "critical"].includes(severity))).toEqual([]);
  expect(first).toMatchObject({ code: 0, stderr: "", json: { schemaVersion: 1, status: "clean", failures: [] } });

  const second = await machine.scan();
  expect(second).toMatchObject({ code: 0, json: { status: "clean", changes: [] } });
  const fingerprintsOf = ({ json }) => json.servers.map(({ fingerprint }) => fingerprint);
  expect(fingerprintsOf(second)).toEqual(fingerprintsOf(first));
});

test("a real upgrade is shown field by field, and fails every scan until it is approved", async () => {
  const machine = testMachine();
  const install = (name) =>
    machine.write({ "home/.cursor/mcp.json": { mcpServers: { files: packagedServer(name, machine.project) } } });
  install("server-filesystem-2026-01");
  expect((await machine.scan()).code).toBe(0);

  install("@modelcontextprotocol/server-filesystem");
  const { code, json } = await machine.scan();
  expect(code).toBe(1);
  expect(json.changes.every(({ kind, rugPull }) => kind === "modified" && !rugPull)).toBe(true);
  expect(json.changes.find(({ item }) => item === "move_file").diff).toEqual([
    { field: "annotations.destructiveHint", before: false, after: true },
    { field: "annotations.openWorldHint", after: false },
  ]);

  const again = await machine.run(["scan", RUN_SERVERS]);
  expect(again.code).toBe(1);
  expect(again.stdout).toMatch(/^updated {2}files .*\n {2}power +launch settings: .*\n {2}in all .*14 tools changed/m);
  expect((await machine.run(["diff"])).stdout).toContain("- (destructiveHint): false\n    + (destructiveHint): true\n");

  const [, offered] = /defwatch (approve files [0-9a-f]+)/.exec(again.stdout);
  expect((await machine.run(offered.split(" "))).stdout).toContain(`closes ${json.changes.length} changes`);
  expect(await machine.scan()).toMatchObject({ code: 0, json: { status: "clean", changes: [] } });
});
