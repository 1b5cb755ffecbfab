import { uniqueBy } from "../../../shared/data/collections.ts";
import { severityRank } from "../../../shared/severity.ts";
import type { Review } from "../../../shared/wire/change.ts";
import { worstFirst } from "../../history/findings.ts";
import { idOf } from "../../history/fingerprint/identity.ts";
import { type NewChange, outcomeOf } from "../../history/review.ts";
import { type InsertOptions, insertRows, KEEP_EXISTING } from "../insert.ts";
import { anyOf, type Sql, sql } from "../sql.ts";
import { type Db, type Store, select, write } from "../store.ts";
import { StoredTexts } from "../texts.ts";

export async function loadReviews(db: Db, ids: string[]): Promise<Map<string, Review>> {
  if (ids.length === 0) return new Map();
  const rows = await select<{ id: string; body: string }>(
    db.store,
    sql`SELECT id, body FROM reviews WHERE id IN ${anyOf(ids)}`,
  );
  return new Map(rows.map(({ id, body }) => [id, JSON.parse(body)]));
}

export const storedReviews = (store: Store, ids: string[]): Promise<StoredTexts> =>
  StoredTexts.open(store, { table: "reviews", key: "id", column: "body" }, ids);

/**
 * The part of a review that depends on what else a device has: its other servers, or the skill's other files. No
 * device may be shown another's, so each change names its own.
 */
export type Effect = Pick<Review, "severity" | "meanings" | "brought" | "cleared">;

export type EffectRow = { id: string; body: string };

export async function effectOf({ severity, meanings, brought, cleared }: Effect): Promise<EffectRow> {
  const body = JSON.stringify({ severity, meanings, brought, cleared } satisfies Effect);
  return { id: await idOf(body), body };
}

/** Each is stored once. They go in order, because two Postgres transactions could otherwise deadlock. */
export function effectWrites(effects: EffectRow[]): Sql[] {
  const distinct = uniqueBy(effects, ({ id }) => id);
  return insertRows(
    "effects",
    distinct.sort((a, b) => (a.id < b.id ? -1 : 1)),
    KEEP_EXISTING,
  );
}

export async function loadEffects(store: Store, ids: string[]): Promise<Map<string, Effect>> {
  if (ids.length === 0) return new Map();
  const rows = await select<EffectRow>(store, sql`SELECT id, body FROM effects WHERE id IN ${anyOf(ids)}`);
  return new Map(rows.map(({ id, body }) => [id, JSON.parse(body)]));
}

/** A review is as grave as on any device, so that none can lower it by being the first to report. */
const KEEP_GRAVEST: InsertOptions = {
  onConflict: sql`ON CONFLICT (id) DO UPDATE SET severity_rank = excluded.severity_rank
    WHERE excluded.severity_rank > reviews.severity_rank`,
};

/** The writes of the reviews and effects of `changes`, and the id of each one's effect. */
export async function reviewWrites(
  changes: NewChange[],
  now: string,
): Promise<[Sql[], Map<NewChange, string | undefined>]> {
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
