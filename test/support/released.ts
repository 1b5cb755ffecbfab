// The last release, built from this repository's history.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { REPOSITORY } from "./cli.ts";

export const RELEASE = "6372f98";

/** A shallow clone, or a copy of the sources, does not. */
export const hasCommit = (commit: string): boolean =>
  spawnSync("git", ["cat-file", "-e", `${commit}^{commit}`], { cwd: REPOSITORY }).status === 0;

/** Builds `commit` in a new folder below `parent`, with this checkout's packages, and gives that folder. */
export function buildCommit(commit: string, parent: string): string {
  const folder = join(parent, "checkout");
  mkdirSync(folder);
  const sources = execFileSync("git", ["archive", commit], { cwd: REPOSITORY, maxBuffer: 2 ** 30 });
  execFileSync("tar", ["-x"], { cwd: folder, input: sources });
  symlinkSync(join(REPOSITORY, "node_modules"), join(folder, "node_modules"));
  execFileSync("npm", ["run", "--silent", "build"], { cwd: folder, stdio: ["ignore", "ignore", "inherit"] });
  return folder;
}
