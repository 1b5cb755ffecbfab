import type { Change, Review } from "../../../shared/change.ts";
import type { Decision } from "../../../shared/decision.ts";
import type { FleetReview } from "../../../shared/incidents.ts";
import { type Severity, severityRank } from "../../../shared/severity.ts";
import type { View } from "../../../shared/snapshot.ts";
import { listDecisions } from "../../decisions/list.ts";
import type { Deps } from "../../deps.ts";
import { listReviews, type ReviewQuery } from "../../fleet/reviews.ts";
import { type ChangeSighting, listChanges } from "../../history/changes.ts";
import { getManifest } from "../../history/content.ts";
import { asTheFleetSeesThem } from "../../history/fleet-view.ts";
import type { Page } from "../../history/page.ts";
import { outcomeOf } from "../../history/review.ts";
import { anyOf, sql } from "../../store/sql.ts";
import { select } from "../../store/store.ts";
import { compareItems, type ItemComparison } from "./comparison.ts";
import { differingItems, type ItemPair } from "./versions.ts";

const SIGHTINGS = 5;
const QUEUE_WINDOW = 50;
const DECISIONS_SEARCHED = 100;

/** With how it was first seen. */
export type QueueRow = FleetReview & { view?: View };

export async function queueRows(deps: Deps, query: ReviewQuery): Promise<Page<QueueRow>> {
  const { items, nextCursor } = await listReviews(deps, query);
  const firsts = await select<{ review: string; sighting: string }>(
    deps.store,
    sql`SELECT review, sighting FROM changes WHERE seq IN (
      SELECT MIN(seq) FROM changes WHERE review IN ${anyOf(items.map(({ review }) => review))} GROUP BY review)`,
  );
  const views = new Map(firsts.map(({ review, sighting }) => [review, (JSON.parse(sighting) as ChangeSighting).view]));
  return { items: items.map((item) => ({ ...item, view: views.get(item.review) })), nextCursor };
}

export type ReviewDetail = {
  comparison: Page<ItemComparison>;
  /** The first few devices to see it. */
  sightings: Change[];
  decisions: Decision[];
  /** Its neighbours in the queue of open changes. */
  previous?: string;
  next?: string;
};

async function pairsOf(deps: Deps, review: FleetReview): Promise<ItemPair[]> {
  const { itemKind: kind, item: name } = review;
  const [before, after] = [review.before ?? undefined, review.after ?? undefined];
  if (kind !== "server" && kind !== "skill")
    return [{ item: { kind, name, fingerprint: after ?? before ?? "" }, before, after }];
  const manifest = await getManifest(deps, after ?? before ?? "");
  const items = manifest.ok ? manifest.value.items : [];
  return after ? differingItems([], items) : differingItems(items, []);
}

/** The diff is made from the stored definitions, because a review's own is shortened to fit a row. */
export async function loadReviewDetail(deps: Deps, review: FleetReview, offset: number): Promise<ReviewDetail> {
  const [comparison, sightings, decided, queue, outcome] = await Promise.all([
    pairsOf(deps, review).then((pairs) => compareItems(deps, pairs, review.brought, offset)),
    listChanges(deps, { review: review.review, limit: SIGHTINGS }),
    listDecisions(deps, { subjects: [review.subject.id, ""], limit: DECISIONS_SEARCHED }),
    listReviews(deps, { state: "open", limit: QUEUE_WINDOW }),
    outcomeOf(review),
  ]);
  const decisions = decided.items
    .map((decision) => ({
      ...decision,
      targets: decision.targets.filter(({ fingerprint = outcome }) => fingerprint === outcome),
    }))
    .filter(({ targets }) => targets.length > 0);
  const ids = queue.items.map((open) => open.review);
  const at = ids.indexOf(review.review);
  return { comparison, sightings, decisions, previous: ids[at - 1], next: at === -1 ? undefined : ids[at + 1] };
}

/** Distinct changes of at least this severity, newest first. */
export async function latestReviews(
  deps: Deps,
  floor: Severity,
  limit: number,
): Promise<{ review: Review; firstSeenAt: string }[]> {
  const rows = await select<{ body: string; first_seen_at: string }>(
    deps.store,
    sql`SELECT body, first_seen_at FROM reviews WHERE severity_rank >= ${severityRank(floor)} ORDER BY first_seen_at DESC LIMIT ${limit}`,
  );
  const stored = rows.map(({ body, first_seen_at }) => ({
    ...(JSON.parse(body) as Review),
    firstSeenAt: first_seen_at,
  }));
  return (await asTheFleetSeesThem(deps.store, stored)).map(({ firstSeenAt, ...review }) => ({ review, firstSeenAt }));
}
