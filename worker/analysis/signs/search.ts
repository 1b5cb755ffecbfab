// One pass over a page finds where each sign's pattern could begin, and which of its code is worth parsing.
import { perObject } from "../../../shared/data/memo.ts";
import { type Followed, followCode } from "../code/index.ts";
import { type Snippet, snippetsOf } from "../code/snippets.ts";
import type { Page, Skill } from "../context/skill.ts";
import { searchFor } from "../text/search.ts";
import { countUpTo } from "../text/span.ts";

/** Rules add their patterns as they are defined, which is before any file is read. */
const SOUGHT = new Set<RegExp>();
const WORTH_PARSING = new Set<RegExp>();

export function seek(pattern: RegExp, isOfCode: boolean): void {
  SOUGHT.add(pattern);
  if (isOfCode) WORTH_PARSING.add(pattern);
}

const searchIn = searchFor(SOUGHT);

export const searchOf = perObject(({ passage }: Page) => searchIn(passage.text));

function matchesOn(page: Page): number[] {
  const search = searchOf(page);
  const starts: number[] = [];
  for (const pattern of WORTH_PARSING) {
    for (let span = search(pattern, 0); span !== undefined; span = search(pattern, span.end)) {
      // A script is parsed whole.
      if (page.role === "script") return [span.start];
      starts.push(span.start);
    }
  }
  return starts.sort((a, b) => a - b);
}

/** Parsing costs many times what searching does, and most code holds nothing that a sign is about. */
export const codeOf = perObject(({ pages }: Skill): Followed => {
  const [all, wanted]: [Snippet[], Snippet[]] = [[], []];
  for (const page of pages) {
    const starts = matchesOn(page);
    for (const snippet of starts.length > 0 || page.role === "script" ? snippetsOf(page) : []) {
      all.push(snippet);
      if (countUpTo(starts, snippet.span.end - 1) > countUpTo(starts, snippet.span.start - 1)) wanted.push(snippet);
    }
  }
  return followCode(all, wanted);
});

/** For each page, the starts and ends of the code that was understood, in order. */
const edgesOf = perObject(({ understood }: Followed) => {
  const edges = new Map<Page, number[]>();
  for (const { page, span } of understood) {
    if (!edges.has(page)) edges.set(page, []);
    edges.get(page)?.push(span.start, span.end);
  }
  for (const own of edges.values()) own.sort((a, b) => a - b);
  return edges;
});

export const isParsedAt = (skill: Skill, page: Page, offset: number): boolean =>
  countUpTo(edgesOf(codeOf(skill)).get(page) ?? [], offset) % 2 === 1;
