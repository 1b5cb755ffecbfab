import { fail, failure, ok, type Result } from "../../../shared/failure.ts";
import { SEVERITIES, type Severity, severityRank } from "../../../shared/severity.ts";
import type { ChangeState, Review } from "../../../shared/wire/change.ts";
import type { Detection } from "../../../shared/wire/finding.ts";
import type { FleetReview } from "../../../shared/wire/incidents.ts";
import type { View } from "../../../shared/wire/snapshot.ts";
import { answerRoom } from "../../history/review.ts";
import type { ChangeDetails } from "../../history/unsettled.ts";
import { type Page, type PageQuery, pageOf } from "../page.ts";
import { allOf, anyOf, matching, type Sql, sql } from "../sql.ts";
import { column, type Db, type Store, select } from "../store.ts";
import { isInService } from "./devices.ts";
import { asTheFleetSeesThem } from "./fleet-view.ts";
import { loadEffects, storedReviews } from "./review-bodies.ts";
import { hasChange, isUnsettledReview, reviewState, stateOf } from "./state.ts";

export const REVIEW_CURSOR = /^(\d)_([\d:.TZ-]+)_([0-9a-f]+)$/;

type ReviewQuery = PageQuery & {
  state?: ChangeState;
  severity?: Severity;
  subject?: string;
  subjects?: string[];
  id?: string;
};

type ReviewRow = Pick<FleetReview, "state" | "devices" | "firstSeenAt" | "lastSeenAt"> & {
  id: string;
  severity_rank: number;
};

/** One row for each distinct change: riskiest first, and then newest. */
export async function listReviews(db: Db, query: ReviewQuery): Promise<Page<FleetReview>> {
  const state = reviewState(db.now());
  const [, rank, time = "", id = ""] = REVIEW_CURSOR.exec(query.cursor ?? "") ?? [];
  const rows = await select<ReviewRow>(
    db.store,
    sql`SELECT r.id, r.severity_rank, r.first_seen_at AS "firstSeenAt", ${state} AS state,
        (SELECT COUNT(DISTINCT c.device) FROM changes c WHERE c.review = r.id AND ${isInService("c.device")}) AS devices,
        (SELECT MAX(c.seen_at) FROM changes c WHERE c.review = r.id) AS "lastSeenAt"
      FROM reviews r
      WHERE ${allOf(
        rank !== undefined && sql`(r.severity_rank, r.first_seen_at, r.id) < (${Number(rank)}, ${time}, ${id})`,
        // A large snapshot stores its reviews ahead of its changes.
        hasChange(sql`1 = 1`),
        matching("r.id", query.id),
        matching("r.subject", query.subject),
        query.subjects && sql`r.subject IN ${anyOf(query.subjects)}`,
        matching("r.severity_rank", query.severity && severityRank(query.severity)),
        (query.state === "open" || query.state === "blocked") && isUnsettledReview(query.subject),
        query.state && sql`${state} = ${query.state}`,
      )}
      ORDER BY r.severity_rank DESC, r.first_seen_at DESC, r.id DESC LIMIT ${query.limit + 1}`,
  );
  const page = pageOf(
    rows,
    query,
    (row) => `${row.severity_rank}_${row.firstSeenAt}_${row.id}`,
    (row) => row,
  );
  const bodies = await storedReviews(
    db.store,
    page.items.map((row) => row.id),
  );
  const fitted = answerRoom();
  const reviews: FleetReview[] = [];
  for (const { id: review, severity_rank, ...counts } of page.items) {
    const stored = await bodies.parsed<Review>(review);
    if (stored) reviews.push(fitted({ ...stored, ...counts, severity: SEVERITIES[severity_rank] ?? stored.severity }));
  }
  return { ...page, items: await asTheFleetSeesThem(db.store, reviews) };
}

/** For the devices that saw it, see `listChanges` with `review`. */
export async function getReview(db: Db, id: string): Promise<Result<FleetReview>> {
  const [review] = (await listReviews(db, { id, limit: 1 })).items;
  return review
    ? ok(review)
    : fail(failure("not-found", `There is no review ${id}.`, "List them with: defwatch admin reviews"));
}

/** The open reviews before and after one, in the order of `listReviews`. */
export async function neighboursOf(db: Db, review: FleetReview): Promise<{ previous?: string; next?: string }> {
  const own = sql`(${severityRank(review.severity)}, ${review.firstSeenAt}, ${review.review})`;
  const nearest = (comparison: Sql, order: Sql): Sql =>
    sql`SELECT r.id FROM reviews r WHERE (r.severity_rank, r.first_seen_at, r.id) ${comparison} ${own}
      AND ${isUnsettledReview()} AND ${stateOf(db.now())} = 'open'
      ORDER BY r.severity_rank ${order}, r.first_seen_at ${order}, r.id ${order} LIMIT 1`;
  const rows = (await db.store.batch([nearest(sql`>`, sql`ASC`), nearest(sql`<`, sql`DESC`)])) as { id: string }[][];
  return { previous: rows[0]?.[0]?.id, next: rows[1]?.[0]?.id };
}

const EFFECTS_SHOWN = 20;

/** What a change brought on each device, since that can depend on the device's other servers. */
export async function broughtAnywhere(store: Store, review: string): Promise<Detection[]> {
  const ids = await column(
    store,
    sql`SELECT effect FROM changes WHERE review = ${review} AND effect IS NOT NULL GROUP BY effect
      ORDER BY MIN(seq) LIMIT ${EFFECTS_SHOWN}`,
  );
  return [...(await loadEffects(store, ids)).values()].flatMap(({ brought }) => brought);
}

/** With how it was first seen. */
export type QueueRow = FleetReview & { view?: View };

export async function queueRows(db: Db, query: ReviewQuery): Promise<Page<QueueRow>> {
  const { items, nextCursor } = await listReviews(db, query);
  const firsts = await select<{ review: string; sighting: string }>(
    db.store,
    sql`SELECT review, sighting FROM changes WHERE seq IN (
      SELECT MIN(seq) FROM changes WHERE review IN ${anyOf(items.map(({ review }) => review))} GROUP BY review)`,
  );
  const views = new Map(firsts.map(({ review, sighting }) => [review, (JSON.parse(sighting) as ChangeDetails).view]));
  return { items: items.map((item) => ({ ...item, view: views.get(item.review) })), nextCursor };
}

/** Distinct changes of at least this severity, newest first. */
export async function latestReviews(
  db: Db,
  floor: Severity,
  limit: number,
): Promise<{ review: Review; firstSeenAt: string }[]> {
  const rows = await select<{ body: string; first_seen_at: string }>(
    db.store,
    sql`SELECT body, first_seen_at FROM reviews WHERE severity_rank >= ${severityRank(floor)} ORDER BY first_seen_at DESC LIMIT ${limit}`,
  );
  const stored = rows.map(({ body, first_seen_at }) => ({
    ...(JSON.parse(body) as Review),
    firstSeenAt: first_seen_at,
  }));
  return (await asTheFleetSeesThem(db.store, stored)).map(({ firstSeenAt, ...review }) => ({ review, firstSeenAt }));
}

/** Those of a subject's definitions that a rug pull brought. */
export const rugPullsAmong = (store: Store, subject: string, fingerprints: string[]): Promise<string[]> =>
  column(
    store,
    sql`SELECT outcome FROM reviews WHERE subject = ${subject} AND severity_rank = ${severityRank("critical")} AND outcome IN ${anyOf(fingerprints)}`,
  );
