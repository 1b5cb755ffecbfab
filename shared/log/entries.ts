// What one entry of the log says. Stored entries are never rewritten, so this format only grows.
import type { RecordParts } from "../wire/log.ts";

/**
 * What became of one record. A `key` of 0 or less counts back from the table's counter when the batch ended. `parts`
 * are those that were written, or null if the record is gone.
 */
export type Fact = [table: string, key: string | number, parts: RecordParts | null, terms?: Terms];

export type Terms = {
  /** The write had a condition, so the record may also have stayed as it was. */
  ifAny?: true;
  /** The record was made from this other one of its table, and is only as good. */
  from?: string | number;
  /** Nothing was written to it. It is the token by which the entry's action was allowed, as it was stored then. */
  isAuthority?: true;
};

/** Why an entry was made, if not for an ordinary write. */
export type Note =
  /** Records that were there before the log, which it takes as they are. */
  | { is: "found" }
  /** An admin took the records as `verify` found them, or had the log start again. */
  | { is: "accepted" | "restarted"; by: string; reason: string }
  /** This worker took over a log that was sealed with another key, and sealed `unchecked` entries that it did not write. */
  | { is: "new-key"; by: string; was: string; unchecked?: number }
  /** A machine showed a checkpoint, signed by this worker, that this log does not extend. */
  | { is: "contradicted"; by: string; checkpoint: string };

export type EntryBody = { id: string; at: string; note?: Note; facts: Fact[] };

/** Keeps an entry well under D1's 2 MB a row. */
export const FACTS_AN_ENTRY = 4_000;

/** The random id keeps anyone from guessing at an entry from its hash, and shows one that was stored twice. */
export const entryBody = (at: Date, facts: Fact[], note?: Note): string =>
  JSON.stringify({ id: crypto.randomUUID(), at: at.toISOString(), note, facts } satisfies EntryBody);

/** A leaf of the tree: the body, then a line with the counters of `NUMBERED`. */
export const leafOf = (body: string, counters = ""): string => `${body}\n${counters}`;

export const readCounters = (line: string): number[] => line.split(" ").filter(Boolean).map(Number);

export function readLeaf(leaf: string): EntryBody & { counters: number[] } {
  const [body = "", counters = ""] = leaf.split("\n");
  return { ...JSON.parse(body), counters: readCounters(counters) };
}
