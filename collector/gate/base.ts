// `scan --base`: what the working tree adds to, or alters in, the commit where it left a branch.

import { hash } from "node:crypto";
import { lstatSync, mkdtempSync, readlinkSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, relative, resolve } from "node:path";
import { canonicalJson } from "../../shared/data/json.ts";
import { type Failure, fail, failure, ok, type Result } from "../../shared/failure.ts";
import { hasPart, isComponent, KINDS } from "../../shared/kinds.ts";
import { LIMITS } from "../../shared/limits.ts";
import { numberingInMemory, type Reviser } from "../../shared/redaction/revisions.ts";
import type { Review } from "../../shared/wire/change.ts";
import type { Collection, Observation, SourceFailure } from "../../shared/wire/snapshot.ts";
import type { ScanInput, Scanned } from "../collect/scan-input.ts";
import type { Context } from "../context.ts";
import { isWithin, kindAt, readBytes, realPath, repositoryOf } from "../machine/disk.ts";
import { decodeText } from "../machine/text.ts";
import { type Accepted, NOTHING_ACCEPTED } from "./accepted.ts";
import { acceptedAt } from "./base-accepted.ts";
import { ignoredPaths, type Repository, resolveBase } from "./git.ts";
import { type Compared, compareOnWorker, isUnchanged, type Match, match } from "./pairs.ts";
import { reportOn } from "./report.ts";
import { readTree } from "./tree.ts";
import { noRoomForBase, unpack } from "./unpack.ts";

function locateTargets({ machine }: Context, given: string[]): Result<{ root: string; targets: string[] }> {
  const targets: string[] = [];
  for (const target of given.length > 0 ? given : ["."]) {
    const path = realPath(resolve(machine.cwd, target));
    if (path === undefined) return fail(failure("target-not-found", `There is no ${target}.`, "Check the path."));
    targets.push(path);
  }
  const root = repositoryOf(targets[0] ?? "");
  if (root !== undefined && targets.every((target) => isWithin(target, root))) return ok({ root, targets });
  return fail(failure("usage", "--base needs files or folders of one git repository.", "Run it in a checkout."));
}

/** A link's target or a file's text. Undefined for anything else. */
function contentAt(path: string): string | undefined {
  if (kindAt(path) === "absent" || kindAt(path) === "unreadable") return undefined;
  if (lstatSync(path).isSymbolicLink()) return `link ${readlinkSync(path)}`;
  const bytes = readBytes(path, LIMITS.configFileBytes);
  return bytes.ok ? `file ${decodeText(bytes.value) ?? bytes.value.toString("base64")}` : undefined;
}

type Earlier = { observations: Observation[]; newFailures: SourceFailure[] };

type Base = {
  repository: Repository;
  commit?: string;
  failures: SourceFailure[];
  revise: Reviser;
  wanted: Set<string>;
};

/** A component can pull in a file of any name, which would look new if the base were read without it. */
const namesInComponents = ({ observations }: Collection): Set<string> =>
  new Set(
    observations
      .filter(({ kind }) => isComponent(kind))
      .flatMap(({ definitions }) => definitions.flatMap((one) => (one.kind === "file" ? basename(one.body.path) : []))),
  );

