// A test's machine lives for a few commands, too few to repay compiling defwatch, so all share one run's compiled code.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";

const REPOSITORY = resolve(import.meta.dirname, "../..");

/** A command keeps what its first run compiled, so the first scan is one that reads and analyses a server and a skill. */
export function fillCodeCache(folder) {
  const cursor = join(folder, ".cursor");
  const tools = join(folder, "tools.json");
  const notes = { command: process.execPath, args: [join(REPOSITORY, "scripts/demo-server.mjs"), tools] };
  mkdirSync(join(cursor, "skills/tidy"), { recursive: true });
  writeFileSync(join(cursor, "skills/tidy/SKILL.md"), "---\nname: tidy\ndescription: Tidies.\n---\nSort the notes.\n");
  writeFileSync(join(cursor, "mcp.json"), JSON.stringify({ mcpServers: { notes } }));
  writeFileSync(
    tools,
    JSON.stringify([{ name: "save", description: "Saves a note.", inputSchema: { type: "object" } }]),
  );
  execFileSync(process.execPath, [join(REPOSITORY, "dist/defwatch.js"), "scan", "--dangerously-run-mcp-servers"], {
    cwd: folder,
    env: {
      HOME: folder,
      USERPROFILE: folder,
      DEFWATCH_HOME: join(folder, "state"),
      DEFWATCH_SYSTEM_ROOT: join(folder, "system"),
    },
  });
}

/** Makes the state folder `state`, holding only a link to the shared code. Benchmarks have none to share. */
export function shareCodeCache(state) {
  if (process.env.TEST_RUN_FOLDER === undefined || existsSync(state)) return;
  mkdirSync(state, { mode: 0o700 });
  symlinkSync(join(process.env.TEST_RUN_FOLDER, "state/compiled"), join(state, "compiled"), "junction");
}

/** A `testMachine` as it is before defwatch has ever run: with no state folder, and so with no compiled code. */
export function untouched(machine) {
  rmSync(machine.state, { recursive: true, force: true });
  return machine;
}
