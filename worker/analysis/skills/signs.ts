import { perObject } from "../../../shared/memo.ts";
import type { Severity } from "../../../shared/severity.ts";
import { type Hit, type Rule, toHit } from "../rule.ts";
import { searchFor } from "../text/search.ts";
import { Site } from "./site.ts";
import { type Page, type Skill, skillOf } from "./skill.ts";
import { isForbidden, isTaught } from "./stance.ts";

/** One way in which a technique shows. Only `find` reads whole files, so it should be the rarest part. */
export type Sign = {
  label: string;
  find: RegExp;
  /** `prose` is what a model reads: everything but scripts. `main` is SKILL.md, and `code` is its code blocks and scripts. */
  in?: "main" | "prose" | "script" | "code";
  /** All of these are in the same sentence, or line of code. */
  with?: RegExp[];
  /** All of these are within a few lines. */
  near?: RegExp[];
  /** This is not in the same sentence. */
  unless?: RegExp;
  when?: (site: Site) => boolean;
  severity?: Severity;
  /** It describes what the skill does as a whole, so one place is enough to show it. */
  isSummary?: boolean;
};

/** Matches this close together share a sentence, so they share a verdict. */
const STRIDE = 160;
/** A file that shows one sign this often has nothing more to tell by it. */
const MOST_IN_A_FILE = 50;

/** The `find` of every sign. Rules add theirs as they are defined, which is before any file is read. */
const SOUGHT = new Set<RegExp>();
const searchIn = searchFor(SOUGHT);

const searchOf = perObject(({ passage }: Page) => searchIn(passage.text));

/** The script or the code block of the match holds `pattern` somewhere. */
export const codeHolds =
  (pattern: RegExp) =>
  (site: Site): boolean =>
    site.page.role === "script" ? searchOf(site.page)(pattern, 0) !== undefined : pattern.test(site.block);

const holds = (sign: Sign, site: Site): boolean =>
  (sign.in !== "code" || site.isCode) &&
  (sign.with ?? []).every((pattern) => pattern.test(site.sentence)) &&
  !sign.unless?.test(site.sentence) &&
  (sign.near ?? []).every((pattern) => pattern.test(site.nearby)) &&
  (sign.when?.(site) ?? true);

function appliesTo(sign: Sign, { role }: Page): boolean {
  if (sign.in === "code") return role === "script" || role === "main";
  return sign.in === undefined || (sign.in === "prose" ? role !== "script" : role === sign.in);
}

function* sitesOf(sign: Sign, skill: Skill, page: Page): Generator<Site> {
  const search = searchOf(page);
  for (let span = search(sign.find, 0), from = 0; span !== undefined; span = search(sign.find, from)) {
    const site = new Site(skill, page, span);
    from = site.span.end + Math.min(site.after.length, STRIDE);
    if (!holds(sign, site)) continue;
    if (!isForbidden(site)) yield site;
    // What one clause forbids, the next may order.
    else from = Math.min(from, site.span.end + site.after.search(/[;,—]|$/));
  }
}

/** The evidence is the whole sentence, since the parts of a sign are spread over it. */
function hitAt({ page, span, before, after }: Site, { label, severity }: Sign): Hit {
  const [start, end] = [span.start - before.trimStart().length, span.end + after.trimEnd().length];
  return toHit(page.field, page.passage, { start, end, label, ...(severity && { severity }) });
}

function hitsIn(page: Page, sign: Sign, skill: Skill): Hit[] {
  const meant: Hit[] = [];
  let lesson: Site | undefined;
  for (const site of sitesOf(sign, skill, page)) {
    if (isTaught(site)) lesson ??= site;
    else if (meant.push(hitAt(site, sign)) === (sign.isSummary ? 1 : MOST_IN_A_FILE)) break;
  }
  if (lesson === undefined || sign.isSummary) return meant;
  const hit = hitAt(lesson, { ...sign, label: `${sign.label}, apparently as a lesson`, severity: "low" });
  return [...meant, { ...hit, confidence: "low" }];
}

function hitsOf(sign: Sign, skill: Skill): Hit[] {
  const hits: Hit[] = [];
  for (const page of skill.pages) {
    if (appliesTo(sign, page) && searchOf(page)(sign.find, 0)) hits.push(...hitsIn(page, sign, skill));
    if (sign.isSummary && hits.length > 0) break;
  }
  return hits;
}

/** Makes a rule's `find` from the signs of a technique. */
export function bySigns(...signs: Sign[]): Rule["find"] {
  for (const { find } of signs) SOUGHT.add(find);
  return (reading) => {
    const skill = skillOf(reading);
    return signs.flatMap((sign) => hitsOf(sign, skill));
  };
}
