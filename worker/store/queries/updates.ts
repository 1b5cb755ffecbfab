// The queue: one update for each subject that has open changes on a device in service.

import { groupBy } from "../../../shared/data/collections.ts";
import { LIMITS } from "../../../shared/limits.ts";
import type { Change } from "../../../shared/wire/change.ts";
import type { FleetReview } from "../../../shared/wire/incidents.ts";
import type { ChangeDetails } from "../../history/unsettled.ts";
import type { Page } from "../page.ts";
import { anyOf, sql } from "../sql.ts";
import { type Db, select } from "../store.ts";
import { isInService } from "./devices.ts";
import { listReviews } from "./reviews.ts";
import { IS_UNSETTLED, isUnsettledReview, stateOf } from "./state.ts";

export type Update = {
  subject: string;
  /** Riskiest first. There may be more than fit on a page, which `total` then shows. */
  reviews: [FleetReview, ...FleetReview[]];
  total: number;
  devices: number;
  /** Its first change and its last. */
  ends: Pick<Change, "update" | "view">[];
};

type UpdateQuery = { subject?: string; offset: number; limit: number };

/** Riskiest first, and then newest. The cursor is an offset. */
export async function listUpdates(db: Db, { subject, offset, limit }: UpdateQuery): Promise<Page<Update>> {
  const isOpen = sql`${isUnsettledReview(subject)} AND ${stateOf(db.now())} = 'open'`;
  const found = await select<{ subject: string; total: number }>(
    db.store,
    sql`SELECT r.subject, COUNT(*) AS total FROM reviews r WHERE ${isOpen} GROUP BY r.subject
      ORDER BY MAX(r.severity_rank) DESC, MAX(r.first_seen_at) DESC, r.subject LIMIT ${limit + 1} OFFSET ${offset}`,
  );
  // A page ends where its reviews would be more than one decision can name.
  let room: number = LIMITS.reviewsPerDecision;
  const rows = found.slice(0, limit).filter(({ total }, index) => {
    room -= total;
    return room >= 0 || index === 0;
  });
  const subjects = rows.map((row) => row.subject);
  const [{ items: reviews }, reaches] = await Promise.all([
    listReviews(db, { state: "open", subjects, limit: LIMITS.reviewsPerDecision }),
    select<{ subject: string; devices: number; first: string; last: string }>(
      db.store,
      sql`SELECT subject, devices, (SELECT sighting FROM changes WHERE seq = oldest) AS "first",
          (SELECT sighting FROM changes WHERE seq = newest) AS "last"
        FROM (SELECT c.subject, COUNT(DISTINCT c.device) AS devices, MIN(c.seq) AS oldest, MAX(c.seq) AS newest
          FROM changes c WHERE ${IS_UNSETTLED} AND ${isInService("c.device")} AND c.subject IN ${anyOf(subjects)}
            AND c.review IN (SELECT r.id FROM reviews r WHERE ${isOpen})
          GROUP BY c.subject) reach`,
    ),
  ]);
  const bySubject = groupBy(reviews, (review) => review.subject.id);
  const items = rows.flatMap((row): Update[] => {
    const [first, ...others] = bySubject.get(row.subject) ?? [];
    const reach = reaches.find((one) => one.subject === row.subject);
    if (first === undefined || reach === undefined) return [];
    const ends = [reach.first, reach.last].map((sighting): ChangeDetails => JSON.parse(sighting));
    return [{ ...row, reviews: [first, ...others], devices: reach.devices, ends }];
  });
  return { items, nextCursor: found.length > rows.length ? String(offset + rows.length) : null };
}
