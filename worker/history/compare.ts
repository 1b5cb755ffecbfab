import { groupBy } from "../../shared/data/collections.ts";
import type { DefinitionKind } from "../../shared/kinds.ts";
import type { Item } from "../../shared/wire/definition.ts";

/** One definition that is not what it was. At least one side is present. */
export type Difference = { before?: Item; after?: Item };

export type Comparison = {
  /** What this view showed last time. */
  held: Item[];
  /** What was last accepted in the other views, most recent first. */
  elsewhere: Item[][];
  read: Item[];
  complete: DefinitionKind[];
  /** Whether an unknown item of this kind is an arrival. If not, it belongs to the baseline. */
  hasBaseline: (kind: DefinitionKind) => boolean;
};

const byName = (items: Item[]): Map<string, Item[]> => groupBy(items, (item) => `${item.kind}:${item.name}`);

/** In the same order, too. */
export const areSameItems = (a: Item[], b: Item[]): boolean =>
  a === b || (a.length === b.length && a.every((item, index) => item.fingerprint === b[index]?.fingerprint));

/** Counts copies, because a server may list one name, or one whole tool, twice. */
function without(items: Item[], others: Item[]): Item[] {
  const copies = groupBy(others, (item) => item.fingerprint);
  return items.filter((item) => copies.get(item.fingerprint)?.pop() === undefined);
}

/** Returns what changed, and what the view holds now: what was read, and whatever an incomplete reading missed. */
export function compareItems(comparison: Comparison): { differences: Difference[]; items: Item[] } {
  const { complete, hasBaseline } = comparison;
  if (areSameItems(comparison.read, comparison.held)) return { differences: [], items: comparison.read };
  const isFirst = comparison.held.length + comparison.elsewhere.length === 0;
  if (isFirst) {
    const arrivals = comparison.read.filter(({ kind }) => hasBaseline(kind));
    return { differences: arrivals.map((after) => ({ after })), items: comparison.read };
  }
  const [held, read] = [byName(comparison.held), byName(comparison.read)];
  const elsewhere = comparison.elsewhere.map(byName);
  const differences: Difference[] = [];
  const items = [...comparison.read];

  for (const name of new Set([...read.keys(), ...held.keys()])) {
    const [was, now] = [held.get(name), read.get(name) ?? []];
    if (was === undefined) {
      const known = elsewhere.flatMap((view) => view.get(name) ?? []);
      for (const after of without(now, known)) {
        const [before] = known;
        if (before) differences.push(before.fingerprint === after.fingerprint ? { after } : { before, after });
        else if (hasBaseline(after.kind)) differences.push({ after });
      }
      continue;
    }
    const [gone, come] = [without(was, now), without(now, was)];
    for (const [index, after] of come.entries()) differences.push({ before: gone[index], after });
    for (const before of gone.slice(come.length)) {
      if (complete.includes(before.kind)) differences.push({ before });
      else items.push(before);
    }
  }
  return { differences, items };
}

/** The items as they were before a difference. */
export function undo(items: Item[], { before, after }: Difference): Item[] {
  const index = items.findIndex((item) => item.fingerprint === after?.fingerprint);
  // A later change that was approved has replaced it, and stands.
  if (after && index === -1) return items;
  return [...items.filter((_, at) => at !== index), ...(before ? [before] : [])];
}
