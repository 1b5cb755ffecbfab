import { groupBy } from "../../shared/data/collections.ts";
import type { DefinitionKind } from "../../shared/kinds.ts";
import type { Item } from "../../shared/wire/definition.ts";

/** What one installation was last shown by a server, in one view. */
export type LatestListing = {
  device: string;
  /** The fingerprint of its launch settings. */
  launch?: string;
  items: Item[];
  readAt: string;
  /** When any device first reported exactly this listing. */
  listedSince: string;
};

/** A definition that `shown` has, and that `others` devices were not shown. */
export type Outlier<T> = { shown: T; item: Item; others: number };

/** Resource lists and the results of prompts differ honestly from one user to the next. */
const STEADY: DefinitionKind[] = ["tool", "prompt", "resourceTemplate", "instructions"];

const countDevices = (listings: LatestListing[]): number => new Set(listings.map(({ device }) => device)).size;

const slotOf = ({ kind, name }: Item): string => `${kind}:${name}`;

/**
 * Finds the definitions that some were shown while at least twice as many were shown one other thing in their place.
 * During an ordinary release the first to rescan differ from the rest too, but nobody is shown the old one after the
 * new one, so only listings that overlap in time count.
 */
export function outliersAmong<T extends LatestListing>(
  listings: T[],
  firstSeen: (definition: string) => string,
): Outlier<T>[] {
  const steady = listings
    .toSorted((a, b) => Date.parse(b.readAt) - Date.parse(a.readAt))
    .flatMap((shown) => shown.items.filter(({ kind }) => STEADY.includes(kind)).map((item) => ({ shown, item })));
  const byLaunch = groupBy(listings, ({ launch }) => launch);

  const outliers: Outlier<T>[] = [];
  const oddDevices = new Set<string>();
  const devices = countDevices(listings);

  for (const slot of groupBy(steady, ({ item }) => slotOf(item)).values()) {
    const variants = [...groupBy(slot, ({ item }) => item.fingerprint).values()].sort((a, b) => b.length - a.length);
    const commonest = (variants[0] ?? []).map(({ shown }) => shown);
    const inSlot = new Set(slot.map(({ shown }) => shown));
    for (const variant of variants) {
      // The most recently read holder stands for the variant, since it overlaps in time with the most devices.
      const [latest] = variant;
      if (latest === undefined) continue;
      const { shown, item } = latest;
      const holders = new Set(variant.map((each) => each.shown));
      const since = firstSeen(item.fingerprint);
      const witnesses = (candidates: T[]): number =>
        countDevices(candidates.filter((c) => !holders.has(c) && c.readAt > since && c.listedSince <= shown.readAt));
      // Flags choose which tools a server lists, so an extra one counts only against the same launch settings.
      const lacking = (byLaunch.get(shown.launch) ?? []).filter((other) => !inSlot.has(other));
      const others = Math.max(witnesses(commonest), witnesses(lacking));
      if (others < 2 * countDevices([...holders])) continue;
      outliers.push({ shown, item, others });
      // If over a third of the devices differ, the server tailors its list to each account, and none is an outlier.
      if (3 * oddDevices.add(shown.device).size > devices) return [];
    }
  }
  return outliers;
}
