// `defwatch lock` and `scan --locked`, which must read a folder in exactly the same way.
import { join, resolve } from "node:path";
import { groupBy } from "../../shared/data/collections.ts";
import { canonicalJson } from "../../shared/data/json.ts";
import { type Failure, fail, failure, ok, type Result } from "../../shared/failure.ts";
import { hasPart, isComponent } from "../../shared/kinds.ts";
import { redactContent } from "../../shared/redaction/observation.ts";
import type { Reviser } from "../../shared/redaction/revisions.ts";
import { agreeWhereShown } from "../../shared/redaction/same.ts";
import { REDACTOR_VERSION } from "../../shared/redaction/version.ts";
import type { Definition } from "../../shared/wire/definition.ts";
import type { Observation } from "../../shared/wire/snapshot.ts";
import type { ScanInput, Scanned } from "../collect/scan-input.ts";
import type { Context } from "../context.ts";
import { kindAt, realPath } from "../machine/disk.ts";
import { ACCEPTED_FILE, LOCKFILE } from "../report/repository-files.ts";
import { type Accepted, acceptedIn } from "./accepted.ts";
import { ignoredPaths } from "./git.ts";
import { type Lockfile, readLockfile, writeLockfile } from "./lockfile.ts";
import { compareOnWorker, type Earlier, type Match, match } from "./pairs.ts";
import { reportOn } from "./report.ts";
import { readTree, type TreeCollection } from "./tree.ts";
import { comparingWithValuesIn, slowDigest, withDigestsCompared, withoutDigests } from "./withheld.ts";

function folderOf({ machine }: Context, [target = ".", ...more]: string[]): Result<string> {
  const path = realPath(resolve(machine.cwd, target));
  if (path === undefined) return fail(failure("target-not-found", `There is no ${target}.`, "Check the path."));
  if (more.length === 0 && kindAt(path) === "folder") return ok(path);
  return fail(failure("usage", "A lockfile covers one folder.", `Name the folder that holds ${LOCKFILE}, or none.`));
}

/** `digested` are the observations of `collection` as a lockfile keeps them. */
type FolderCollection = TreeCollection & { accepted: Accepted; digested: Observation[] };

async function readFolder(
  context: Context,
  root: string,
  input: ScanInput,
  revise: Reviser = slowDigest,
): Promise<Result<FolderCollection>> {
  const accepted = acceptedIn(root);
  if (!accepted.ok) return accepted;
  // In a repository that is itself a skill, these would be files of the skill.
  const own = [LOCKFILE, ACCEPTED_FILE, ".git"].map((name) => join(root, name));
  const leftOut = [...own, ...ignoredPaths({ folder: root, env: context.machine.env })];
  const tree = { root, leftOut, accepted: accepted.value, revise };
  const read = await readTree(context, tree, { ...input, targets: [root] });
  if (!read.ok) return read;
  const { collection, ignored } = read.value;
  const observations = collection.observations.map(withoutDigests);
  return ok({
    collection: { ...collection, observations },
    ignored,
    accepted: tree.accepted,
    digested: collection.observations,
  });
}

/** What could not be read, or was left out on purpose, is not known to be gone. */
function wasLookedFor({ place, is }: Match, { collection }: TreeCollection, input: ScanInput): boolean {
  if (is !== undefined) return true;
  const isFolder = hasPart(place.kind, "file");
  const path = isFolder ? `${place.source}/${place.name}/` : `${place.source}/`;
  // A lockfile does not say in which file a component was.
  const hides = (source: string): boolean => isComponent(place.kind) || source === "." || path.startsWith(`${source}/`);
  const isUnread = collection.failures.some(({ source }) => hides(source));
  return !isUnread && (input.skills || !isFolder);
}

/** An older lockfile may hold secrets that its redactor let through. */
const redactedAgain = (entry: Earlier): Earlier => ({ ...entry, definitions: redactContent(entry.definitions) });

