import { spawnSync } from "node:child_process";
import { cpSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { DEFWATCH } from "../support/cli.ts";
import { tempFolder } from "../support/files.ts";

test("an installation that is cut short says so, and does not exit as if it had a finding", () => {
  const folder = tempFolder();
  cpSync(dirname(DEFWATCH), folder, { recursive: true });
  for (const part of readdirSync(join(folder, "parts")).filter((name) => name.startsWith("main-"))) {
    writeFileSync(join(folder, "parts", part), "(function(");
  }
  const { status, stderr } = spawnSync(process.execPath, [join(folder, "defwatch.js"), "--help"], { encoding: "utf8" });
  expect([status, stderr]).toEqual([3, expect.stringContaining("Reinstall")]);
});
