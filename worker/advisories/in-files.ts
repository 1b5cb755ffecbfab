// What advisories say of the packages that a skill's or a component's commands fetch.
import { affects } from "../../shared/advisories/affected.ts";
import { KINDS, type SubjectKind } from "../../shared/kinds.ts";
import type { Running } from "../../shared/packages/running.ts";
import { exactVersion } from "../../shared/packages/versions.ts";
import { isAtLeast, severityRank } from "../../shared/severity.ts";
import type { PackageUse } from "../analysis/packages-used.ts";
import type { AdvisoryMatch } from "./lookup.ts";
import { type AdvisoryRule, FLAWED, FLAWED_DEPENDENCIES, MALICIOUS } from "./rules.ts";
import { type AdvisoryVerdict, advisoryVerdicts } from "./verdict.ts";

export type UsingPackages = { kind: SubjectKind; packages: PackageUse[] };

/** Later than any release. A range that holds it has no end, and so holds whichever is the newest. */
const FAR_FUTURE = "999999.0.0";

const MOST_VERDICTS = 20;

/**
 * Text names many packages that once had a hijacked release, long since removed, and `npx` takes the project's own copy
 * if there is one. Only what certainly fetches is held to the standard of a server.
 */
const isLikeServer = ({ use, ecosystem }: PackageUse): boolean =>
  use === "unasked" || (use === "run" && ecosystem !== "npm");

/** As bans see it. */
export const asStarted = (used: PackageUse): Running =>
  isLikeServer(used) || used.ecosystem === "oci" || (used.version ?? "latest") !== "latest"
    ? used
    : { ...used, version: FAR_FUTURE };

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

function isDoubtful(used: PackageUse, { rule }: AdvisoryVerdict, matches: AdvisoryMatch[]): boolean {
  if (rule.id === FLAWED.id) return used.use !== "unasked" && exactVersion(used.ecosystem, used.version) === undefined;
  const isStillOut = matches.some(({ advisory }) => advisory.isMalware && affects(advisory, FAR_FUTURE) === "yes");
  return rule.id !== MALICIOUS.id && !isLikeServer(used) && !isStillOut;
}

/** The gravest. The flaws of what it only installs are summarised, as those of a server's dependencies are. */
export function verdictsOnFiles(
  kind: SubjectKind,
  matched: { running: PackageUse; matches: AdvisoryMatch[] }[],
): (AdvisoryVerdict & { used: PackageUse })[] {
  const each = matched.flatMap(({ running: used, matches }) => {
    const own = matches.filter(({ advisory }) => advisory.isMalware || used.use !== "installed");
    return advisoryVerdicts([{ running: used, matches: own }]).map((verdict) => {
      const isLowered = isAtLeast(verdict.rule.severity, "high") && isDoubtful(used, verdict, own);
      return { ...verdict, used, rule: isLowered ? { ...verdict.rule, severity: "medium" as const } : verdict.rule };
    });
  });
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
