import { join } from "node:path";
import { Command } from "commander";
import { expect, test } from "vitest";
import { applyConfigFile } from "../../../collector/compat/config-file.ts";
import { withAgentScanFlags } from "../../../collector/compat/flags.ts";
import { tempFolder, writeTree } from "../../support/files.ts";

function flagsFrom(text) {
  const command = withAgentScanFlags(new Command().option("--no-skills"));
  command.exitOverride().configureOutput({ writeErr() {} });
  applyConfigFile(command, join(writeTree(tempFolder(), { "scan.yaml": text }), "scan.yaml"));
  return command.opts();
}

test("an id or key that looks like a number stays as typed, and yes and no are switches", () => {
  const flags = flagsFrom(`machine_id: 007
push_key: 12e3
ci: yes
skills: No
storage_file:
control_servers:
  - { url: https://control.invalid, identifier: 1.10, headers: { x-client-id: 0123 } }
`);
  expect(flags).toMatchObject({ machineId: "007", pushKey: "12e3", ci: true, skills: false });
  expect(flags.controlServer).toMatchObject([{ identifier: "1.10", headers: { "x-client-id": "0123" } }]);
  expect(flags.storageFile).toBeUndefined();
});

test("a tab is named with its line, and a switch that is neither on nor off with its key", () => {
  expect(() => flagsFrom("files:\n\t- mcp.json\n")).toThrow(/scan.yaml:2 .*not tabs/);
  expect(() => flagsFrom("ci: maybe\n")).toThrow("ci has the wrong kind of value");
});
