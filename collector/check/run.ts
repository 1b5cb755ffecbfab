// Judges a package before it is installed. None of it is run, and nothing is kept.

import { type Failure, fail, failure, ok, type Result } from "../../shared/failure.ts";
import { isRange } from "../../shared/packages/versions.ts";
import type { LookupResult } from "../../shared/wire/package-check.ts";
import type { PackageCode } from "../../shared/wire/package-code.ts";
import type { Context } from "../context.ts";
import { outsideSkills, packageCodeOf } from "../discovery/package/code.ts";
import { extrasIn } from "../registry/python-requirements.ts";
import { npmRequirements, type Requirement } from "../registry/requirements.ts";
import { buildCheckReport, type CheckReport, type Earlier } from "../report/check/model.ts";
import type { WorkerClient } from "../send/client.ts";
import { whileShowing } from "../terminal/progress.ts";
import { contentsOf } from "./contents.ts";
import { declaredBy, manifestIn } from "./dependencies/declared.ts";
import { dependenciesOf } from "./dependencies/index.ts";
import { type Identity, identityAt, identityOf } from "./identity.ts";
import type { CheckInput } from "./input.ts";
import { installedCode } from "./installed.ts";
import { type Obtained, obtain } from "./obtain.ts";
import { type Published, withPublished } from "./published.ts";
import { parseTarget, type Target } from "./target.ts";
import { analyseCode, lookUp, mustNotBeFetched, withoutHistory } from "./worker.ts";

type Check = { context: Context; input: CheckInput; client: WorkerClient };

/** A target, as far as it could be fetched. */
type Subject = Omit<Published, "identity" | "known"> & { identity?: Identity | undefined; known?: LookupResult };

const codeOf = ({ name, entries, isSource }: Obtained): PackageCode =>
  packageCodeOf(name, outsideSkills(entries), isSource);

async function withSubject<T>(
  { context, input: { skipSslVerify }, client }: Check,
  target: Target,
  use: (subject: Subject) => Promise<Result<T>>,
): Promise<Result<T>> {
  if (target.kind === "registry") return withPublished(context, client, { ...target, skipSslVerify }, use);
  const identity = target.kind === "download" ? identityAt(target.url) : undefined;
  const known = identity && (await lookUp(client, identity, [identity.version ?? ""]));
  if (known?.ok === false) return known;
  if (known?.value.versions.some(mustNotBeFetched)) return use({ identity, known: known.value });
  const obtained = await obtain(context, target, skipSslVerify);
  return obtained.ok ? use({ obtained, identity: identityOf(obtained.value.entries) }) : obtained;
}

/** A bare version is one of the target's, and for a repository a bare name is a branch or a tag. */
function parseAgainst(against: string, target: Target, { machine }: Context): Result<Target> {
  if (target.kind === "registry" && isRange(target.ecosystem, against)) return ok({ ...target, range: against });
  const other = parseTarget(against, machine);
  return !other.ok && target.kind === "git" && /^\w[\w./+-]*$/.test(against) ? ok({ ...target, ref: against }) : other;
}

const NOT_FETCHED = failure(
  "target-unsupported",
  "It is banned or known to be malware, so it was not fetched.",
  "Name another version.",
);

type EarlierCode = Earlier & { code: Result<PackageCode> };

const withCode = (earlier: Earlier, obtained: Result<Obtained> = fail(NOT_FETCHED)): EarlierCode => ({
  ...earlier,
  code: obtained.ok ? ok(codeOf(obtained.value)) : obtained,
});

/** What the user named, or else what this machine has installed, or else the release before. */
async function earlierOf(
  check: Check,
  { identity, previous }: Subject,
  code: PackageCode,
  against?: Target,
): Promise<EarlierCode | undefined> {
  if (against !== undefined) {
    const named = { from: "named", version: check.input.against ?? "" } as const;
    const read = await withSubject(check, against, async ({ obtained }) => ok(withCode(named, obtained)));
    return read.ok ? read.value : { ...named, code: read };
  }
  const shipped = code.files.map(({ path }) => path);
  const installed = identity && (await installedCode(identity, shipped, check.context.machine));
  if (installed !== undefined) return { from: "installed", version: installed.version, code: ok(installed.code) };
  return previous && withCode({ from: "previous", version: previous.version }, await previous.obtain());
}

