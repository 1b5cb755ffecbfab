import { realpathSync } from "node:fs";
import { posix, win32 } from "node:path";

/** How this process was started. */
type Runtime = {
  kind: "node" | "deno" | "executable";
  /** Node, Deno, or the standalone executable. */
  execPath: string;
  script: string;
};

function realPath(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return path;
  }
}

function thisRuntime(): Runtime {
  const kind = process.versions.deno ? "deno" : process.getBuiltinModule("node:sea")?.isSea() ? "executable" : "node";
  // npm's `bin` entry is a link, and the chunks lie beside its target.
  return { kind, execPath: process.execPath, script: realPath(process.argv[1] ?? "") };
}

/**
 * The words that run this defwatch from any folder and with any PATH; its arguments follow them. Deno gets every
 * permission, since starting whichever servers are configured already amounts to that, and reads no project's config.
 */
export function selfCommand({ kind, execPath, script }: Runtime = thisRuntime()): [string, ...string[]] {
  if (kind === "executable") return [execPath];
  return kind === "deno" ? [execPath, "run", "--no-config", "--allow-all", script] : [execPath, script];
}

/** Whether it runs from a package runner's cache, which may be emptied at any time. */
export const isTransient = ({ script }: Runtime = thisRuntime()): boolean =>
  script
    .replaceAll(win32.sep, posix.sep)
    .split(posix.sep)
    .some((folder) => /^(_npx|dlx|dlx-\d+|bunx-\d+-.+)$/.test(folder));
