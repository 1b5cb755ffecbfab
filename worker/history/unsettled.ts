import { groupBy } from "../../shared/data/collections.ts";

import type { Change, ChangeState } from "../../shared/wire/change.ts";
import type { Item } from "../../shared/wire/definition.ts";
import type { LastCode } from "./code.ts";
import type { Difference } from "./compare.ts";

export type UnsettledRow = {
  seq: number;
  installation: string;
  review: string;
  standing: Lifecycle;
  sighting: string;
  state: ChangeState;
};

type Entry = ChangeDetails &
  Pick<UnsettledRow, "seq" | "installation" | "review" | "standing"> & { isApproved: boolean };

export const entryOf = ({ seq, installation, review, standing, sighting, state }: UnsettledRow): Entry =>
  Object.assign(JSON.parse(sighting), { seq, installation, review, standing, isApproved: state === "approved" });

const cameAfterCalls = ({ view }: ChangeDetails): boolean => (view.afterCalls ?? 0) > 0;

const slotOf = ({ before, after }: Difference): string => {
  const item = after ?? before;
  return item ? `${item.kind}:${item.name}` : "";
};

const chainOf = (installation: string, track: string, difference: Difference): string =>
  JSON.stringify([installation, track, slotOf(difference)]);

/** A device's standing changes, and what one snapshot does to them. */
export class UnsettledChanges {
  readonly #entries: Map<string, Entry[]>;
  /** The same entries, by the one definition in one view that they are about. */
  readonly #chains: Map<string, Entry[]>;
  /** What came after calls and went with a restart, by the same key. */
  readonly #dormant: Map<string, Entry[]>;
  /** Copies share these, since a device can have many thousands. */
  readonly #all: Entry[];
  readonly #waiting: Map<string, Entry[]>;
  /** The new lifecycle of each change that was closed, by its number. */
  readonly moves = new Map<number, Lifecycle>();
  /** How many of its changes are open or blocked. */
  readonly waiting: number;

