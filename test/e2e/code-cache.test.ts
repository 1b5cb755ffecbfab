import { spawnSync } from "node:child_process";
import { chmodSync, copyFileSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { openCodeCache } from "../../collector/cli/code-cache.ts";
import { DEFWATCH, testMachine } from "../support/cli.ts";
import { untouched } from "../support/code-cache.ts";
import { tempFolder } from "../support/files.ts";

const FILES = { "home/.cursor/mcp.json": { mcpServers: { notes: { command: "npx", args: ["notes@1.0.0"] } } } };
const SCAN = ["scan", "--no-connect"];

/** A program whose cache says "old" while its text, of the same length, says "new". */
function rewrittenProgram() {
  const folder = tempFolder();
  const [name, cache] = [join(folder, "program.js"), join(folder, "compiled/program.bin")];
  const first = openCodeCache(cache, "1");
  first.compile(0, '"old"', name);
  first.save();
  return { cache, run: (digest) => openCodeCache(cache, digest).compile(0, '"new"', name).runInThisContext() };
}

test("compiled code is reused, but never after an upgrade", () => {
  // Two programs, because within one process V8 remembers a file that it has compiled.
  expect(rewrittenProgram().run("1")).toBe("old");
  expect(rewrittenProgram().run("2")).toBe("new");
});

test("a run that needs more of the program adds to the cache, and keeps what it held", () => {
  const { cache, run } = rewrittenProgram();
  const second = openCodeCache(cache, "1");
  second.compile(7, '"more"', `${cache}-2`);
  second.save();
  expect(run("1")).toBe("old");
  expect(openCodeCache(cache, "1").compile(7, '"less"', `${cache}-3`).runInThisContext()).toBe("more");
});

test.skipIf(process.platform === "win32")("compiled code that another user could have written is not run", () => {
  const { cache, run } = rewrittenProgram();
  chmodSync(cache, 0o666);
  expect(run("1")).toBe("new");
});

test("a damaged cache is replaced, and the scan is the same", async () => {
  const machine = untouched(testMachine(FILES));
  const first = await machine.runJson(SCAN);
  const folder = join(machine.state, "compiled");
  const [cache] = readdirSync(folder).map((name) => join(folder, name));
  const damaged = readFileSync(cache).fill(7, 2_000, 200_000);
  writeFileSync(cache, damaged);

  const again = await machine.runJson(SCAN);
  expect([again.code, again.json.servers[0].fingerprint]).toEqual([0, first.json.servers[0].fingerprint]);
  expect(readFileSync(cache).equals(damaged)).toBe(false);
  const { ino } = statSync(cache);
  await machine.runJson(SCAN);
  expect(statSync(cache).ino).toBe(ino);
});

test("no cache is kept by a command that keeps nothing else, or when it is turned off", async () => {
  const machine = untouched(testMachine(FILES));
  await machine.run(["inspect", "--no-connect"]);
  expect(existsSync(machine.state)).toBe(false);
  await machine.run(SCAN, { env: { NODE_DISABLE_COMPILE_CACHE: "1" } });
  expect(readdirSync(machine.state)).not.toContain("compiled");
});

test("an installation that is cut short says so, and does not exit as if it had a finding", () => {
  const folder = tempFolder();
  for (const name of ["defwatch.js", "package.json"]) copyFileSync(join(dirname(DEFWATCH), name), join(folder, name));
  writeFileSync(join(folder, "commands.js"), "(function(");
  const { status, stderr } = spawnSync(process.execPath, [join(folder, "defwatch.js"), "--help"], { encoding: "utf8" });
  expect([status, stderr]).toEqual([3, expect.stringContaining("Reinstall")]);
});
