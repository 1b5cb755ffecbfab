// What a package's advisories come to. Malware is critical, and of flaws only the package's own can fail a scan.
import { firstFix } from "../../shared/advisories/affected.ts";
import type { Running } from "../../shared/packages/running.ts";
import { exactVersion } from "../../shared/packages/versions.ts";
import { isAtLeast, type Severity } from "../../shared/severity.ts";
import { clipped, counted } from "../../shared/text/words.ts";
import type { Advisory } from "../../shared/wire/advisory.ts";
import type { AdvisoryMatch } from "./lookup.ts";
import { type AdvisoryRule, FLAWED, FLAWED_DEPENDENCIES, MALICIOUS, MAY_BE_MALICIOUS } from "./rules.ts";

/** `via` names the packages through which a dependency is needed. */
export type Matched = { running: Running; matches: AdvisoryMatch[]; via?: string | undefined };

/** `rule` carries the severity, confidence and next step of this case. `about` is absent for the summary of dependencies. */
export type AdvisoryVerdict = { rule: AdvisoryRule; label: string; ids: string[]; about?: Running };

const NAMED = 3;
const NO_FIX = "No fixed version is known. Read the advisory, and replace the server or confine it.";

const someOf = (parts: string[]): string =>
  parts.slice(0, NAMED).join("; ") + (parts.length > NAMED ? `; and ${parts.length - NAMED} more` : "");

const shown = ({ name, version }: Running): string => (version === undefined ? name : `${name}@${version}`);

const described = ({ advisory: { id, summary } }: AdvisoryMatch): string =>
  summary === "" ? id : `${id} (${clipped(summary, 120)})`;

/** Of a flaw in a server's own package. */
export const severityOfFlaw = ({ severity = "medium" }: Advisory): Severity =>
  isAtLeast(severity, "high") ? "high" : severity;

function verdictOf(rule: AdvisoryRule, about: Running, matches: AdvisoryMatch[], role = ""): AdvisoryVerdict[] {
  if (matches.length === 0) return [];
  const label = `${role}${shown(about)}: ${someOf(matches.map(described))}`;
  return [{ rule, about, label, ids: matches.map(({ advisory }) => advisory.id) }];
}

function ofMalware({ running, matches }: Matched, role?: string): AdvisoryVerdict[] {
  const malware = matches.filter(({ advisory }) => advisory.isMalware);
  const certain = malware.filter(({ isCertain }) => isCertain);
  return certain.length > 0
    ? verdictOf(MALICIOUS, running, certain, role)
    : verdictOf(MAY_BE_MALICIOUS, running, malware, role);
}

const flawsOf = ({ matches }: Matched): AdvisoryMatch[] => matches.filter(({ advisory }) => !advisory.isMalware);

function ofOwnFlaws(own: Matched): AdvisoryVerdict[] {
  const { running } = own;
  const certain = flawsOf(own).filter(({ isCertain }) => isCertain);
  const flaws = certain.length > 0 ? certain : flawsOf(own);
  const advisories = flaws.map(({ advisory }) => advisory);
  const fix = firstFix(advisories, exactVersion(running.ecosystem, running.version));
  const fixOfSome = flaws.findLast(({ fixedIn }) => fixedIn !== undefined)?.fixedIn;
  const partly =
    fixOfSome && `Upgrade ${running.name} to ${fixOfSome} or later, which fixes some. No fix of the others is known.`;
  const next = fix ? `Upgrade ${running.name} to ${fix} or later.` : (partly ?? NO_FIX);
  if (certain.length === 0) {
    const why = "Its version here is not known, and advisories name some of its versions.";
    const title = "The server's package may have a known flaw";
    return verdictOf({ ...FLAWED, severity: "low", confidence: "low", title, why, next }, running, flaws);
  }
  const severity = advisories.map(severityOfFlaw).reduce((a, b) => (isAtLeast(a, b) ? a : b));
  return verdictOf({ ...FLAWED, severity, next }, running, flaws);
}

function ofDependencies(dependencies: Matched[]): AdvisoryVerdict[] {
  const flawed = dependencies.filter((each) => flawsOf(each).length > 0);
  const flaws = flawed.flatMap(flawsOf);
  if (flaws.length === 0) return [];
  const isSerious = ({ advisory }: AdvisoryMatch): boolean => severityOfFlaw(advisory) === "high";
  const seriousIn = (each: Matched): number => flawsOf(each).filter(isSerious).length;
  const names = flawed
    .toSorted((a, b) => seriousIn(b) - seriousIn(a))
    .map((each) => `${shown(each.running)} (${flawsOf(each)[0]?.advisory.id})`);
  const label = `${counted(flaws.length, "flaw")}, ${flaws.filter(isSerious).length} rated high or critical, in ${someOf(names)}`;
  return [{ rule: FLAWED_DEPENDENCIES, label, ids: flaws.map(({ advisory }) => advisory.id) }];
}

/** `own` are the packages that are run, and `dependencies` those installed for them. */
export const advisoryVerdicts = (own: Matched[], dependencies: Matched[] = []): AdvisoryVerdict[] => [
  ...own.flatMap((each) => ofMalware(each)),
  ...dependencies.flatMap((each) =>
    ofMalware(each, each.via ? `through ${each.via}, its dependency ` : "its dependency "),
  ),
  ...own.flatMap(ofOwnFlaws),
  ...ofDependencies(dependencies),
];
