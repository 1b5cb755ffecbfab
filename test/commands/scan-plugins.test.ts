import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { testMachine } from "../support/cli.ts";

const folderOf = (version) => `home/.claude/plugins/cache/market/kit/${version}`;
const kit = (version, url) => ({
  [`${folderOf(version)}/.claude-plugin/plugin.json`]: { name: "kit", skills: ["./extra/tidy"] },
  [`${folderOf(version)}/.mcp.json`]: { mcpServers: { wiki: { url } } },
  [`${folderOf(version)}/extra/tidy/SKILL.md`]: "Sort the files by name.",
});

test("a plugin's update is compared with the version before, and a skill that it names is missed when deleted", async () => {
  const machine = testMachine(kit("1.0.0", "https://wiki.example/mcp"));
  const changes = async () =>
    (await machine.scan(["--no-connect"])).json.changes.map(({ kind, item }) => `${kind} ${item}`);
  await changes();
  rmSync(join(machine.root, folderOf("1.0.0")), { recursive: true });
  machine.write(kit("1.1.0", "https://other.example/mcp"));
  expect(await changes()).toEqual(["modified launch"]);
  rmSync(join(machine.root, folderOf("1.1.0"), "extra/tidy"), { recursive: true });
  expect(await changes()).toEqual(["modified launch", "removed tidy"]);
});
