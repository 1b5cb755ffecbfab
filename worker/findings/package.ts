// What is known of a package before it is installed: by its name and version, and by its code. Nothing is stored.
import { fail, failure, messageOf, ok, type Result } from "../../shared/failure.ts";
import type { Started } from "../../shared/packages/bans.ts";
import { canonicalName } from "../../shared/packages/name.ts";
import { redactContent, redactName, redactPath } from "../../shared/redaction/observation.ts";
import type { SkillFile } from "../../shared/wire/definition.ts";
import type {
  BanInForce,
  CodeRequest,
  CodeResult,
  LookupRequest,
  LookupResult,
  PackageVerdict,
} from "../../shared/wire/package-check.ts";
import type { CodeSummary, PackageCode } from "../../shared/wire/package-code.ts";
import { advisoriesFor } from "../advisories/lookup.ts";
import { advisoryVerdicts } from "../advisories/verdict.ts";
import type { RuleMeaning } from "../analysis/engine/rule.ts";
import { imitated, lookAlikePackage } from "../analysis/rules/launch/look-alike-package.ts";
import { whatIsNew } from "../analysis/summary/news.ts";
import type { Deps } from "../deps.ts";
import { indexDecisions } from "../history/decisions.ts";
import { pacer } from "../pace.ts";
import { loadDecisionsInForce } from "../store/queries/decisions.ts";

/** The worker redacts again, since it cannot know what sent this. */
export const redactPackageCode = (code: PackageCode): PackageCode => ({
  ...code,
  name: redactName(code.name),
  files: redactContent(code.files.map((body) => ({ kind: "file", body })))
    .map(({ body }) => body as SkillFile)
    .map(({ path, text = "" }) => ({ path, text })),
  unread: code.unread.map((each) => ({ ...each, file: redactPath(each.file) })),
});

/** Of code that has been redacted. */
export async function summaryOf(code: PackageCode): Promise<Result<CodeSummary>> {
  const { analysePackage } = await import("../analysis/summary/index.ts");
  try {
    return ok(await analysePackage(code, pacer()));
  } catch (error) {
    const message = `The analysis of the package's code failed: ${messageOf(error)}`;
    return fail(failure("analysis-failed", message, "Treat it as unreviewed, and report the fault to defwatch."));
  }
}

export async function summariseCode({ code, earlier }: CodeRequest): Promise<Result<CodeResult>> {
  const summary = await summaryOf(redactPackageCode(code));
  return summary.ok ? ok({ summary: summary.value, news: earlier && whatIsNew(earlier, summary.value) }) : summary;
}

function verdictOf({ id, severity, confidence, title, why, next }: RuleMeaning, label: string): PackageVerdict {
  return { id, severity, confidence, title, why, next, label };
}

export async function banFinder(deps: Deps): Promise<(started: Started) => BanInForce[]> {
  const inForce = indexDecisions(await loadDecisionsInForce(deps.store, [], deps.now()));
  return (started) => inForce.bansOn(started).flatMap(({ ban, ...decision }) => (ban ? { ...decision, ...ban } : []));
}

export async function lookUpPackage(
  deps: Deps,
  { ecosystem, versions, dependencies, ...asked }: LookupRequest,
): Promise<LookupResult> {
  const name = canonicalName(ecosystem, asked.name);
  const own = versions.map((version) => ({ ecosystem, name, version }));
  const declared = dependencies.map((each) => ({
    ecosystem: each.ecosystem,
    name: canonicalName(each.ecosystem, each.name),
    version: each.version ?? each.range,
  }));
  const { matches, data } = await advisoriesFor(deps, [...own, ...declared]);
  const bansOn = await banFinder(deps);
  // An install takes the newest version in a range, so a flaw that only some of them have is likely fixed.
  const ofDependencies = declared.map((running, at) => ({
    running,
    via: dependencies[at]?.via,
    matches: matches[own.length + at]?.filter(({ advisory, isCertain }) => isCertain || advisory.isMalware) ?? [],
  }));
  const original = imitated({ ecosystem, name });
  const ofName = original === undefined ? [] : [verdictOf(lookAlikePackage, `${name} resembles ${original}`)];
  return {
    advisoryData: data,
    versions: own.map((running, at) => {
      const found = matches[at] ?? [];
      const verdicts = advisoryVerdicts([{ running, matches: found }], ofDependencies);
      return {
        verdicts: [...verdicts.map(({ rule, label }) => verdictOf(rule, label)), ...ofName],
        advisories: found.map(({ advisory: { id, summary, isMalware, severity }, isCertain, fixedIn }) => {
          return { id, summary, isMalware, isCertain, severity, fixedIn };
        }),
        bans: bansOn({ packages: [running], dependencies: declared }).filter(({ isCertain }) => isCertain),
      };
    }),
  };
}
