import { pairHash } from "../text/hash.ts";
import { codeAt } from "./code-at.ts";
import { folded, WORD_EDGE } from "./openings.ts";

const ROOT = 1;
const ENDS_HERE = 0x10000;

const foldedCodes = new Uint16Array(0x10000);

function fold(code: number): number {
  foldedCodes[code] ||= codeAt(folded(String.fromCharCode(code)), 0);
  return foldedCodes[code] as number;
}

const isWordCode = (code: number): boolean => (code >= 65 && code <= 90) || code === 48 || code === 95;
const pairOf = (first: number, second: number): number => ((first & 127) << 7) | (second & 127);

/** The openings of many patterns, as a tree whose edges are in one hash table. A node is the slot of the edge to it. */
export class OpeningTree {
  readonly #patternCount: number;
  /** Two numbers for each slot: the parent, and the character with `ENDS_HERE`. */
  readonly #edges: Int32Array;
  readonly #patternsEndingAt = new Map<number, number[]>();
  /** Whether an opening that needs no word's edge may start with two characters, which rules out most of a text. */
  readonly #pairs = new Uint8Array(128 * 128);

  constructor(openingsByPattern: string[][]) {
    const characters = openingsByPattern.reduce((sum, openings) => sum + openings.join("").length, ROOT + 3);
    this.#patternCount = openingsByPattern.length;
    this.#edges = new Int32Array(2 * 2 ** Math.ceil(Math.log2(characters)));
    for (const [pattern, openings] of openingsByPattern.entries()) for (const one of openings) this.#add(one, pattern);
  }

  /** The slot of the edge, or the free one where it would go. */
  #slotOf(parent: number, code: number): number {
    const edges = this.#edges;
    const mask = edges.length - 2;
    for (let slot = pairHash(parent, code) & mask; ; slot = (slot + 2) & mask) {
      const found = edges[slot];
      if (slot > ROOT && (found === 0 || (found === parent && ((edges[slot + 1] as number) & 0xffff) === code)))
        return slot;
    }
  }

  #add(opening: string, pattern: number): void {
    const edges = this.#edges;
    const { length } = opening;
    let node = ROOT;
    for (let at = 0; at < length; at += 1) {
      const code = codeAt(opening, at);
      const slot = this.#slotOf(node, code);
      edges[slot] = node;
      edges[slot + 1] = (edges[slot + 1] as number) | code | (at === length - 1 ? ENDS_HERE : 0);
      node = slot;
    }
    const ending = this.#patternsEndingAt.get(node);
    if (ending === undefined) this.#patternsEndingAt.set(node, [pattern]);
    else ending.push(pattern);
    const first = codeAt(opening, 0);
    if (length === 1) this.#pairs.fill(1, pairOf(first, 0), pairOf(first, 127) + 1);
    else if (!opening.startsWith(WORD_EDGE)) this.#pairs[pairOf(first, codeAt(opening, 1))] = 1;
  }

  #follow(from: number, codes: Uint16Array, start: number, starts: number[][], most: number): void {
    const edges = this.#edges;
    for (let at = start, node = from; at < codes.length; at += 1) {
      node = this.#slotOf(node, codes[at] as number);
      if (edges[node] === 0) return;
      if ((edges[node + 1] as number) < ENDS_HERE) continue;
      for (const pattern of this.#patternsEndingAt.get(node) as number[]) {
        const own = starts[pattern] as number[];
        if (own.length === 0 || (own.length <= most && own[own.length - 1] !== start)) own.push(start);
      }
    }
  }

  /** For each pattern, the offsets at which one of its openings stands: up to one more than `most` of them. */
  startsIn(text: string, most: number): number[][] {
    const starts = Array.from({ length: this.#patternCount }, (): number[] => []);
    const { length } = text;
    const codes = new Uint16Array(length + 1);
    for (let at = 0; at < length; at += 1) codes[at] = fold(codeAt(text, at));
    const pairs = this.#pairs;
    const atEdge = this.#slotOf(ROOT, codeAt(WORD_EDGE, 0));
    let wasInWord = false;
    for (let start = 0; start < length; start += 1) {
      const code = codes[start] as number;
      const isInWord = isWordCode(code);
      if (isInWord !== wasInWord) this.#follow(atEdge, codes, start, starts, most);
      if (pairs[pairOf(code, codes[start + 1] as number)] === 1) this.#follow(ROOT, codes, start, starts, most);
      wasInWord = isInWord;
    }
    return starts;
  }
}
