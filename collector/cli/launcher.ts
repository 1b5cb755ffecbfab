// What the installed `defwatch` runs first. The rest is in parts, of which a command reads and compiles only its own.
import { existsSync, openSync, readSync } from "node:fs";
import { Script } from "node:vm";
import { EXIT } from "../report/exit-code.ts";
import type { CodeCache } from "./code-cache.ts";

/** As the build lays it out: part `n` is the text of `file` from byte `starts[n]` to `starts[n + 1]`. */
export type Program = { file: string; digest: string; starts: number[]; entry: number };

type Require = (name: string) => unknown;
type Part = (require: Require, module: { exports: unknown }, filename: string) => void;

const HELP = ["help", "-h", "--help", "-V", "--version"];

/** Each command has a cache of its own, which holds only what that command runs. Help is quicker with none. */
function cacheFor({ digest }: Program, [first = ""]: string[]): CodeCache | undefined {
  if (process.env.NODE_DISABLE_COMPILE_CACHE || HELP.includes(first)) return undefined;
  const command = /^[a-z][a-z-]{1,31}$/.test(first) && !existsSync(first) ? first : "scan";
  return (require("./code-cache.ts") as typeof import("./code-cache.ts")).cacheOfCommand(command, digest);
}

function run(program: Program): void {
  const { file, starts } = program;
  const cache = cacheFor(program, process.argv.slice(2));
  // It stays open, so that an upgrade cannot swap the parts that a running proxy or worker has yet to load.
  const descriptor = openSync(file, "r");
  const modules = new Map<number, { exports: unknown }>();

  function compile(part: number): Script {
    const [start = 0, end = 0] = starts.slice(part, part + 2);
    const bytes = Buffer.allocUnsafe(end - start);
    const source = bytes.toString("utf8", 0, readSync(descriptor, bytes, 0, bytes.length, start));
    const filename = `${file}#${part}`;
    return cache?.compile(part, source, filename) ?? new Script(source, { filename });
  }

  function load(part: number): unknown {
    const known = modules.get(part);
    if (known) return known.exports;
    const module = { exports: {} };
    modules.set(part, module);
    (compile(part).runInThisContext() as Part)(requireInPart, module, file);
    return module.exports;
  }

  const requireInPart: Require = (name) => (name.startsWith("#") ? load(Number(name.slice(1))) : require(name));
  load(program.entry);
}

/** What fails here does so before the command can report it, and Node's own exit code would read as a finding. */
export function launch(program: Program): void {
  try {
    run(program);
  } catch (error) {
    console.error(
      `defwatch could not start, so nothing was checked: ${error}\nReinstall it: ${program.file} may be damaged.`,
    );
    process.exitCode = EXIT.incomplete;
  }
}
