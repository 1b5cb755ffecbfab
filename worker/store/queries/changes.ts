import { groupBy, uniqueBy } from "../../../shared/data/collections.ts";
import type { Change, ChangeState, Review } from "../../../shared/wire/change.ts";
import { answerRoom, type NewChange } from "../../history/review.ts";
import type { ChangeDetails, Lifecycle } from "../../history/unsettled.ts";
import { pacer } from "../../pace.ts";
import { updating } from "../logging.ts";
import { appendRows } from "../sequence.ts";
import { allOf, anyNumberOf, anyOf, matching, type Sql, sql } from "../sql.ts";
import { type Db, select } from "../store.ts";
import { StoredTexts } from "../texts.ts";
import { together } from "../together.ts";
import { isInService } from "./devices.ts";
import { type Effect, reviewWrites, storedReviews } from "./review-bodies.ts";
import { changeState, IS_UNSETTLED, replacedApprovalTime, stateOf } from "./state.ts";

export const unsettledChanges = (device: string, now: Date): Sql =>
  sql`SELECT c.seq, c.installation, c.review, c.standing, c.sighting, ${stateOf(now)} AS state
    FROM changes c JOIN reviews r ON r.id = c.review WHERE c.device = ${device} AND ${IS_UNSETTLED} ORDER BY c.seq`;

type ChangeQuery = {
  after?: number;
  before?: number;
  newestFirst?: boolean;
  limit?: number;
  device?: string;
  name?: string;
  subject?: string;
  review?: string;
  reviews?: string[];
  installations?: string[];
  /** Each view that sees a change has a row of its own, which only a decision needs to know of. */
  inEveryView?: boolean;
  states?: ChangeState[];
  isUnsettled?: boolean;
};

type ChangeRow = {
  seq: number;
  review: string;
  effect: string | null;
  installation: string;
  device: string;
  hostname: string;
  name: string;
  seen_at: string;
  sighting: string;
  standing: Lifecycle;
  state: ChangeState;
  approved_at: string | null;
};

function conditionOf(query: ChangeQuery, now: Date): Sql {
  const { after, before, states, installations } = query;
  return allOf(
    after !== undefined && sql`c.seq > ${after}`,
    before !== undefined && sql`c.seq < ${before}`,
    matching("c.device", query.device),
    matching("c.name", query.name),
    matching("c.subject", query.subject),
    matching("c.review", query.review),
    query.reviews && sql`c.review IN ${anyOf(query.reviews)}`,
    states?.includes("open") && query.device === undefined && isInService("c.device"),
    installations && sql`c.installation IN ${anyOf(installations)}`,
    (query.isUnsettled || states?.every((state) => state === "open" || state === "blocked")) && IS_UNSETTLED,
    states && sql`${changeState(now)} IN ${anyOf(states)}`,
  );
}

function changeOf(row: ChangeRow, review: Review): Change {
  const { agent, source, view, update, plugin }: ChangeDetails = JSON.parse(row.sighting);
  const isWhole = review.itemKind === review.subject.kind;
  return {
    id: String(row.seq),
    ...review,
    subject: { ...review.subject, name: row.name },
    item: isWhole ? row.name : review.item,
    state: row.state,
    ...(row.standing === "undone" && { undone: true }),
    installation: row.installation,
    device: { id: row.device, hostname: row.hostname },
    agent,
    source,
    view,
    update,
    plugin,
    seenAt: row.seen_at,
    beforeApprovedAt: row.approved_at ?? undefined,
  };
}

export async function listChanges(db: Db, query: ChangeQuery): Promise<Change[]> {
  const now = db.now();
  const found = await select<ChangeRow>(
    db.store,
    sql`SELECT c.seq, c.review, c.effect, c.installation, c.device, c.name, c.seen_at, c.sighting, c.standing,
        (SELECT hostname FROM devices WHERE devices.id = c.device) AS hostname,
        ${changeState(now)} AS state, ${replacedApprovalTime} AS approved_at
      FROM changes c JOIN reviews r ON r.id = c.review
      WHERE ${conditionOf(query, now)}
      ORDER BY c.seq ${query.newestFirst ? sql`DESC` : sql`ASC`}
      ${query.limit === undefined ? sql`` : sql`LIMIT ${query.limit}`}`,
  );
  const rows = query.inEveryView
    ? found
    : uniqueBy(found, (row) => (row.standing === "standing" ? `${row.installation} ${row.review}` : row.seq));
  // Many devices share a review, so its diff is read once rather than joined to every row.
  const byReview = groupBy(rows, (row) => row.review);
  const effectIds = [...byReview.values()].flat().flatMap((row) => row.effect ?? []);
  const [reviews, effects] = await together(
    db.store,
    (store) => storedReviews(store, [...byReview.keys()]),
    (store) => StoredTexts.open(store, { table: "effects", key: "id", column: "body" }, effectIds),
  );
  await db.share.hold(rows.reduce((size, row) => size + (reviews.sizeOf(row.review) ?? 0), 0));
  const [fitted, pace] = [answerRoom(), pacer()];
  const changes = new Map<ChangeRow, Change>();
  for (const [id, ofReview] of byReview) {
    const review = await reviews.parsed<Review>(id);
    if (review === undefined) continue;
    for (const row of ofReview) {
      changes.set(row, changeOf(row, fitted({ ...review, ...(await effects.parsed<Effect>(row.effect ?? "")) })));
      // Thousands of rows would otherwise be held twice, as text and as changes.
      row.sighting = "";
      await pace((reviews.sizeOf(id) ?? 0) / 10);
    }
  }
  return rows.flatMap((row) => changes.get(row) ?? []);
}

export async function changeWrites(changes: NewChange[], now: string): Promise<Sql[]> {
  const [writes, effects] = await reviewWrites(
    changes.filter(({ storedEffect }) => storedEffect === undefined),
    now,
  );
  const changeRows = changes.map((change) => ({
    review: change.review.review,
    effect: change.storedEffect ?? effects.get(change) ?? null,
    installation: change.installation.id,
    device: change.installation.device,
    name: change.installation.name,
    subject: change.installation.subject,
    standing: (change.isRevert ? "reverted" : change.isRoutine ? "superseded" : "standing") satisfies Lifecycle,
    seen_at: now,
    sighting: JSON.stringify(change.details),
  }));
  return [...writes, ...appendRows("changes", changeRows)];
}

/** With `condition`, only those of the changes that meet it are moved. */
export function lifecycleWrite(lifecycle: Lifecycle, changes: number[], condition?: Sql): Sql {
  const update = sql`UPDATE changes SET standing = ${lifecycle} WHERE ${allOf(sql`seq IN ${anyNumberOf(changes)}`, condition)}`;
  return updating(update, "changes", changes, { standing: lifecycle }, condition && { ifAny: true });
}

/** Takes the new lifecycle of each change, by its number. */
export const lifecycleWrites = (moves: Map<number, Lifecycle>): Sql[] =>
  [...groupBy(moves, ([, lifecycle]) => lifecycle)].map(([lifecycle, moved]) =>
    lifecycleWrite(
      lifecycle,
      moved.map(([seq]) => seq),
    ),
  );
