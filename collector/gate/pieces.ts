// Cuts a comparison into requests. One version of a server or skill always fits in one, but two may not.
import { groupBy, inBatches } from "../../shared/data/collections.ts";
import { byteLength, canonicalJson } from "../../shared/data/json.ts";
import { LIMITS } from "../../shared/limits.ts";
import type { ComparedPair, Pair } from "../../shared/wire/comparison.ts";
import { type Definition, itemName } from "../../shared/wire/definition.ts";

/** Leaves room for the request around it. */
const PAIR_BYTES = LIMITS.requestBytes - 1024;

const bytesOf = (pair: Pair): number => byteLength(JSON.stringify(pair));

/** The pair itself if it fits. Otherwise the new version alone, and then a pair for each name that differs. */
export function inPieces(pair: Pair, room = PAIR_BYTES): Pair[] {
  if (!pair.before || !pair.after || bytesOf(pair) <= room) return [pair];
  const [was, is] = [groupBy(pair.before, itemName), groupBy(pair.after, itemName)];
  const differing = [...new Set([...is.keys(), ...was.keys()])]
    .map((path) => ({ ...pair, before: was.get(path) ?? [], after: is.get(path) ?? [] }))
    .filter(({ before, after }) => canonicalJson(before) !== canonicalJson(after));
  return [{ ...pair, before: undefined }, ...differing];
}

/** The `outlined` pairs are there only for the others to be checked against, and their verdicts do not count. */
export type PairRequest = { pairs: Pair[]; outlined?: Set<string> };

export const inParts = (pairs: Pair[]): PairRequest[] =>
  inBatches(pairs, bytesOf, LIMITS.uploadPartBytes).map((part) => ({ pairs: part }));

const outlineOf = (definitions: Definition[]): Definition[] =>
  definitions.flatMap((definition): Definition[] => {
    if (definition.kind === "tool") return [{ kind: "tool", body: { name: itemName(definition) } }];
    return definition.kind === "launch" ? [definition] : [];
  });

/**
 * Servers are checked against each other, so they travel together if they fit. Otherwise each part takes along the
 * launch settings and the tools' names of all the rest.
 */
export function serverRequests(servers: Pair[]): PairRequest[] {
  const total = (pairs: Pair[]): number => pairs.reduce((bytes, pair) => bytes + bytesOf(pair) + 1, 0);
  if (total(servers) <= PAIR_BYTES) return servers.length === 0 ? [] : [{ pairs: servers }];
  const outlines = servers.map((pair) => ({
    ...pair,
    before: pair.before && outlineOf(pair.before),
    after: pair.after && outlineOf(pair.after),
  }));
  const room = PAIR_BYTES - total(outlines);
  const pieces = servers.map((pair) => inPieces(pair, room));
  const wholes = pieces.flatMap((ofOne) => ofOne.slice(0, 1));
  const requests = inBatches(wholes, bytesOf, room / 2).map((part) => {
    const inFull = new Map(part.map((pair) => [pair.id, pair]));
    const outlined = new Set(outlines.flatMap(({ id }) => (inFull.has(id) ? [] : [id])));
    return { pairs: outlines.map((outline) => inFull.get(outline.id) ?? outline), outlined };
  });
  const differences = pieces.flatMap((ofOne) => ofOne.slice(1)).map((piece) => ({ ...piece, agents: [] }));
  return [...requests, ...inParts(differences)];
}

/** A finding can rest on several files, so a piece cannot show that it is old, and all count as new. */
export const withPiece = (whole: ComparedPair, piece: ComparedPair): ComparedPair => ({
  ...whole,
  brought: whole.findings.map(({ id }) => id),
  changes: [...whole.changes, ...piece.changes],
});
