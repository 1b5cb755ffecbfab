import { groupBy, uniqueBy } from "../../shared/data/collections.ts";
import { matchesPattern } from "../../shared/text/wildcard.ts";
import { obstaclesIn } from "../../shared/update.ts";
import type { Policy } from "../../shared/wire/access.ts";
import type { Review } from "../../shared/wire/change.ts";
import { BY_POLICY, type Decision } from "../../shared/wire/decision.ts";
import type { Deps } from "../deps.ts";
import { idOf } from "../history/fingerprint/identity.ts";
import { isOnlyWording, type NewChange } from "../history/review.ts";
import type { UnsettledChanges } from "../history/unsettled.ts";
import { approvalOf, blockedAmong } from "../review/approvals.ts";
import { decisionWrites, reviewsDecidedBy } from "../store/queries/decisions.ts";
import { loadPolicy } from "../store/queries/policy.ts";
import type { Sql } from "../store/sql.ts";

type Approval = { reason: string; reviews: Review[] };

/** What the policy approves of one subject's new changes. */
function approvalFor(policy: Policy, subject: string, changes: NewChange[], unsettled: UnsettledChanges): Approval {
  const reviews = changes.map(({ review }) => review);
  // What a server turns into after calls is no update, and neither is a further step from something unapproved.
  const isUpdate = changes.every(
    ({ details, installation }) => !details.isSticky && !unsettled.waitsOn(installation.id),
  );
  const isChosen = policy.approveHarmlessUpdates.some((pattern) => matchesPattern(subject, pattern));
  if (isChosen && isUpdate && obstaclesIn(reviews).length === 0) {
    return { reason: "The update brought no finding, no new power and no new destination.", reviews };
  }
  return {
    reason: "Only the wording changed, and it brought no finding.",
    reviews: reviews.filter((one) => policy.approveWordingOnly && one.brought.length === 0 && isOnlyWording(one)),
  };
}

/** The decisions that the policy makes on a snapshot's changes, for that snapshot's batch. */
export async function policyApprovals(deps: Deps, changes: NewChange[], unsettled: UnsettledChanges): Promise<Sql[]> {
  const bySubject = groupBy(
    changes.filter(({ isRevert, isRoutine }) => !isRevert && !isRoutine),
    ({ review }) => review.subject.id,
  );
  if (bySubject.size === 0) return [];
  const policy = await loadPolicy(deps);
  const grave = changes.filter(({ review }) => obstaclesIn([review]).length > 0);
  // A plugin is reviewed as a whole.
  const held = new Set(grave.flatMap(({ details }) => details.plugin ?? []));
  const approvals = [...bySubject]
    .filter(([, own]) => !own.some(({ details }) => held.has(details.plugin ?? "")))
    .map(([subject, own]) => ({ subject, ...approvalFor(policy, subject, own, unsettled) }));
  const candidates = approvals.flatMap(({ reviews }) => reviews);
  if (candidates.length === 0) return [];

  const blocked = await blockedAmong(deps, candidates);
  // The policy decides once, so what an admin has revoked is not approved again.
  const decided = new Set(await reviewsDecidedBy(deps.store, BY_POLICY, [...bySubject.keys()]));
  const now = deps.now();
  const made: { decision: Decision; details: object }[] = [];
  for (const { subject, reason, reviews } of approvals) {
    const fresh = uniqueBy(reviews, ({ review }) => review).filter(({ review }) => !decided.has(review));
    if (fresh.length === 0 || reviews.some((review) => blocked.has(review))) continue;
    // If another device's snapshot gets there first, the same id fails this batch, and it is tried again.
    const id = (await idOf(fresh.map(({ review }) => review).sort())).slice(0, 16);
    const targets = (await Promise.all(fresh.map(approvalOf))).flat();
    const decision: Decision = { id, action: "approve", by: BY_POLICY, at: now.toISOString(), reason, targets };
    made.push({ decision, details: { subject, reason } });
  }
  return decisionWrites(made, now);
}
