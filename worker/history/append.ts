import { uniqueBy } from "../../shared/collections.ts";
import { severityRank } from "../../shared/severity.ts";
import { worstFirst } from "../findings/finding.ts";
import { type InsertOptions, insertRows } from "../store/insert.ts";
import { appendRows } from "../store/sequence.ts";
import { type Sql, sql } from "../store/sql.ts";
import { type Store, write } from "../store/store.ts";
import type { Step } from "./apply.ts";
import type { Standing } from "./changes.ts";
import type { NewChange } from "./describe.ts";
import { effectOf, effectWrites } from "./effects.ts";
import { outcomeOf } from "./review.ts";

/** A review is as grave as on any device, so that none can lower it by being the first to report. */
const KEEP_GRAVEST: InsertOptions = {
  onConflict: sql`ON CONFLICT (id) DO UPDATE SET severity_rank = excluded.severity_rank
    WHERE excluded.severity_rank > reviews.severity_rank`,
};

/** The writes of the reviews and effects of `changes`, and the id of each one's effect. */
async function reviewWrites(changes: NewChange[], now: string): Promise<[Sql[], Map<NewChange, string | undefined>]> {
  const reviews = uniqueBy(worstFirst(changes.map(({ review }) => review)), ({ review }) => review).sort((a, b) =>
    a.review < b.review ? -1 : 1,
  );
  const reviewRows = await Promise.all(
    reviews.map(async (review) => ({
      id: review.review,
      subject: review.subject.id,
      replaced: review.before,
      outcome: await outcomeOf(review),
      severity_rank: severityRank(review.severity),
      first_seen_at: now,
      body: JSON.stringify(review),
    })),
  );
  const effects = await Promise.all(changes.map(({ review }) => effectOf(review)));
  return [
    [...insertRows("reviews", reviewRows, KEEP_GRAVEST), ...effectWrites(effects)],
    new Map(changes.map((change, index) => [change, effects[index]?.id])),
  ];
}

/**
 * Stores the reviews of `changes` now and lets go of their diffs, for a snapshot whose diffs would not fit in memory.
 * Reviews are named by their content, so this is safe to repeat, and records no change by itself.
 */
export async function storeAhead(store: Store, changes: NewChange[], now: string): Promise<void> {
  const [writes, effects] = await reviewWrites(changes, now);
  await write(store, writes);
  for (const change of changes) {
    change.storedEffect = effects.get(change);
    change.review = { ...change.review, diff: [], cleared: [] };
  }
}

export async function changeWrites(changes: NewChange[], now: string): Promise<Sql[]> {
  const [writes, effects] = await reviewWrites(
    changes.filter(({ storedEffect }) => storedEffect === undefined),
    now,
  );
  const changeRows = changes.map((change) => ({
    review: change.review.review,
    effect: change.storedEffect ?? effects.get(change) ?? null,
    installation: change.installation.id,
    device: change.installation.device,
    name: change.installation.name,
    subject: change.installation.subject,
    standing: (change.isRevert ? "reverted" : "standing") satisfies Standing,
    seen_at: now,
    sighting: JSON.stringify(change.sighting),
  }));
  return [...writes, ...appendRows("changes", changeRows)];
}

export function versionWrites(steps: Step[], now: string): Sql[] {
  const rows = steps.flatMap(({ record: { installation }, view, version }) => {
    const { id, device, name, subject, source } = installation;
    return version
      ? [{ installation: id, device, name, subject, source, ...version, seen_by: JSON.stringify(view), seen_at: now }]
      : [];
  });
  return appendRows("versions", rows);
}
