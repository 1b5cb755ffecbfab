import { byteLength, canonicalJson, childField, isObject } from "../data/json.ts";
import type { FieldDiff } from "../wire/change.ts";
import { sharedEnds } from "./lines.ts";

const member = (object: Record<string, unknown>, key: string): unknown =>
  Object.hasOwn(object, key) ? object[key] : undefined;

/** Every entry repeats its path, so one long key above many changed leaves would cost their product. */
const LONGEST_PATH = 500;

/** Each entry takes far more memory than the leaf that it is about. */
const MOST_ENTRIES = 2_000;

function* entriesOf(before: unknown, after: unknown, field: string, depth: number): Generator<FieldDiff> {
  if (isObject(before) && isObject(after) && depth > 0 && field.length <= LONGEST_PATH) {
    for (const key of [...new Set([...Object.keys(before), ...Object.keys(after)])].sort()) {
      yield* entriesOf(member(before, key), member(after, key), childField(field, key), depth - 1);
    }
  } else if (before === undefined) {
    if (after !== undefined) yield { field, after };
  } else if (after === undefined) yield { field, before };
  else if (canonicalJson(before) !== canonicalJson(after)) yield { field, before, after };
}

function entriesWithin(before: unknown, after: unknown, depth: number): FieldDiff[] | undefined {
  const entries: FieldDiff[] = [];
  for (const entry of entriesOf(before, after, "", depth)) if (entries.push(entry) > MOST_ENTRIES) return undefined;
  return entries;
}

/**
 * Leaf by leaf. An array, an object that only one side has, or one with a very long path, is one entry. Where too many
 * leaves differ, each outermost field is one, or else the whole is.
 */
export const diffFields = (before: unknown, after: unknown): FieldDiff[] =>
  entriesWithin(before, after, Number.POSITIVE_INFINITY) ??
  entriesWithin(before, after, 1) ?? [{ field: "", before, after }];

const WHOLE_TEXT_LENGTH = 32_000;
const CONTEXT_LENGTH = 1_000;
const DIFF_BYTES = 1_000_000;

function withoutSharedEnds(entry: FieldDiff): FieldDiff {
  const { before, after } = entry;
  if (typeof before !== "string" || typeof after !== "string") return entry;
  if (before.length + after.length <= 2 * WHOLE_TEXT_LENGTH) return entry;
  const [head, tail] = sharedEnds(before, after);
  const start = Math.max(0, head - CONTEXT_LENGTH);
  const cut = Math.max(0, tail - CONTEXT_LENGTH);
  const middle = (text: string): string =>
    `${start > 0 ? "…" : ""}${text.slice(start, text.length - cut)}${cut > 0 ? "…" : ""}`;
  return { field: entry.field, before: middle(before), after: middle(after) };
}

export const notShown = (note: string): FieldDiff => ({ field: "(not shown)", after: note });

/** Fits a diff into one row. Long texts lose the ends that they share, and whatever else is left out is counted. */
export function boundedDiff(diff: FieldDiff[]): FieldDiff[] {
  let room = DIFF_BYTES;
  const kept = diff.map(withoutSharedEnds).filter((entry) => {
    const bytes = byteLength(JSON.stringify(entry));
    if (bytes > room) return false;
    room -= bytes;
    return true;
  });
  if (kept.length === diff.length) return kept;
  const note = `${diff.length - kept.length} changed field(s) are too long to show. Read both versions at /v1/definitions/{fingerprint}.`;
  return [...kept, notShown(note)];
}
