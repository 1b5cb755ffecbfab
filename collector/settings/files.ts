// The two settings files: the user's own, and the one that an admin puts on every machine.
import { lstatSync, readFileSync, realpathSync, type Stats, statSync } from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import * as z from "zod";
import { fail, failure, messageOf, ok, type Result } from "../../shared/failure.ts";
import { checkedBy, parseEditedJson } from "../machine/edited-json.ts";
import type { Machine } from "../machine/machine.ts";

const UserSettings = z.strictObject({
  version: z.literal(1).optional(),
  worker: z.string().min(1).optional(),
  serverTimeout: z.number().min(0.1).max(86_400).optional(),
  contactRemoteServers: z.boolean().optional(),
});
export type UserSettings = z.infer<typeof UserSettings>;

const AllowedCommand = z.strictObject({
  command: z.string().min(1),
  args: z.array(z.string()).default([]),
  env: z.record(z.string(), z.string()).default({}),
  cwd: z.string().default("~"),
});
export type AllowedCommand = z.infer<typeof AllowedCommand>;

const ManagedSettings = UserSettings.extend({
  key: z.string().trim().min(1).optional(),
  uploadHistory: z.boolean().optional(),
  allowCommands: z.array(AllowedCommand).optional(),
});
export type ManagedSettings = z.infer<typeof ManagedSettings>;

/** `content` holds undefined if there is no such file. */
export type SettingsFile<T> = { path: string; content: Result<T | undefined> };

const isAbsent = (error: unknown): boolean =>
  ["ENOENT", "ENOTDIR"].includes((error as NodeJS.ErrnoException).code ?? "");

const unusable = (path: string, why: string, next = "Correct the file."): Result<never> =>
  fail(failure("settings-invalid", `${path} was not used: ${why}.`, next));

const MOST_BYTES = 1024 * 1024;

function read<T>(path: string, schema: z.ZodType<T>, distrust?: () => string | undefined): Result<T | undefined> {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats === undefined) return ok(undefined);
    if (!stats.isFile()) return unusable(path, "it is not a file");
    if (stats.size > MOST_BYTES) return unusable(path, "it is over the limit of 1 MiB");
    const doubt = distrust?.();
    if (doubt) return unusable(path, doubt, "Give the file and its folders to root, writable by nobody else.");
    const json = parseEditedJson(readFileSync(path));
    const checked = json.ok ? checkedBy(schema, json.value) : json;
    return checked.ok ? checked : unusable(path, checked.fault);
  } catch (error) {
    return isAbsent(error) ? ok(undefined) : unusable(path, messageOf(error));
  }
}

/** Not ProgramData on Windows, where any user may create the folder before the admin does. */
function managedPath({ platform, systemRoot, env }: Machine): string {
  const folder = { linux: "/etc", darwin: "/Library/Application Support", win32: "/Program Files" }[platform];
  const onWindows = env.ProgramW6432 || env.ProgramFiles || `C:${folder}`;
  const base = systemRoot === "" && platform === "win32" ? onWindows : join(systemRoot, folder);
  return resolve(base, "defwatch", "managed.json");
}

const MACOS_ADMIN_GROUP = 80;

/** Why somebody other than an admin could have written the file. A mounted image's admin is its owner. */
function whoElseWrites(path: string, { platform, systemRoot }: Machine): string | undefined {
  // Node cannot read Windows permissions, so the file is trusted for being under Program Files.
  if (platform === "win32") return undefined;
  const root = resolve(systemRoot || sep);
  const admins = [0, statSync(root).uid];
  const tops = [root, realpathSync(root)];
  const upFrom = (entry: string): string[] =>
    tops.includes(entry) || dirname(entry) === entry ? [] : [entry, ...upFrom(dirname(entry))];
  const isShared = ({ mode, gid }: Stats): boolean =>
    (mode & (platform === "darwin" && gid === MACOS_ADMIN_GROUP ? 0o002 : 0o022)) !== 0;
  for (const entry of new Set([path, realpathSync(path)].flatMap(upFrom))) {
    const stats = lstatSync(entry);
    if (!admins.includes(stats.uid)) return `${entry} does not belong to root`;
    if (!stats.isSymbolicLink() && isShared(stats)) return `others than its owner can write to ${entry}`;
  }
  return undefined;
}

export function readManagedFile(machine: Machine): SettingsFile<ManagedSettings> {
  const path = managedPath(machine);
  return { path, content: read(path, ManagedSettings, () => whoElseWrites(path, machine)) };
}

export function readUserFile(stateFolder: string): SettingsFile<UserSettings> {
  const path = join(stateFolder, "settings.json");
  return { path, content: read(path, UserSettings) };
}
