import { randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type * as z from "zod";
import { TO_THE_FIRST_FAULT } from "../../../shared/checking.ts";
import { type Failure, fail, failure, messageOf, ok, type Result } from "../../../shared/failure.ts";

export function stateUnwritable(path: string, error: unknown): Failure {
  // Node's message goes on to name the call, and a temporary file that means nothing to the user.
  const [, code, reason = messageOf(error)] = /^(E[A-Z]+): ([^,]+)/.exec(messageOf(error)) ?? [];
  const isFull = code === "ENOSPC" || code === "EDQUOT";
  return failure(
    "state-unwritable",
    `Could not write ${path}: ${reason}.`,
    isFull
      ? "Free some space, or set DEFWATCH_HOME to a folder that has some."
      : "Make the folder writable, or set DEFWATCH_HOME to one that is.",
  );
}

export function makePrivateFolder(path: string): Result<void> {
  try {
    mkdirSync(path, { recursive: true, mode: 0o700 });
    return ok(undefined);
  } catch (error) {
    return fail(stateUnwritable(path, error));
  }
}

/** Replaces the file in one step, so that a reader sees the old text or the new. Only its owner can read it. */
export function writePrivateFile(path: string, text: string | Uint8Array): Result<void> {
  const folder = makePrivateFolder(dirname(path));
  if (!folder.ok) return folder;
  const draft = `${path}.${randomUUID()}.tmp`;
  try {
    writeFileSync(draft, text, { mode: 0o600, flag: "wx", flush: true });
    renameSync(draft, path);
    return ok(undefined);
  } catch (error) {
    rmSync(draft, { force: true });
    return fail(stateUnwritable(path, error));
  }
}

/** As `writePrivateFile`, but spares the disk when the file says so already, as after most rescans. */
export function writeIfChanged(path: string, text: string): Result<void> {
  try {
    if (readFileSync(path, "utf8") === text) return ok(undefined);
  } catch {
    // Writing it will work, or will say what is wrong.
  }
  return writePrivateFile(path, text);
}

/** Reads a JSON file that only saves work, so one that is missing or damaged is the same as none. */
export function readCache<T>(path: string, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.parse(JSON.parse(readFileSync(path, "utf8")), TO_THE_FIRST_FAULT);
  } catch {
    return undefined;
  }
}

export function removeAll(paths: string[]): Result<void> {
  for (const path of paths) {
    try {
      rmSync(path, { recursive: true, force: true });
    } catch (error) {
      return fail(stateUnwritable(path, error));
    }
  }
  return ok(undefined);
}
