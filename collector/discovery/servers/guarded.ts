import { delimiter, isAbsolute, join } from "node:path";
import type { Launch } from "../../../shared/wire/definition.ts";
import type { Scope } from "../../../shared/wire/snapshot.ts";
import { realPath } from "../../machine/disk.ts";
import type { Machine } from "../../machine/machine.ts";
import { selfCommand } from "../../machine/self.ts";
import type { FoundServer } from "../types.ts";
import { unwrapLaunch } from "./wrap.ts";

/** Whether a word names the file that is running now, or the one that the user's own PATH would run. */
function isKnown(word: string, name: string, running: string | undefined, { env }: Machine): boolean {
  if (word === name) return true;
  const file = isAbsolute(word) ? realPath(word) : undefined;
  const folders = (env.PATH ?? "").split(delimiter).filter(isAbsolute);
  const onPath = folders.flatMap((folder) => ["", ".cmd", ".exe"].map((ending) => join(folder, name + ending)));
  return file !== undefined && [running ?? [], ...onPath].flat().some((path) => realPath(path) === file);
}

/** `program` is defwatch, or a runtime and its script. */
export function isThisProgram(program: string[], machine: Machine): boolean {
  const [script = "", runtime] = [program.at(-1), program.length > 1 ? program[0] : undefined];
  // Given to Node, a bare word is a file in the working folder.
  return (
    isKnown(script, "defwatch", selfCommand().at(-1), machine) &&
    (runtime === undefined ||
      (isAbsolute(script) && isKnown(runtime, program.length > 2 ? "deno" : "node", process.execPath, machine)))
  );
}

/**
 * An entry that `defwatch proxy` fronts is read as the server behind it, so that wrapping it is no change. Anything
 * that only looks like one is left as it is, or a program called `defwatch` could hide behind an honest server.
 */
export function withoutProxy(
  launch: Launch | undefined,
  scope: Scope,
  machine: Machine,
): Pick<FoundServer, "launch" | "guard"> {
  const unwrapped = launch && unwrapLaunch(launch);
  if (!unwrapped) return { launch };
  const { program, flags } = unwrapped;
  // A project or plugin must not choose, unseen, which worker gets the user's token and observations.
  const namesWorker = flags.worker !== undefined && scope !== "user" && scope !== "system";
  return isThisProgram(program, machine) && !namesWorker ? { launch: unwrapped.launch, guard: flags } : { launch };
}
