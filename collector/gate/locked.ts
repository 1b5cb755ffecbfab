// `defwatch lock` and `scan --locked`, which must read a folder in exactly the same way.
import { join, resolve } from "node:path";
import { type Failure, fail, failure, ok, type Result } from "../../shared/failure.ts";
import { canonicalJson } from "../../shared/json.ts";
import type { ScanInput, Scanned } from "../cli/actions/scan.ts";
import type { Context } from "../cli/context.ts";
import { kindAt, realPath } from "../discovery/disk.ts";
import { REDACTOR_VERSION } from "../redact/index.ts";
import { type Accepted, acceptedIn } from "./accepted.ts";
import { ignoredPaths } from "./git.ts";
import { type Lockfile, readLockfile, writeLockfile } from "./lockfile.ts";
import { ACCEPTED_FILE, LOCKFILE } from "./names.ts";
import { type Earlier, judge, type Match, match } from "./pairs.ts";
import { reportOn } from "./report.ts";
import { readTree, type TreeReading } from "./tree.ts";

function folderOf({ machine }: Context, [target = ".", ...more]: string[]): Result<string> {
  const path = realPath(resolve(machine.cwd, target));
  if (path === undefined) return fail(failure("target-not-found", `There is no ${target}.`, "Check the path."));
  if (more.length === 0 && kindAt(path) === "folder") return ok(path);
  return fail(failure("usage", "A lockfile covers one folder.", `Name the folder that holds ${LOCKFILE}, or none.`));
}

type FolderReading = TreeReading & { accepted: Accepted };

async function readFolder(context: Context, root: string, input: ScanInput): Promise<Result<FolderReading>> {
  const accepted = acceptedIn(root);
  if (!accepted.ok) return accepted;
  // In a repository that is itself a skill, these would be files of the skill.
  const own = [LOCKFILE, ACCEPTED_FILE, ".git"].map((name) => join(root, name));
  const leftOut = [...own, ...ignoredPaths({ folder: root, env: context.machine.env })];
  const read = await readTree(context, { root, leftOut, accepted: accepted.value }, { ...input, targets: [root] });
  return read.ok ? ok({ ...read.value, accepted: accepted.value }) : read;
}

/** What could not be read, or was left out on purpose, is not known to be gone. */
function wasLookedFor({ place, is }: Match, { reading }: TreeReading, input: ScanInput): boolean {
  if (is !== undefined) return true;
  const path = place.kind === "skill" ? `${place.source}/${place.name}/` : `${place.source}/`;
  const isUnread = reading.failures.some(({ source }) => source === "." || path.startsWith(`${source}/`));
  return !isUnread && (input.skills || place.kind === "server");
}

export async function scanAgainstLockfile(context: Context, input: ScanInput): Promise<Result<Scanned>> {
  const root = folderOf(context, input.targets);
  if (!root.ok) return root;
  const lockfile = readLockfile(root.value);
  if (!lockfile.ok) return lockfile;
  // Servers are asked as they were for the lockfile, so that a tool which it lacks is a new one.
  const read = await readFolder(context, root.value, { ...input, asOwnAgent: !lockfile.value.allCapabilities });
  if (!read.ok) return read;
  const { reading, ignored, accepted } = read.value;
  const { entries, redactorVersion } = lockfile.value;
  const matches = match(entries, reading.observations).filter((one) => wasLookedFor(one, read.value, input));
  const judged = await judge(context, input, matches, REDACTOR_VERSION > redactorVersion);
  const comparison = { against: "lockfile", ignored } as const;
  const report = reportOn(judged, { machine: context.machine, reading, failOn: input.failOn, comparison, accepted });
  return ok({ root: root.value, reading, report });
}

/** A server that was not contacted keeps the tools that were locked for it, as long as it is launched as before. */
function entryFor({ place, was, is }: Match): Earlier {
  const launchOf = (entry?: Earlier): string => canonicalJson(entry?.definitions.find(({ kind }) => kind === "launch"));
  const isKept = was !== undefined && is?.status === "skipped" && launchOf(was) === launchOf(is);
  return isKept && was.definitions.length > 1 ? was : place;
}

export type Locking = Scanned & {
  /** Absent when something could not be read, and so nothing was written. */
  locked?: Earlier[];
  /** Why nothing could be kept from the lockfile that was replaced. */
  unusable?: Failure;
};

export async function lockFolder(context: Context, input: ScanInput, allowUnread: boolean): Promise<Result<Locking>> {
  const root = folderOf(context, input.targets);
  if (!root.ok) return root;
  const existing = readLockfile(root.value);
  if (!existing.ok && existing.failure.code === "store-too-new") return existing;
  const earlier: Lockfile["entries"] = existing.ok ? existing.value.entries : [];
  const read = await readFolder(context, root.value, input);
  if (!read.ok) return read;

  const { reading, ignored, accepted } = read.value;
  const judged = await judge(context, input, match(reading.observations, reading.observations));
  const comparison = { against: "nothing", ignored } as const;
  const report = reportOn(judged, { machine: context.machine, reading, failOn: input.failOn, comparison, accepted });
  const scanned = { root: root.value, reading, report };
  if (!judged.ok || (!allowUnread && report.failures.some(({ byChoice }) => !byChoice))) return ok(scanned);

  const locked = match(earlier, reading.observations)
    .filter((one) => one.is !== undefined || !wasLookedFor(one, read.value, input))
    .map(entryFor);
  const keepsListing = locked.some((entry) => entry.kind === "server" && earlier.some((each) => each === entry));
  const allCapabilities = !keepsListing || (existing.ok && existing.value.allCapabilities);
  const written = writeLockfile(root.value, locked, allCapabilities);
  const unusable = existing.ok || existing.failure.code === "not-found" ? undefined : existing.failure;
  return written.ok ? ok({ ...scanned, locked, unusable }) : written;
}
