import { lazy, perObject } from "../../../shared/data/memo.ts";
import { OpeningTree } from "./opening-tree.ts";
import { openingsOf } from "./openings.ts";
import { countUpTo, type Span, spanOf } from "./span.ts";

/** The first match of `pattern` at or after `from`, as the pattern itself would find it. */
export type Search = (pattern: RegExp, from: number) => Span | undefined;

/** Where a pattern could begin more often than once in this many characters, it is quicker to let it read them all. */
const SPARSE = 24;
const ALWAYS_TRIED = 32;

const globalOf = perObject(({ source, flags }: RegExp) => new RegExp(source, `${flags}g`));
const stickyOf = perObject(({ source, flags }: RegExp) => new RegExp(source, `${flags}y`));

function matchAt(pattern: RegExp, text: string, from: number): Span | undefined {
  pattern.lastIndex = from;
  const match = pattern.exec(text);
  return match === null ? undefined : spanOf(match);
}

/**
 * Makes a search for any of many patterns that reads a text once, and then tries each only where it could begin.
 * Most are never tried, and so never compiled. `patterns` is read on first use; any other is simply run.
 */
export function searchFor(patterns: Iterable<RegExp>): (text: string) => Search {
  const indexed = lazy(() => {
    const places = new Map<RegExp, number>();
    const listed: string[][] = [];
    for (const pattern of patterns) {
      const openings = openingsOf(pattern);
      if (openings !== undefined) places.set(pattern, listed.push(openings) - 1);
    }
    return { places, tree: new OpeningTree(listed) };
  });
  return (text) => {
    const { places, tree } = indexed();
    const most = ALWAYS_TRIED + text.length / SPARSE;
    const starts = tree.startsIn(text, most);
    const search: Search = (pattern, from) => {
      const place = places.get(pattern);
      const own = place === undefined ? undefined : starts[place];
      if (own === undefined || own.length > most) return matchAt(globalOf(pattern), text, from);
      for (let index = countUpTo(own, from - 1); index < own.length; index += 1) {
        const match = matchAt(stickyOf(pattern), text, own[index] as number);
        if (match !== undefined) return match;
      }
      return undefined;
    };
    // A pattern's first match is asked for again and again.
    const firsts = new Map<RegExp, Span | undefined>();
    return (pattern, from) => {
      if (from > 0) return search(pattern, from);
      if (!firsts.has(pattern)) firsts.set(pattern, search(pattern, 0));
      return firsts.get(pattern);
    };
  };
}
