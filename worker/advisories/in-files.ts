// What advisories say of the packages that a skill's or a component's commands fetch.
import { affects } from "../../shared/advisories/affected.ts";
import { KINDS, type SubjectKind } from "../../shared/kinds.ts";
import { FAR_FUTURE, isLikeServer, type Used } from "../../shared/packages/used.ts";
import { exactVersion } from "../../shared/packages/versions.ts";
import { isAtLeast, severityRank } from "../../shared/severity.ts";
import type { PackageUse } from "../analysis/packages-used.ts";
import type { AdvisoryMatch } from "./lookup.ts";
import { type AdvisoryRule, FLAWED, FLAWED_DEPENDENCIES, MALICIOUS } from "./rules.ts";
import { type AdvisoryVerdict, advisoryVerdicts } from "./verdict.ts";

export type UsingPackages = { kind: SubjectKind; packages: PackageUse[] };

const MOST_VERDICTS = 20;

function reworded(rule: AdvisoryRule, noun: string): AdvisoryRule {
  const next = rule.next.replace(/\b(?:the|this) (?:server|entry)\b(?: or confine it)?/g, "the command");
  if (rule.id === MALICIOUS.id) return { ...rule, next, title: `The ${noun} fetches a package that is known malware` };
  if (rule.id === FLAWED_DEPENDENCIES.id)
    return {
      ...rule,
      title: `Packages that the ${noun} installs have known flaws`,
      why: "Whether a flaw matters depends on how the package is used, so they are only summarised.",
      next: "Name newer versions.",
    };
  const title = rule.title
    .replace("this entry", `the ${noun}`)
    .replace("The server's package", `A package that the ${noun} runs`);
  return { ...rule, next, title };
}

function isDoubtful(used: Used, { rule }: AdvisoryVerdict, matches: AdvisoryMatch[]): boolean {
  if (rule.id === FLAWED.id) return used.use !== "unasked" && exactVersion(used.ecosystem, used.version) === undefined;
  const isStillOut = matches.some(({ advisory }) => advisory.isMalware && affects(advisory, FAR_FUTURE) === "yes");
  return rule.id !== MALICIOUS.id && !isLikeServer(used) && !isStillOut;
}

function verdictsOnUse(used: Used, matches: AdvisoryMatch[]): AdvisoryVerdict[] {
  const own = matches.filter(({ advisory }) => advisory.isMalware || used.use !== "installed");
  return advisoryVerdicts([{ running: used, matches: own }]).map((verdict) => {
    const isLowered = isAtLeast(verdict.rule.severity, "high") && isDoubtful(used, verdict, own);
    return isLowered ? { ...verdict, rule: { ...verdict.rule, severity: "medium" } } : verdict;
  });
}

/** Whether a scan would give it a high or critical finding for these. */
export const isGraveUse = (used: Used, matches: AdvisoryMatch[]): boolean =>
  verdictsOnUse(used, matches).some(({ rule }) => isAtLeast(rule.severity, "high"));

/** The gravest. The flaws of what it only installs are summarised, as those of a server's dependencies are. */
export function verdictsOnFiles(
  kind: SubjectKind,
  matched: { running: PackageUse; matches: AdvisoryMatch[] }[],
): (AdvisoryVerdict & { used: PackageUse })[] {
  const each = matched.flatMap(({ running: used, matches }) =>
    verdictsOnUse(used, matches).map((verdict) => ({ ...verdict, used })),
  );
  const flawed = matched.flatMap(({ running, matches }) => {
    const flaws = matches.filter(({ advisory, isCertain }) => isCertain && !advisory.isMalware);
    return running.use === "installed" && flaws.length > 0 ? [{ running, matches: flaws }] : [];
  });
  const summary = flawed
    .slice(0, 1)
    .flatMap(({ running: used }) => advisoryVerdicts([], flawed).map((verdict) => ({ ...verdict, used })));
  return [...each, ...summary]
    .sort((a, b) => severityRank(b.rule.severity) - severityRank(a.rule.severity))
    .slice(0, MOST_VERDICTS)
    .map((verdict) => ({ ...verdict, rule: reworded(verdict.rule, KINDS[kind].noun) }));
}
