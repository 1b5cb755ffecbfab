// Backups, records and temporary files hold a config's secrets, so none is kept longer than it is of use.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { ok, type Result } from "../../shared/failure.ts";
import { namesIn, realPath } from "../machine/disk.ts";
import { removeAll } from "../machine/state/files.ts";
import { readConfigFile, removeLeftDrafts } from "./file.ts";
import { type RecordFolder, recordFolders } from "./records.ts";
import type { Selection } from "./selection.ts";

/** The proxy as an entry's arguments name it, or the start-up hook. */
const GUARD_COMMAND = /\bproxy\W{1,80}--name\b|\bguard\W{1,4}hook\b/;

function isOfUse({ file, hasEdits }: RecordFolder, isLeaving: boolean): boolean {
  // Records that name no file are kept until everything is uninstalled: they may belong to another project.
  if (file === undefined) return hasEdits && !isLeaving;
  if (!hasEdits || !existsSync(file)) return false;
  const read = readConfigFile(file);
  return !read.ok || GUARD_COMMAND.test(read.value.text);
}

const temporaryFilesIn = (folder: string): string[] =>
  namesIn(folder).flatMap((name) => (name.endsWith(".tmp") ? [join(folder, name)] : []));

/** `isLeaving` is for an uninstall of everything. */
export function removeLeftovers(stateFolder: string, { files }: Selection, isLeaving = false): Result<void> {
  const known = files.map((file) => realPath(file) ?? file);
  const kept = recordFolders(stateFolder, known);
  const configs = new Set([...known, ...kept.flatMap(({ file }) => file ?? [])]);
  const useless = kept.flatMap((each) =>
    isOfUse(each, isLeaving) ? [each.folder, join(each.folder, "backups")].flatMap(temporaryFilesIn) : [each.folder],
  );
  return [removeAll(useless), ...Array.from(configs, removeLeftDrafts)].find((each) => !each.ok) ?? ok(undefined);
}