/** An installer goes by the registry's list, which the publisher writes apart from the package's own. */
function undeclared(listed: Requirement[] | undefined, { entries }: Obtained): Failure[] {
  const own = new Set(npmRequirements(manifestIn(entries)).map(({ name }) => name));
  const others = listed?.map(({ name }) => name).filter((name) => !own.has(name)) ?? [];
  const message = `The registry lists dependencies that the package's own manifest does not: ${others.slice(0, 5).join(", ")}.`;
  return others.length === 0
    ? []
    : [failure("content-not-analysable", message, "Check each of them: an installer fetches them too.")];
}

const UNNAMED: Identity = { ecosystem: "npm", name: "" };

async function judge(check: Check, subject: Subject, against?: Target): Promise<Result<CheckReport>> {
  const { context, input, client } = check;
  const { identity, release, obtained } = subject;
  const given = { machine: context.machine, target: input.target, failOn: input.failOn, identity, release };
  if (!obtained?.ok) {
    const report = buildCheckReport({ ...given, known: subject.known, failures: obtained ? [obtained.failure] : [] });
    return obtained === undefined || report.status === "findings" ? ok(report) : obtained;
  }

  const listed = release?.requirements?.();
  const extras = extrasIn(/^\s*pypi:[^[]*\[([^\]]*)\]/i.exec(input.target)?.[1]);
  const declared = declaredBy(
    obtained.value,
    { ecosystem: release && identity?.ecosystem, extras, listed },
    context.machine,
  );
  // The registry is waited for while the code is analysed.
  const resolving = dependenciesOf(context, client, input, declared);
  const code = codeOf(obtained.value);
  const failures = [...(obtained.value.gaps ?? [])];
  const { code: earlierCode, ...earlier } = (await earlierOf(check, subject, code, against)) ?? {};
  const before = earlierCode?.ok ? await analyseCode(context, client, earlierCode.value) : earlierCode;
  if (before?.ok === false) {
    const { message, ...rest } = before.failure;
    failures.push({ ...rest, message: `It was not compared with the earlier version. ${message}` });
  }
  const analysed = await analyseCode(context, client, code, before?.ok ? before.value.summary : undefined);
  const { needed, gaps } = await whileShowing(context.stderr, "Resolving dependencies…", () => resolving);
  if (!analysed.ok) return analysed;
  const { summary, news } = analysed.value;
  // A bundle need not be a package itself to carry some.
  const asked = identity ?? (needed.length > 0 ? UNNAMED : undefined);
  const known = asked && (await lookUp(client, asked, [asked.version ?? "latest"], needed));
  if (known?.ok === false) return known;
  const contents = await contentsOf(context, client, input, obtained.value);
  if (contents === undefined && code.files.every(({ path }) => /^readme/i.test(path)) && code.unread.length === 0)
    return fail(failure("nothing-to-scan", "No code, skill or component is there.", "Check the path."));
  const { source, integrity, isVerified } = obtained.value;
  return ok(
    buildCheckReport({
      ...given,
      origin: { name: code.name, source, integrity, isVerified, files: code.files.length },
      known: known?.value,
      summary,
      dependencies: needed,
      comparison: news && { ...(earlier as Earlier), news },
      contents: contents?.report,
      bansOnContents: contents?.bans,
      failures: [...failures, ...undeclared(listed, obtained.value), ...gaps],
    }),
  );
}

export async function runCheck(context: Context, input: CheckInput): Promise<Result<CheckReport>> {
  const target = parseTarget(input.target, context.machine);
  if (!target.ok) return target;
  const against = input.against === undefined ? ok(undefined) : parseAgainst(input.against, target.value, context);
  if (!against.ok) return against;
  return withoutHistory(context, input, (client) => {
    const check = { context, input, client };
    return withSubject(check, target.value, (subject) => judge(check, subject, against.value));
  });
}