/** Reads the same targets in `commit`, and says which of today's `failures` it did not have already. */
async function readCommit(
  context: Context,
  { repository, commit, failures, revise, wanted }: Base,
  options: ScanInput,
): Promise<Result<Earlier>> {
  if (commit === undefined) return ok({ observations: [], newFailures: failures });
  let scratch: string;
  try {
    scratch = realpathSync(mkdtempSync(join(tmpdir(), "defwatch-base-")));
  } catch (error) {
    return fail(noRoomForBase(error));
  }
  try {
    // A plugin at the top of a repository is named after its folder.
    const root = join(scratch, basename(repository.folder));
    const unpacked = unpack(repository, commit, root, wanted);
    if (!unpacked.ok) return unpacked;
    const targets = options.targets.map((target) => join(root, relative(repository.folder, target)));
    const tree = { root, leftOut: [], accepted: NOTHING_ACCEPTED, revise };
    const read = await readTree(context, tree, { ...options, targets });
    if (!read.ok) return read;
    const isOld = ({ source, code }: SourceFailure): boolean => {
      if (!read.value.collection.failures.some((old) => old.source === source && old.code === code)) return false;
      const content = contentAt(join(root, source));
      return content !== undefined && content === contentAt(join(repository.folder, source));
    };
    return ok({ observations: read.value.collection.observations, newFailures: failures.filter((one) => !isOld(one)) });
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** What could not be analysed in a skill is no fault of a change that left that file as it was. */
function withNewFailures({ was, is }: Match): Observation[] {
  if (is === undefined) return [];
  const known = new Set(was?.definitions.map(canonicalJson));
  // A file that was as unread before, but that nothing referred to, had another code.
  const isOld = ({ code, file }: Failure): boolean =>
    was?.failures?.some((old) => old.code === code && old.file === file) === true &&
    is.definitions.some((one) => one.kind === "file" && one.body.path === file && known.has(canonicalJson(one)));
  return [{ ...is, failures: is.failures.filter((reason) => !isOld(reason)) }];
}

/** Beyond a limit, a skill may have changed where nobody looked. */
const isUntouched = (matched: Match): boolean =>
  isUnchanged(matched) && (!hasPart(matched.place.kind, "file") || matched.is?.complete.includes("file") === true);

function onlyWhatIsNew(compared: Compared[]): Compared[] {
  return compared.flatMap((one) => {
    const brought = new Set(one.verdict.brought);
    const findings = one.verdict.findings.filter(({ id }) => brought.has(id));
    const isQuiet = isUntouched(one) && findings.length + one.verdict.failures.length === 0;
    return isQuiet ? [] : [{ ...one, verdict: { ...one.verdict, findings } }];
  });
}

/** A change is accepted by the hash of the config, or of the skill's file, that holds it. */
function withAcceptedChanges(one: Compared, root: string, { files }: Accepted): Compared {
  const { kind, source, path } = one.place;
  const fileOf = (item: string): string => {
    if (path === undefined) return join(root, source);
    if (!isComponent(kind)) return join(root, path, item);
    return item === basename(path) ? join(root, path) : join(root, source, item);
  };
  const isAccepted = ({ item }: Review): boolean => {
    const bytes = readBytes(fileOf(item), LIMITS.configFileBytes);
    return bytes.ok && files.has(hash("sha256", bytes.value));
  };
  const modified = one.verdict.changes.filter(({ kind }) => files.size > 0 && kind === "modified");
  return { ...one, accepted: modified.filter(isAccepted).map(({ review }) => review) };
}

export async function scanAgainstBase(context: Context, input: ScanInput, ref: string): Promise<Result<Scanned>> {
  const { machine } = context;
  const located = locateTargets(context, input.targets);
  if (!located.ok) return located;
  const { root, targets } = located.value;
  const repository = { folder: root, env: machine.env };
  const base = resolveBase(repository, ref);
  if (!base.ok) return base;
  const { tip, commit } = base.value;
  const accepted = acceptedAt(context, repository, tip, ref);
  if (!accepted.ok) return accepted;

  const options = { ...input, targets, connect: false };
  const leftOut = [join(root, ".git"), ...ignoredPaths(repository)];
  const revise = numberingInMemory();
  const now = await readTree(context, { root, leftOut, accepted: accepted.value, revise }, options);
  if (!now.ok) return now;
  const earlier = await readCommit(
    context,
    {
      repository,
      commit,
      failures: now.value.collection.failures,
      revise,
      wanted: namesInComponents(now.value.collection),
    },
    options,
  );
  if (!earlier.ok) return earlier;

  const matches = match(earlier.value.observations, now.value.collection.observations);
  // An untouched server still counts, because a new one can clash with it.
  const sent = matches.filter((one) => KINDS[one.place.kind].hasNeighbours || !isUntouched(one));
  const answer = await compareOnWorker(context, input, sent);
  const compared = answer.ok
    ? ok(onlyWhatIsNew(answer.value).map((one) => withAcceptedChanges(one, root, accepted.value)))
    : answer;
  const shown: Match[] = compared.ok ? compared.value : matches.filter((one) => !isUntouched(one));
  const collection: Collection = {
    sources: [],
    failures: earlier.value.newFailures,
    observations: shown.flatMap(withNewFailures),
  };
  const unchanged = matches.length - shown.length;
  const comparison = { against: "base", ref, commit: commit ?? null, unchanged, ignored: now.value.ignored } as const;
  const report = reportOn(compared, {
    machine,
    collection,
    failOn: input.failOn,
    comparison,
    accepted: accepted.value,
  });
  return ok({ root, collection, report });
}
