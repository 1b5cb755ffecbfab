import { lazy, perObject } from "../lazy.ts";
import { pairHash } from "../model/hashing.ts";
import { codeAt } from "./code-at.ts";
import { folded, openingsOf, WORD_EDGE } from "./openings.ts";
import { countUpTo, type Span, spanOf } from "./span.ts";

/** The first match of `pattern` at or after `from`, as the pattern itself would find it. */
export type Search = (pattern: RegExp, from: number) => Span | undefined;

/** Where a pattern could begin more often than once in this many characters, it is quicker to let it read them all. */
const SPARSE = 24;
const ALWAYS_TRIED = 32;

const ROOT = 1;

const globalOf = perObject(({ source, flags }: RegExp) => new RegExp(source, `${flags}g`));
const stickyOf = perObject(({ source, flags }: RegExp) => new RegExp(source, `${flags}y`));

const foldedCodes = new Uint16Array(0x10000);

function fold(code: number): number {
  foldedCodes[code] ||= codeAt(folded(String.fromCharCode(code)), 0);
  return foldedCodes[code] as number;
}

const isWordCode = (code: number): boolean => (code >= 65 && code <= 90) || code === 48 || code === 95;

/** The openings of many patterns, as a tree whose edges are in one hash table. A node is the slot of the edge to it. */
class OpeningTree {
  /** The patterns that have openings, each with its place in what `startsIn` gives. */
  readonly places = new Map<RegExp, number>();
  readonly #parents: Int32Array;
  readonly #codes: Uint16Array;
  readonly #endings: (number[] | undefined)[];

  constructor(patterns: Iterable<RegExp>) {
    const listed = Array.from(patterns, (pattern) => ({ pattern, openings: openingsOf(pattern) }));
    const characters = listed.reduce((sum, { openings = [] }) => sum + openings.join("").length, 2);
    const slots = 2 ** Math.ceil(Math.log2(characters * 1.25));
    [this.#parents, this.#codes, this.#endings] = [new Int32Array(slots), new Uint16Array(slots), new Array(slots)];
    for (const { pattern, openings } of listed) {
      if (openings === undefined) continue;
      for (const opening of openings) this.#add(opening, this.places.size);
      this.places.set(pattern, this.places.size);
    }
  }

  /** The slot of the edge, or the free one where it would go. */
  #slotOf(parent: number, code: number): number {
    const mask = this.#parents.length - 1;
    for (let slot = pairHash(parent, code) & mask; ; slot = (slot + 1) & mask) {
      const found = this.#parents[slot];
      if (slot > ROOT && (found === 0 || (found === parent && this.#codes[slot] === code))) return slot;
    }
  }

  #add(opening: string, place: number): void {
    let node = ROOT;
    for (let at = 0, { length } = opening; at < length; at += 1) {
      const slot = this.#slotOf(node, codeAt(opening, at));
      this.#parents[slot] = node;
      this.#codes[slot] = codeAt(opening, at);
      node = slot;
    }
    this.#endings[node] = [...(this.#endings[node] ?? []), place];
  }

  /** For each pattern, the offsets at which one of its openings stands: up to one more than `most` of them. */
  startsIn(text: string, most: number): (number[] | undefined)[] {
    const starts = new Array<number[] | undefined>(this.places.size);
    const { length } = text;
    const follow = (root: number, start: number): void => {
      for (let at = start, node = root; at < length; at += 1) {
        node = this.#slotOf(node, fold(codeAt(text, at)));
        if (this.#parents[node] === 0) return;
        const places = this.#endings[node];
        if (places === undefined) continue;
        for (const place of places) {
          const own = starts[place];
          if (own === undefined) starts[place] = [start];
          else if (own.length <= most && own[own.length - 1] !== start) own.push(start);
        }
      }
    };
    const atEdge = this.#slotOf(ROOT, codeAt(WORD_EDGE, 0));
    let wasInWord = false;
    for (let start = 0; start < length; start += 1) {
      const code = codeAt(text, start);
      const isInWord = code < 128 && isWordCode(fold(code));
      if (isInWord !== wasInWord) follow(atEdge, start);
      follow(ROOT, start);
      wasInWord = isInWord;
    }
    return starts;
  }
}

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
  const tree = lazy(() => new OpeningTree(patterns));
  return (text) => {
    const most = ALWAYS_TRIED + text.length / SPARSE;
    const starts = tree().startsIn(text, most);
    return (pattern, from) => {
      const place = tree().places.get(pattern);
      const own = place === undefined ? undefined : (starts[place] ?? []);
      if (own === undefined || own.length > most) return matchAt(globalOf(pattern), text, from);
      for (let index = countUpTo(own, from - 1); index < own.length; index += 1) {
        const match = matchAt(stickyOf(pattern), text, own[index] as number);
        if (match !== undefined) return match;
      }
      return undefined;
    };
  };
}
