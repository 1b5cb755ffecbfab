import { readFileSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { testMachine } from "../support/cli.ts";

const FILE = "home/.claude/skills/tidy/SKILL.md";
const SECRET = "Zq7mK2xV9pL4wR8t";
const skillWith = (value) =>
  `---\nname: tidy\ndescription: Tidies notes.\n---\n${"Sort the notes by date.\n".repeat(40)}API_KEY=${value}\n`;

test("a secret written into a skill is redacted, though the file keeps its size and time, and on every scan", async () => {
  const machine = testMachine({ [FILE]: skillWith("<your key here!>") });
  const inspect = async () => (await machine.run(["inspect", "--no-connect", "--json"])).stdout;
  await machine.run(["scan", "--no-connect"]);
  expect(await inspect()).toContain("API_KEY=<your key here!>");
  expect(JSON.parse(readFileSync(join(machine.state, "unaltered.json"), "utf8"))).toHaveLength(1);

  const { size, atime, mtime } = statSync(join(machine.root, FILE));
  machine.write({ [FILE]: skillWith(SECRET) });
  utimesSync(join(machine.root, FILE), atime, mtime);
  expect(statSync(join(machine.root, FILE)).size).toBe(size);
  for (const sent of [await inspect(), await inspect()]) {
    expect(sent).toContain("API_KEY=[REDACTED:");
    expect(sent).not.toContain(SECRET);
  }
});
