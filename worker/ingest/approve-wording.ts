import type { Review } from "../../shared/change.ts";
import { groupBy } from "../../shared/collections.ts";
import type { Decision } from "../../shared/decision.ts";
import type { Deps } from "../deps.ts";
import { isOnlyWording, type NewChange } from "../history/review.ts";
import { decisionsAmong, decisionWrites, loadDecisionsInForce } from "../store/queries/decisions.ts";
import { membersOfManifests } from "../store/queries/manifests.ts";
import { loadPolicy } from "../store/queries/policy.ts";
import { loadReviews } from "../store/queries/review-bodies.ts";
import type { Sql } from "../store/sql.ts";

const BY = "policy";
const REASON = "Only the wording changed, and it brought no finding.";

const isHarmlessRewording = (review: Review): boolean => review.brought.length === 0 && isOnlyWording(review);

/** Taken from the review, so that the policy decides once: what an admin has revoked is not approved again. */
const decisionId = ({ review }: Review): string => review.slice(0, 16);

/** A rewording has a new fingerprint, so it would take a blocked definition or version out from under its block. */
async function clearOfBlocks(deps: Deps, reviews: Review[], now: Date): Promise<Review[]> {
  const inForce = await loadDecisionsInForce(
    deps.store,
    reviews.map(({ subject }) => subject.id),
    now,
  );
  const blocks = inForce.filter(({ action }) => action === "block");
  const anywhere = blocks.filter(({ subject }) => subject === "").map(({ fingerprint }) => fingerprint);
  const members = await membersOfManifests(deps.store, anywhere);
  const subjects = new Set(blocks.map(({ subject }) => subject));
  const definitions = new Set([...anywhere, ...members]);
  return reviews.filter(({ subject, before }) => !subjects.has(subject.id) && !definitions.has(before ?? ""));
}

/**
 * The approvals that the policy gives to a snapshot's changes, for that snapshot's batch. Each is bound to its review,
 * because the same new text is no rewording on a device that comes to it from something else.
 */
export async function wordingApprovals(deps: Deps, changes: NewChange[], now: Date): Promise<Sql[]> {
  const byReview = groupBy(
    changes.filter(({ isRevert }) => !isRevert),
    ({ review }) => review.review,
  );
  const candidates = [...byReview.values()]
    .filter((group) => group.every(({ review }) => isHarmlessRewording(review)))
    .flatMap(([first]) => first?.review ?? []);
  if (candidates.length === 0 || !(await loadPolicy(deps)).approveWordingOnly) return [];

  // A store of an older format may hold, under the same id, a rewording that brought a finding on another device.
  const stored = await loadReviews(
    deps,
    candidates.map(({ review }) => review),
  );
  const decidedIds = new Set(await decisionsAmong(deps.store, candidates.map(decisionId)));
  const approved = (await clearOfBlocks(deps, candidates, now))
    .filter((review) => isHarmlessRewording(stored.get(review.review) ?? review))
    .filter((review) => !decidedIds.has(decisionId(review)));
  // If another device's snapshot gets there first, the decision's unique id fails this batch, and it is tried again.
  const made = approved.map((review) => {
    const { subject, itemKind, item, after } = review;
    const target = { subject: subject.id, fingerprint: after ?? undefined, itemKind, item, review: review.review };
    const decision: Decision = {
      id: decisionId(review),
      action: "approve",
      by: BY,
      at: now.toISOString(),
      reason: REASON,
      targets: [target],
    };
    return { decision, details: { review: review.review, subject: subject.id, item, reason: REASON } };
  });
  return decisionWrites(made, now);
}
