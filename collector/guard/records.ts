// What `guard install` changed in each file, so that `uninstall` can put back the very bytes. It may hold secrets.
import { createHash } from "node:crypto";
import { basename, join } from "node:path";
import * as z from "zod";
import { ok, type Result } from "../../shared/failure.ts";
import { namesIn } from "../machine/disk.ts";
import { readCache, removeAll, writePrivateFile } from "../machine/state/files.ts";

const Edit = z.object({
  /** Which entry or hook it is. */
  key: z.string(),
  /** The value as it was. Null for a file that did not exist. */
  before: z.unknown(),
  after: z.unknown(),
  removedText: z.string(),
  addedText: z.string(),
});
export type Edit = z.infer<typeof Edit>;

/** Oldest first. */
const Stored = z.object({ version: z.literal(1), file: z.string().optional(), edits: z.array(Edit) });

const KEPT_BACKUPS = 10;

const folderFor = (stateFolder: string, file: string): string =>
  join(stateFolder, "guard", createHash("sha256").update(file).digest("hex").slice(0, 16));

export const readEdits = (stateFolder: string, file: string): Edit[] =>
  readCache(join(folderFor(stateFolder, file), "edits.json"), Stored)?.edits ?? [];

export const saveEdits = (stateFolder: string, file: string, edits: Edit[]): Result<void> =>
  writePrivateFile(join(folderFor(stateFolder, file), "edits.json"), JSON.stringify({ version: 1, file, edits }));

/** What is kept about one config file. `file` is absent if the records do not say, and it is none of `known`. */
export type RecordFolder = { folder: string; file?: string; hasEdits: boolean };

export function recordFolders(stateFolder: string, known: string[]): RecordFolder[] {
  const files = new Map(known.map((file) => [folderFor(stateFolder, file), file]));
  return namesIn(join(stateFolder, "guard"))
    .filter((name) => /^[0-9a-f]{16}$/.test(name))
    .map((name) => {
      const folder = join(stateFolder, "guard", name);
      const stored = readCache(join(folder, "edits.json"), Stored);
      return { folder, file: stored?.file ?? files.get(folder), hasEdits: Boolean(stored?.edits.length) };
    });
}

const numberOf = (name: string): number => Number.parseInt(name, 10);

/** Gives the copy's path. It is not put beside the file, where it could be committed or read as a config. */
export function backUp(stateFolder: string, file: string, bytes: Buffer): Result<string> {
  const folder = join(folderFor(stateFolder, file), "backups");
  // Backups are ordered by number, since a clock that was set back would make the newest pass for an old one.
  const earlier = namesIn(folder)
    .filter((name) => numberOf(name) > 0)
    .sort((a, b) => numberOf(a) - numberOf(b));
  const time = new Date().toISOString().replace(/[-:.]/g, "");
  const copy = join(folder, `${numberOf(earlier.at(-1) ?? "0") + 1}-${time}-${basename(file)}`);
  const written = writePrivateFile(copy, bytes);
  if (!written.ok) return written;
  // The first is kept too: it is the file as it was before defwatch touched it.
  removeAll(earlier.slice(1, 1 - KEPT_BACKUPS).map((name) => join(folder, name)));
  return ok(copy);
}
