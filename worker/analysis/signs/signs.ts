// Signs that a pattern finds: in prose, in the commands that parsed code runs, and in code that could not be parsed.
import { Site } from "../context/site.ts";
import { type Page, type Skill, skillOf } from "../context/skill.ts";
import { isForbidden } from "../context/stance.ts";
import type { Hit, Rule } from "../engine/rule.ts";
import { type Flow, hitsOfFlows, siteOf } from "./flows.ts";
import { isParsedAt, searchOf, seek } from "./search.ts";
import { type Evidence, isLesson, weighed } from "./verdict.ts";

/** One way in which a technique shows. Only `find` reads whole files, so it should be the rarest part. */
export type Sign = Evidence & {
  find: RegExp;
  /**
   * `prose` is what a model reads: everything but scripts. `main` is SKILL.md. `unparsed` is any text but the code that
   * was understood, and `command` is that and the command lines that such code runs.
   */
  in: "main" | "prose" | "script" | "anywhere" | "unparsed" | "command";
  /** All of these are in the same sentence, or line of code. */
  with?: RegExp[];
  /** All of these are within a few lines. */
  near?: RegExp[];
  /** This is not in the same sentence. */
  unless?: RegExp;
  when?: (site: Site) => boolean;
  /** It describes what the skill does as a whole, so one place is enough to show it. */
  isSummary?: boolean;
};

/** Matches this close together share a sentence, so they share a verdict. */
const STRIDE = 160;
/** A file that shows one sign this often has nothing more to tell by it. */
const MOST_IN_A_FILE = 50;

const isOfCode = (sign: Sign): boolean => sign.in === "command" || sign.in === "unparsed";

/** The script or the code block of the match holds `pattern` somewhere. */
export const codeHolds =
  (pattern: RegExp) =>
  (site: Site): boolean =>
    site.page.role === "script" ? searchOf(site.page)(pattern, 0) !== undefined : pattern.test(site.block);

const holds = (sign: Sign, site: Site): boolean =>
  (sign.with ?? []).every((pattern) => pattern.test(site.sentence)) &&
  !sign.unless?.test(site.sentence) &&
  (sign.near ?? []).every((pattern) => pattern.test(site.nearby)) &&
  (sign.when?.(site) ?? true);

function appliesTo(sign: Sign, { role }: Page): boolean {
  // The commands in a file of data are picked out and parsed. The rest of it is lists, patterns and samples.
  if (isOfCode(sign)) return role !== "data";
  return sign.in === "anywhere" || (sign.in === "prose" ? role !== "script" : role === sign.in);
}

function* sitesOf(sign: Sign, skill: Skill, page: Page): Generator<Site> {
  const search = searchOf(page);
  for (let span = search(sign.find, 0), from = 0; span !== undefined; span = search(sign.find, from)) {
    from = span.end;
    if (isOfCode(sign) && isParsedAt(skill, page, span.start)) continue;
    const site = new Site(skill, page, span);
    from += Math.min(site.after.length, STRIDE);
    if (!holds(sign, site)) continue;
    if (!isForbidden(site)) yield site;
    // What one clause forbids, the next may order.
    else from = Math.min(from, span.end + site.after.search(/[;,—]|$/));
  }
}

function hitsIn(page: Page, sign: Sign, skill: Skill): Hit[] {
  const meant: Hit[] = [];
  let lesson: Hit | undefined;
  for (const site of sitesOf(sign, skill, page)) {
    const hit = weighed(site, sign, site.sentence);
    if (isLesson(hit)) lesson ??= hit;
    else if (meant.push(hit) === (sign.isSummary ? 1 : MOST_IN_A_FILE)) break;
  }
  return lesson === undefined || sign.isSummary ? meant : [...meant, lesson];
}

function hitsOf(sign: Sign, skill: Skill): Hit[] {
  const when = (flow: Flow): boolean => sign.find.test(flow.target.text) && holds(sign, siteOf(flow));
  const hits = sign.in === "command" ? hitsOfFlows({ ...sign, of: "command", when }, skill) : [];
  for (const page of skill.pages) {
    if (sign.isSummary && hits.length > 0) break;
    if (appliesTo(sign, page) && searchOf(page)(sign.find, 0)) hits.push(...hitsIn(page, sign, skill));
  }
  return hits;
}

/** Makes a rule's `find` from the signs of a technique. */
export function bySigns(...signs: Sign[]): Rule["find"] {
  for (const sign of signs) seek(sign.find, isOfCode(sign) && !sign.isSummary);
  return (input) => signs.flatMap((sign) => hitsOf(sign, skillOf(input)));
}
