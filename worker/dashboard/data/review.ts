import type { Change } from "../../../shared/change.ts";
import type { Decision } from "../../../shared/decision.ts";
import type { FleetReview } from "../../../shared/incidents.ts";
import { isSubjectKind } from "../../../shared/kinds.ts";
import type { Deps } from "../../deps.ts";
import { outcomeOf } from "../../history/review.ts";
import { getManifest } from "../../review/content.ts";
import type { Page } from "../../store/page.ts";
import { listChanges } from "../../store/queries/changes.ts";
import { listDecisions } from "../../store/queries/decisions.ts";
import { listReviews } from "../../store/queries/reviews.ts";
import { compareItems, type ItemComparison } from "./comparison.ts";
import { differingItems, type ItemPair } from "./versions.ts";

const SIGHTINGS = 5;
const QUEUE_WINDOW = 50;
const DECISIONS_SEARCHED = 100;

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
  if (!isSubjectKind(kind)) return [{ item: { kind, name, fingerprint: after ?? before ?? "" }, before, after }];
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
