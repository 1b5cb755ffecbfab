// Which version of each dependency an install would get. The tree is walked level by level, as installers do.
import { type Failure, failure, ok, overLimit, type Result } from "../../../shared/failure.ts";
import { inRange } from "../../../shared/packages/versions.ts";
import { chooseRelease } from "../../registry/choose.ts";
import type { Listing, Release } from "../../registry/registry.ts";
import type { Requirement } from "../../registry/requirements.ts";
import type { Catalogue } from "./catalogue.ts";

/** `by` is the package that first asked for it. It is absent for the target's own. */
type Asked = Requirement & { by?: Chosen | undefined };

/** `followed` are the extras whose requirements have been asked for, with "" for those that it always has. */
export type Chosen = { asked: Asked; release: Release; followed: Set<string> };

/** With `release`, its version is known and its own dependencies are not. An install goes on without one that `isSkipped`. */
export type Unresolved = { asked: Asked; release?: Release; reason: Failure; isSkipped?: boolean | undefined };

export type Tree = { chosen: Chosen[]; unresolved: Unresolved[] };

/** A range that the package `name` must be in, for as long as `source` is installed. */
type Constraint = { name: string; range?: string | undefined; source?: Release | undefined };

/** Of all walks together. */
const MOST_REQUIREMENTS = 100_000;
const MOST_WALKS = 40;

const TOO_MANY = overLimit(`The tree is over the limit of ${MOST_REQUIREMENTS} requirements.`);
const CONFLICT = failure(
  "content-not-analysable",
  "No version was found that suits every package that needs it.",
  "Install it where it can do no harm, and scan it there.",
);

const keyOf = ({ ecosystem, name }: Requirement): string => `${ecosystem}:${name}`;

const fits = ({ version }: Release, { ecosystem, range }: Pick<Requirement, "ecosystem" | "range">): boolean =>
  inRange(ecosystem, version, range) === "yes";

/** npm can install several versions of a package. A Python environment holds one. */
const isExclusive = ({ ecosystem, isApart }: Requirement): boolean => ecosystem === "pypi" && !isApart;

const within = (listing: Listing, ranges: Pick<Constraint, "range">[]): Listing => ({
  ...listing,
  releases: listing.releases.filter((release) =>
    ranges.every(({ range }) => fits(release, { ecosystem: "pypi", range })),
  ),
});

/** One attempt. It ends early, with `lesson`, when an earlier choice turns out to be wrong. */
class Walk {
  readonly chosen: Chosen[] = [];
  readonly unresolved: Unresolved[] = [];
  lesson: { constraint: Constraint; dropped?: Release } | undefined;
  readonly #catalogue: Catalogue;
  readonly #learned: Constraint[];
  readonly #isLast: boolean;
  /** The version that a later requirement is given if it fits: the one at the top of `node_modules`, or in the environment. */
  readonly #first = new Map<string, { chosen: Chosen; askers: Asked[] }>();
  readonly #byRelease = new Map<Release, Chosen>();

  constructor(catalogue: Catalogue, learned: Constraint[], isLast: boolean) {
    this.#catalogue = catalogue;
    this.#learned = learned;
    this.#isLast = isLast;
  }

  /** Takes a version that suits all, if there is one. If not, the package that asks must be an older one. */
  #learnFrom(asked: Asked, listing: Listing, others: Pick<Constraint, "range">[]): void {
    const { name, range, by } = asked;
    const isSolvable = chooseRelease(asked, within(listing, others)).ok;
    if (this.#isLast || (!isSolvable && by === undefined)) this.unresolved.push({ asked, reason: CONFLICT });
    else if (isSolvable) this.lesson = { constraint: { name, range, source: by?.release } };
    else if (by)
      this.lesson = { constraint: { name: by.asked.name, range: `!=${by.release.version}` }, dropped: by.release };
  }

