// One version of a skill always fits in a request, but two may not.
import { groupBy } from "../../shared/collections.ts";
import type { ComparedPair, Pair } from "../../shared/comparison.ts";
import { itemName } from "../../shared/definition.ts";
import { byteLength, canonicalJson } from "../../shared/json.ts";
import { LIMITS } from "../../shared/limits.ts";

/** Leaves room for the request around it. */
const PAIR_BYTES = LIMITS.requestBytes - 1024;

export const bytesOf = (pair: Pair): number => byteLength(JSON.stringify(pair));

/** The pair itself if it fits. Otherwise the new version alone, and then a pair for each file that differs. */
export function inPieces(pair: Pair): Pair[] {
  if (!pair.before || !pair.after || bytesOf(pair) <= PAIR_BYTES) return [pair];
  const [was, is] = [groupBy(pair.before, itemName), groupBy(pair.after, itemName)];
  const differing = [...new Set([...is.keys(), ...was.keys()])]
    .map((path) => ({ ...pair, before: was.get(path) ?? [], after: is.get(path) ?? [] }))
    .filter(({ before, after }) => canonicalJson(before) !== canonicalJson(after));
  return [{ ...pair, before: undefined }, ...differing];
}

/** A finding can rest on several files, so a piece cannot show that it is old, and all count as new. */
export const withPiece = (whole: ComparedPair, piece: ComparedPair): ComparedPair => ({
  ...whole,
  brought: whole.findings.map(({ id }) => id),
  changes: [...whole.changes, ...piece.changes],
});