/** A lockfile from before components holds some commands, as skills. The rest are judged by their findings alone. */
function withComponents(entries: Earlier[], now: Observation[]): Earlier[] {
  const wasSkill = ({ kind, path = "", plugin }: Observation): boolean =>
    kind === "command" && (plugin !== undefined || path.includes(".claude/commands/"));
  const commands = groupBy(now.filter(wasSkill), ({ name }) => name);
  const asCommand = (entry: Earlier): Earlier => {
    const command = commands.get(entry.name)?.find(({ path }) => path?.startsWith(`${entry.source}/`));
    if (entry.kind !== "skill" || command === undefined) return entry;
    const [, ...scripts] = command.definitions;
    return { ...entry, kind: "command", source: command.source, definitions: [...entry.definitions, ...scripts] };
  };
  return [...entries.map(asCommand), ...now.filter((one) => isComponent(one.kind) && !wasSkill(one))];
}

export async function scanAgainstLockfile(context: Context, input: ScanInput): Promise<Result<Scanned>> {
  const root = folderOf(context, input.targets);
  if (!root.ok) return root;
  const lockfile = readLockfile(root.value);
  if (!lockfile.ok) return lockfile;
  const { entries, redactorVersion, allCapabilities, hasComponents } = lockfile.value;
  const revise = redactorVersion === 1 ? comparingWithValuesIn(entries) : slowDigest;
  // Servers are asked as they were for the lockfile, so that a tool which it lacks is a new one.
  const read = await readFolder(context, root.value, { ...input, asOwnAgent: !allCapabilities }, revise);
  if (!read.ok) return read;
  const { collection, ignored, accepted, digested } = read.value;
  const hasNewerRedactor = REDACTOR_VERSION > redactorVersion;
  const locked = hasNewerRedactor ? entries.map(redactedAgain) : entries;
  const matches = match(hasComponents ? locked : withComponents(locked, digested), digested)
    .filter((one) => wasLookedFor(one, read.value, input))
    .map(withDigestsCompared);
  const compared = await compareOnWorker(context, input, matches, hasNewerRedactor);
  const comparison = {
    against: "lockfile",
    ignored,
    ...((hasNewerRedactor || !hasComponents) && { isOutdated: true }),
  } as const;
  const report = reportOn(compared, {
    machine: context.machine,
    collection,
    failOn: input.failOn,
    comparison,
    accepted,
  });
  return ok({ root: root.value, collection, report });
}

/** A server that was not contacted keeps the tools that were locked for it, as long as it is launched as before. */
function entryFor({ place, was, is }: Match, hasNewerRedactor: boolean): Earlier {
  if (was === undefined || is?.status !== "skipped") return place;
  const launchOf = ({ definitions }: Earlier): Definition[] => definitions.filter(({ kind }) => kind === "launch");
  const isAsBefore = hasNewerRedactor
    ? agreeWhereShown(launchOf(was), launchOf(withoutDigests(is)), true)
    : canonicalJson(launchOf(was)) === canonicalJson(launchOf(is));
  const listed = was.definitions.filter(({ kind }) => kind !== "launch");
  return isAsBefore && listed.length > 0 ? { ...was, definitions: [...launchOf(is), ...listed] } : place;
}

type Locking = Scanned & {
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
  const hasNewerRedactor = existing.ok && REDACTOR_VERSION > existing.value.redactorVersion;
  const earlier: Lockfile["entries"] = existing.ok ? existing.value.entries : [];
  const read = await readFolder(context, root.value, input);
  if (!read.ok) return read;

  const { collection, ignored, accepted } = read.value;
  const compared = await compareOnWorker(context, input, match(collection.observations, collection.observations));
  const comparison = { against: "nothing", ignored } as const;
  const report = reportOn(compared, {
    machine: context.machine,
    collection,
    failOn: input.failOn,
    comparison,
    accepted,
  });
  const scanned = { root: root.value, collection, report };
  if (!compared.ok || (!allowUnread && report.failures.some(({ byChoice }) => !byChoice))) return ok(scanned);

  const locked = match(earlier, read.value.digested)
    .filter((one) => one.is !== undefined || !wasLookedFor(one, read.value, input))
    .map((one) => entryFor(one, hasNewerRedactor))
    .map((entry) => (hasNewerRedactor ? redactedAgain(entry) : entry));
  // An entry from the lockfile has no status.
  const keepsListing = locked.some(({ kind, status }) => hasPart(kind, "tool") && status === undefined);
  const allCapabilities = !keepsListing || (existing.ok && existing.value.allCapabilities);
  const written = writeLockfile(root.value, locked, allCapabilities);
  const unusable = existing.ok || existing.failure.code === "not-found" ? undefined : existing.failure;
  return written.ok ? ok({ ...scanned, locked, unusable }) : written;
}