  constructor(all: Entry[]) {
    this.#all = all;
    const waiting = all.filter(({ isApproved }) => !isApproved);
    this.waiting = waiting.length;
    this.#waiting = groupBy(waiting, ({ installation }) => installation);

    const entries = all.filter(({ standing }) => standing === "standing");
    this.#dormant = groupBy(
      all.filter((entry) => entry.standing === "undone" && cameAfterCalls(entry)),
      (entry) => chainOf(entry.installation, entry.track, entry),
    );
    this.#entries = groupBy(entries, (entry) => entry.installation);
    this.#chains = groupBy(entries, (entry) => chainOf(entry.installation, entry.track, entry));
  }

  #unmoved(entries: Entry[] = []): Entry[] {
    return entries.filter((entry) => !this.moves.has(entry.seq));
  }

  #standing(installation: string): Entry[] {
    return this.#unmoved(this.#entries.get(installation));
  }

  #close(entry: Entry): void {
    this.moves.set(entry.seq, entry.isApproved ? "superseded" : entry.isSticky ? "undone" : "reverted");
  }

  /**
   * Whether a difference only takes back what came after calls, as each restart of such a server does. The change is
   * then marked as undone, and nothing is added to history.
   */
  lulls(installation: string, track: string, { before, after }: Difference): boolean {
    const entry = this.#unmoved(this.#chains.get(chainOf(installation, track, { before, after }))).at(-1);
    const isInverse =
      entry?.after?.fingerprint === before?.fingerprint && entry?.before?.fingerprint === after?.fingerprint;
    if (entry === undefined || !isInverse || !cameAfterCalls(entry)) return false;
    this.moves.set(entry.seq, "undone");
    return true;
  }

  /** Whether a change is one that `lulls` took back. That one then stands again, in place of a new one. */
  wakes(installation: string, review: string, details: ChangeDetails): boolean {
    const dormant = this.#unmoved(this.#dormant.get(chainOf(installation, details.track, details)));
    const entry = dormant.find((one) => one.review === review);
    if (entry) this.moves.set(entry.seq, "standing");
    return entry !== undefined;
  }

  /** Whether an unapproved change led to what a difference starts from. */
  leadsTo(installation: string, track: string, difference: Difference): boolean {
    const chain = this.#unmoved(this.#chains.get(chainOf(installation, track, difference)));
    return chain.some(({ after, isApproved }) => !isApproved && after?.fingerprint === difference.before?.fingerprint);
  }

  /** Whether any earlier change of the installation is still open or blocked. */
  waitsOn(installation: string): boolean {
    return this.#waiting.get(installation)?.some(({ seq }) => this.moves.get(seq) !== "reverted") ?? false;
  }

  /**
   * Notes a new difference, and says whether it goes back to what an unapproved change replaced. One that `isHarmful`
   * never does, or a rug pull that was closed as withdrawn could return as the undoing of its own withdrawal.
   */
  reverts(installation: string, track: string, difference: Difference, isHarmful: boolean): boolean {
    const chain = this.#unmoved(this.#chains.get(chainOf(installation, track, difference)));
    // Walking back link by link keeps apart the copies of a duplicated name.
    const links: Entry[] = [];
    let reached = difference.before?.fingerprint;
    for (const entry of chain.toReversed()) {
      if (entry.after?.fingerprint !== reached) continue;
      if (entry.isApproved) {
        if (links.length === 0) this.#close(entry);
        return false;
      }
      if (isHarmful) return false;
      links.push(entry);
      reached = entry.before?.fingerprint;
      if (reached === difference.after?.fingerprint) {
        for (const link of links) this.#close(link);
        return true;
      }
    }
    return false;
  }

  /** Whether the installation's own coming or going still waits for approval. */
  hasUnapprovedPresence(installation: string): boolean {
    return this.#standing(installation).some((entry) => slotOf(entry) === "" && !entry.isApproved);
  }

  /** The installation came back or went away. Says whether that undoes an unapproved going or coming. */
  revertsPresence(installation: string): boolean {
    const entries = this.#standing(installation).filter((entry) => slotOf(entry) === "");
    for (const entry of entries) this.#close(entry);
    return entries.some((entry) => !entry.isApproved);
  }

  /** The standing changes to an installation's definitions that nobody has approved, newest first. */
  unapproved(installation: string): ChangeDetails[] {
    return this.#standing(installation)
      .filter((entry) => slotOf(entry) !== "" && !entry.isApproved)
      .reverse();
  }

  /** Closes the changes to the definitions of an installation that is gone. Returns the unapproved ones, newest first. */
  withdraw(installation: string): ChangeDetails[] {
    const unapproved = this.unapproved(installation);
    for (const entry of this.#standing(installation)) if (slotOf(entry) !== "") this.#close(entry);
    return unapproved;
  }

  /** As it was loaded. */
  copy(): UnsettledChanges {
    return new UnsettledChanges(this.#all);
  }
}

/**
 * What later readings did to a change. Decisions are not part of it.
 * - `standing`: nothing has undone it.
 * - `undone`: it was undone, but brought a high finding or came only after calls, so it still needs a review.
 * - `reverted`: it was undone, or it undid another.
 * - `superseded`: it was approved and has been replaced since, so an expiring approval does not reopen it. Or it
 *   never needed an approval.
 */
export type Lifecycle = "standing" | "undone" | "reverted" | "superseded";

/** What one installation adds to a review. */
export type ChangeDetails = Pick<Change, "agent" | "source" | "view" | "update" | "plugin"> & {
  /** The view whose readings can revert it, or `EVERY_VIEW`. */
  track: string;
  /** Both absent when the whole installation came or went. */
  before?: Item;
  after?: Item;
  isSticky: boolean;
  /** Of a change of code: what to compare with if the change is withdrawn. */
  codeBefore?: LastCode;
};
