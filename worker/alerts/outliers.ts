import { groupBy } from "../../shared/collections.ts";
import type { Item } from "../../shared/definition.ts";
import type { DefinitionKind } from "../../shared/kinds.ts";

/** What one installation was last shown by a server, in one view. */
export type Showing = {
  device: string;
  /** The fingerprint of its launch settings. */
  launch?: string;
  items: Item[];
  readAt: string;
  /** When any device first reported exactly this listing. */
  listedSince: string;
};

/** A definition that `showing` has, and that `others` devices were not shown. */
export type Outlier<T> = { showing: T; item: Item; others: number };

/** Resource lists and the results of prompts differ honestly from one user to the next. */
const STEADY: DefinitionKind[] = ["tool", "prompt", "resourceTemplate", "instructions"];

const countDevices = (showings: Showing[]): number => new Set(showings.map(({ device }) => device)).size;

const slotOf = ({ kind, name }: Item): string => `${kind}:${name}`;

/**
 * Finds the definitions that some were shown while at least twice as many were shown one other thing in their place.
 * During an ordinary release the first to rescan differ from the rest too, but nobody is shown the old one after the
 * new one, so only readings that overlap in time count.
 */
export function outliersAmong<T extends Showing>(
  showings: T[],
  firstSeen: (definition: string) => string,
): Outlier<T>[] {
  const held = showings
    .toSorted((a, b) => Date.parse(b.readAt) - Date.parse(a.readAt))
    .flatMap((showing) => showing.items.filter(({ kind }) => STEADY.includes(kind)).map((item) => ({ showing, item })));
  const byLaunch = groupBy(showings, ({ launch }) => launch);

  const outliers: Outlier<T>[] = [];
  const oddDevices = new Set<string>();
  const devices = countDevices(showings);

  for (const slot of groupBy(held, ({ item }) => slotOf(item)).values()) {
    const variants = [...groupBy(slot, ({ item }) => item.fingerprint).values()].sort((a, b) => b.length - a.length);
    const commonest = (variants[0] ?? []).map(({ showing }) => showing);
    const inSlot = new Set(slot.map(({ showing }) => showing));
    for (const variant of variants) {
      // The one that was read last overlaps with the most.
      const [latest] = variant;
      if (latest === undefined) continue;
      const { showing, item } = latest;
      const holders = new Set(variant.map((each) => each.showing));
      const since = firstSeen(item.fingerprint);
      const witnesses = (candidates: T[]): number =>
        countDevices(candidates.filter((c) => !holders.has(c) && c.readAt > since && c.listedSince <= showing.readAt));
      // Flags choose which tools a server lists, so an extra one counts only against the same launch settings.
      const lacking = (byLaunch.get(showing.launch) ?? []).filter((other) => !inSlot.has(other));
      const others = Math.max(witnesses(commonest), witnesses(lacking));
      if (others < 2 * countDevices([...holders])) continue;
      outliers.push({ showing, item, others });
      // A server that tailors its list to each account has no "rest" to differ from.
      if (3 * oddDevices.add(showing.device).size > devices) return [];
    }
  }
  return outliers;
}
