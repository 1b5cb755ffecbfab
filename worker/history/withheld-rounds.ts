// The worker knows that a withheld value changed, but not to what. Devices that report such a change share a review
// until it is approved. Whichever reports it later may have changed to something else, so it starts another.
import type { Review } from "../../shared/change.ts";
import { remembering } from "../../shared/memo.ts";
import { idOf } from "../fingerprint/identity.ts";
import { sql } from "../store/sql.ts";
import { type Store, select } from "../store/store.ts";
import { isOfWithheldValue, outcomeOf } from "./review.ts";

/** Gives a function that moves the review of a withheld value past those that were ever approved. */
export function inUnapprovedRounds(store: Store): (review: Review) => Promise<Review> {
  const approvedOf = remembering(async (subject: string) => {
    const rows = await select<{ fingerprint: string }>(
      store,
      sql`SELECT DISTINCT t.fingerprint FROM decision_targets t JOIN decisions d ON d.id = t.decision
        WHERE d.action = 'approve' AND t.subject = ${subject} AND t.item_kind IN ('launch', 'file')`,
    );
    return new Set(rows.map(({ fingerprint }) => fingerprint));
  });
  return async (first) => {
    if (!isOfWithheldValue(first)) return first;
    const approved = await approvedOf(first.subject.id);
    let review = first;
    while (approved.has(await outcomeOf(review))) review = { ...review, review: await idOf(review.review) };
    return review;
  };
}
