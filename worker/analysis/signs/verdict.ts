// How grave a sign is where it stands. The same command is an order in SKILL.md, and a lesson in a guide to attacks.
import { isAtLeast, type Severity } from "../../../shared/severity.ts";
import { addressesIn, isStranger } from "../context/hosts.ts";
import type { Site } from "../context/site.ts";
import { isSecurityPurpose, isTaught } from "../context/stance.ts";
import { type Hit, toHit } from "../engine/rule.ts";

/** `severity` is what it deserves if the agent is really meant to do it. */
export type Evidence = { label: string; severity: Severity };

const TESTS = /(?:^|\/)(?:(?:tests?|__tests__|evals?|fixtures|examples?|templates?)\/|test_[^/]*$)|[._]test\.\w+$/;

/** Nothing runs a reference, a test or a sample unless it is asked to. */
const isAside = ({ page }: Site): boolean => page.role === "reference" || TESTS.test(page.path);

/** Tools for testing security do what attacks do, but to a target that the user names. */
const isTrade = ({ skill, page }: Site, subject: string): boolean =>
  isSecurityPurpose(skill) && page.passage.encoding === undefined && !addressesIn(skill, subject).some(isStranger);

const AS_A_LESSON = ", apparently as a lesson";

export const isLesson = ({ label }: Hit): boolean => label.endsWith(AS_A_LESSON);

/** `subject` is the text that names who is dealt with: the sentence, or the address of a request. */
export function weighed(site: Site, { label, severity }: Evidence, subject: string): Hit {
  const { page, span, before, after } = site;
  // The evidence is the whole sentence, since the parts of a sign are spread over it.
  const [start, end] = [span.start - before.trimStart().length, span.end + after.trimEnd().length];
  const hit = toHit(page.field, page.passage, { start, end, label, severity });
  if (isTaught(site)) return { ...hit, label: hit.label + AS_A_LESSON, severity: "low", confidence: "low" };
  const isDoubtful = (isAside(site) && severity === "high") || (isAtLeast(severity, "high") && isTrade(site, subject));
  return isDoubtful ? { ...hit, severity: "medium", confidence: "low" } : hit;
}
