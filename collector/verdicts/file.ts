// A file of verdicts must never go on saying what the worker has since taken back, even on a full disk.
import { readFileSync, statSync, writeFileSync } from "node:fs";
import type * as z from "zod";
import { ok, type Result } from "../../shared/failure.ts";
import { readCache, removeAll, writePrivateFile } from "../machine/state/files.ts";
import { withLock } from "../machine/state/lock.ts";

/** What this process could not write. It counts until another process writes the file. */
const unsaved = new Map<string, { value: unknown; stamp: string }>();

/** Differs whenever the file does. */
export function stampOf(file: string): string {
  try {
    const { ino, size, mtimeMs } = statSync(file);
    return `${ino} ${size} ${mtimeMs}`;
  } catch {
    return "";
  }
}

/** Nothing if the file is missing or damaged. */
export function recallFile<T>(file: string, schema: z.ZodType<T>): T | undefined {
  const held = unsaved.get(file);
  return held?.stamp === stampOf(file) ? (held.value as T) : readCache(file, schema);
}

/** A full disk has no room for a second copy, but usually has some in the file's last block. */
function overwrite(file: string, text: string): boolean {
  try {
    const padding = Math.max(0, readFileSync(file).length - Buffer.byteLength(text));
    writeFileSync(file, text + " ".repeat(padding), { flag: "r+", flush: true });
    return true;
  } catch {
    return false;
  }
}

function save(file: string, value: unknown): Result<void> {
  const text = JSON.stringify(value);
  const written = writePrivateFile(file, text);
  unsaved.delete(file);
  if (written.ok || overwrite(file, text)) return ok(undefined);
  // Deleting takes no room, and a file that is missing vouches for nothing.
  removeAll([file]);
  unsaved.set(file, { value, stamp: stampOf(file) });
  return written;
}

export async function updateFile<T>(
  file: string,
  schema: z.ZodType<T>,
  update: (kept: T | undefined) => T,
): Promise<Result<void>> {
  const kept = recallFile(file, schema);
  if (!unsaved.has(file) && JSON.stringify(update(kept)) === JSON.stringify(kept)) return ok(undefined);
  const write = (): Result<void> => save(file, update(recallFile(file, schema)));
  const locked = await withLock(file, () => ok(write()));
  // The lock needs room on the disk too.
  return locked.ok ? locked.value : write();
}
