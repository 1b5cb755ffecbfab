import type { ChangeState, Review } from "../../shared/change.ts";
import { fail, failure, ok, type Result } from "../../shared/failure.ts";
import type { FleetReview } from "../../shared/incidents.ts";
import { SEVERITIES, type Severity, severityRank } from "../../shared/severity.ts";
import { isApproved, isBlocked } from "../decisions/in-force.ts";
import type { Deps } from "../deps.ts";
import { IS_UNSETTLED, storedReviews } from "../history/changes.ts";
import { asTheFleetSeesThem } from "../history/fleet-view.ts";
import { type Page, type PageQuery, pageOf } from "../history/page.ts";
import { answerRoom } from "../history/review.ts";
import { allOf, matching, type Sql, sql } from "../store/sql.ts";
import { select } from "../store/store.ts";

const hasChange = (condition: Sql): Sql => sql`EXISTS (SELECT 1 FROM changes c WHERE c.review = r.id AND ${condition})`;

/** Over the alias `r` of `reviews`. It is open for as long as it is open on any device. */
export const reviewState = (now: Date): Sql =>
  sql`CASE WHEN ${hasChange(IS_UNSETTLED)}
      THEN CASE WHEN ${isBlocked(now)} THEN 'blocked' WHEN ${isApproved(now)} THEN 'approved' ELSE 'open' END
    WHEN ${hasChange(sql`c.standing = 'superseded'`)} THEN 'approved' ELSE 'reverted' END`;

/** Over the alias `r` of `reviews`. It reads only what still stands, so its cost does not grow with settled history. */
export const isUnsettledReview = (subject?: string): Sql =>
  sql`r.id IN (SELECT c.review FROM changes c WHERE ${allOf(IS_UNSETTLED, matching("c.subject", subject))})`;

export const REVIEW_CURSOR = /^(\d)_([\d:.TZ-]+)_([0-9a-f]+)$/;

export type ReviewQuery = PageQuery & { state?: ChangeState; severity?: Severity; subject?: string; id?: string };

type ReviewRow = Pick<FleetReview, "state" | "devices" | "firstSeenAt" | "lastSeenAt"> & {
  id: string;
  severity_rank: number;
};

/** One row for each distinct change: riskiest first, and then newest. */
export async function listReviews(deps: Deps, query: ReviewQuery): Promise<Page<FleetReview>> {
  const state = reviewState(deps.now());
  const [, rank, time = "", id = ""] = REVIEW_CURSOR.exec(query.cursor ?? "") ?? [];
  const rows = await select<ReviewRow>(
    deps.store,
    sql`SELECT r.id, r.severity_rank, r.first_seen_at AS "firstSeenAt", ${state} AS state,
        (SELECT COUNT(DISTINCT c.device) FROM changes c WHERE c.review = r.id) AS devices,
        (SELECT MAX(c.seen_at) FROM changes c WHERE c.review = r.id) AS "lastSeenAt"
      FROM reviews r
      WHERE ${allOf(
        rank !== undefined && sql`(r.severity_rank, r.first_seen_at, r.id) < (${Number(rank)}, ${time}, ${id})`,
        // A large snapshot stores its reviews ahead of its changes.
        hasChange(sql`1 = 1`),
        matching("r.id", query.id),
        matching("r.subject", query.subject),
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
    deps.store,
    page.items.map((row) => row.id),
  );
  const fitted = answerRoom();
  const reviews: FleetReview[] = [];
  for (const { id: review, severity_rank, ...counts } of page.items) {
    const stored = await bodies.parsed<Review>(review);
    if (stored) reviews.push(fitted({ ...stored, ...counts, severity: SEVERITIES[severity_rank] ?? stored.severity }));
  }
  return { ...page, items: await asTheFleetSeesThem(deps.store, reviews) };
}

/** For the devices that saw it, see `listChanges` with `review`. */
export async function getReview(deps: Deps, id: string): Promise<Result<FleetReview>> {
  const [review] = (await listReviews(deps, { id, limit: 1 })).items;
  return review
    ? ok(review)
    : fail(failure("not-found", `There is no review ${id}.`, "List them with: defwatch admin reviews"));
}
