import type { Review } from "../../shared/change.ts";
import { groupBy } from "../../shared/collections.ts";
import { auditWrites } from "../access/audit.ts";
import { loadPolicy } from "../access/policy.ts";
import { loadRulings } from "../decisions/in-force.ts";
import type { Deps } from "../deps.ts";
import { loadReviews } from "../history/changes.ts";
import type { NewChange } from "../history/describe.ts";
import { isOnlyWording } from "../history/review.ts";
import { insertRows } from "../store/insert.ts";
import { appendRows } from "../store/sequence.ts";
import { anyOf, type Sql, sql } from "../store/sql.ts";
import { select } from "../store/store.ts";

const BY = "policy";
const REASON = "Only the wording changed, and it brought no finding.";

const isHarmlessRewording = (review: Review): boolean => review.brought.length === 0 && isOnlyWording(review);

/** Taken from the review, so that the policy decides once: what an admin has revoked is not approved again. */
const decisionId = ({ review }: Review): string => review.slice(0, 16);

/** A rewording has a new fingerprint, so it would take a blocked definition or version out from under its block. */
async function clearOfBlocks(deps: Deps, reviews: Review[], now: Date): Promise<Review[]> {
  const rulings = await loadRulings(
    deps.store,
    reviews.map(({ subject }) => subject.id),
    now,
  );
  const blocks = rulings.filter(({ action }) => action === "block");
  const anywhere = blocks.filter(({ subject }) => subject === "").map(({ fingerprint }) => fingerprint);
  const members = await select<{ fingerprint: string }>(
    deps.store,
    sql`SELECT fingerprint FROM manifest_items WHERE manifest IN ${anyOf(anywhere)}`,
  );
  const subjects = new Set(blocks.map(({ subject }) => subject));
  const definitions = new Set([...anywhere, ...members.map(({ fingerprint }) => fingerprint)]);
  return reviews.filter(({ subject, before }) => !subjects.has(subject.id) && !definitions.has(before ?? ""));
}

/**
 * The approvals that the policy gives to a snapshot's changes, for that snapshot's batch. Each is bound to its review,
 * because the same new text is no rewording on a device that comes to it from something else.
 */
export async function wordingApprovals(deps: Deps, changes: NewChange[], now: Date): Promise<Sql[]> {
  const sightings = groupBy(
    changes.filter(({ isRevert }) => !isRevert),
    ({ review }) => review.review,
  );
  const candidates = [...sightings.values()]
    .filter((group) => group.every(({ review }) => isHarmlessRewording(review)))
    .flatMap(([first]) => first?.review ?? []);
  if (candidates.length === 0 || !(await loadPolicy(deps)).approveWordingOnly) return [];

  // A store of an older format may hold, under the same id, a rewording that brought a finding on another device.
  const stored = await loadReviews(
    deps,
    candidates.map(({ review }) => review),
  );
  const decided = await select<{ id: string }>(
    deps.store,
    sql`SELECT id FROM decisions WHERE id IN ${anyOf(candidates.map(decisionId))}`,
  );
  const decidedIds = new Set(decided.map(({ id }) => id));
  const approved = (await clearOfBlocks(deps, candidates, now))
    .filter((review) => isHarmlessRewording(stored.get(review.review) ?? review))
    .filter((review) => !decidedIds.has(decisionId(review)));
  // If another device's snapshot gets there first, the decision's unique id fails this batch, and it is tried again.
  const decision = { action: "approve", decided_by: BY, decided_at: now.toISOString(), reason: REASON };
  return [
    ...appendRows(
      "decisions",
      approved.map((review) => ({ id: decisionId(review), ...decision })),
    ),
    ...insertRows(
      "decision_targets",
      approved.map((review) => ({
        decision: decisionId(review),
        subject: review.subject.id,
        fingerprint: review.after,
        rule: "",
        item_kind: review.itemKind,
        item: review.item,
        review: review.review,
      })),
    ),
    ...auditWrites(
      now,
      approved.map((review) => ({
        by: BY,
        action: "decision.approve",
        target: decisionId(review),
        details: { review: review.review, subject: review.subject.id, item: review.item, reason: REASON },
      })),
    ),
  ];
}