  #choose(asked: Asked, listing: Result<Listing>): Chosen | undefined {
    const first = this.#first.get(keyOf(asked));
    const isShared = first !== undefined && (!isExclusive(asked) || isExclusive(first.chosen.asked));
    if (isShared && fits(first.chosen.release, asked)) {
      if (isExclusive(asked)) first.askers.push(asked);
      return first.chosen;
    }
    const alone = listing.ok ? chooseRelease(asked, listing.value) : listing;
    if (!listing.ok || !alone.ok) {
      const isSkipped = !alone.ok && asked.isOptional && alone.failure.code === "target-not-found";
      if (!alone.ok) this.unresolved.push({ asked, reason: alone.failure, isSkipped });
      return undefined;
    }
    const learned = isExclusive(asked) ? this.#learned.filter(({ name }) => name === asked.name) : [];
    const release = learned.length > 0 ? chooseRelease(asked, within(listing.value, learned)) : ok(alone.value);
    if (!release.ok || (isShared && isExclusive(asked))) {
      this.#learnFrom(asked, listing.value, [...learned, ...(isShared ? first.askers : [])]);
      return undefined;
    }
    const known = isExclusive(asked) ? undefined : this.#byRelease.get(release.value);
    const chosen = known ?? { asked, release: release.value, followed: new Set<string>() };
    if (known === undefined) this.chosen.push(chosen);
    this.#byRelease.set(release.value, chosen);
    if (!isShared) this.#first.set(keyOf(asked), { chosen, askers: [asked] });
    return chosen;
  }

  async #below(by: Chosen, extra: string, isApart: boolean | undefined): Promise<Asked[]> {
    const { asked, release } = by;
    const requirements = await this.#catalogue.requirementsOf(asked, release, extra);
    if (!requirements.ok) this.unresolved.push({ asked, release, reason: requirements.failure });
    return (requirements.ok ? requirements.value : []).map((each) => ({
      ...each,
      by,
      isApart: isApart || each.isApart,
    }));
  }

  /** Resolves one level, and gives the next. */
  async step(level: Asked[]): Promise<Asked[]> {
    const listings = await Promise.all(level.map((asked) => asked.obstacle ?? this.#catalogue.listingOf(asked)));
    const next: Promise<Asked[]>[] = [];
    for (const [at, asked] of level.entries()) {
      const listing = listings[at] as (typeof listings)[number];
      if (typeof listing === "string") {
        const reason = failure("content-not-analysable", `It ${listing}.`, "Check it by itself.");
        this.unresolved.push({ asked, reason });
        continue;
      }
      const chosen = this.#choose(asked, this.#catalogue.overdue() ?? listing);
      if (this.lesson) break;
      for (const extra of ["", ...(asked.extras ?? [])]) {
        // What another environment asked for does not yet bind this one.
        const mark = asked.isApart ? `${extra} apart` : extra;
        if (chosen === undefined || chosen.followed.has(extra) || chosen.followed.has(mark)) continue;
        chosen.followed.add(mark);
        next.push(this.#below(chosen, extra, asked.isApart));
      }
    }
    return (await Promise.all(next)).flat();
  }
}

export async function resolveTree(requirements: Requirement[], catalogue: Catalogue): Promise<Tree> {
  let learned: Constraint[] = [];
  let room = MOST_REQUIREMENTS;
  for (let count = 1; ; count++) {
    const walk = new Walk(catalogue, learned, count === MOST_WALKS);
    let level: Asked[] = requirements;
    while (level.length > 0 && level.length <= room && walk.lesson === undefined) {
      room -= level.length;
      level = await walk.step(level);
    }
    const { chosen, unresolved, lesson } = walk;
    if (lesson === undefined)
      return { chosen, unresolved: [...unresolved, ...level.map((asked) => ({ asked, reason: TOO_MANY }))] };
    learned = [...learned.filter(({ source }) => !source || source !== lesson.dropped), lesson.constraint];
  }
}
