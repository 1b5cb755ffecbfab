import type { Change, ChangeState, Review } from "../../shared/change.ts";
import { groupBy } from "../../shared/collections.ts";
import type { Item } from "../../shared/definition.ts";
import { isApproved, isBlocked, replacedApprovalTime } from "../decisions/in-force.ts";
import type { Deps } from "../deps.ts";
import { pacer } from "../pace.ts";
import { allOf, anyOf, matching, type Sql, sql } from "../store/sql.ts";
import { type Store, select } from "../store/store.ts";
import { StoredTexts } from "../store/texts.ts";
import type { Effect } from "./effects.ts";
import { answerRoom } from "./review.ts";

/**
 * What later readings did to a change. Decisions are not part of it.
 * - `standing`: nothing has undone it.
 * - `undone`: it was undone, but brought a high finding or came only after calls, so it still needs a review.
 * - `reverted`: it was undone, or it undid another.
 * - `superseded`: it was approved and has been replaced since, so an expiring approval does not reopen it.
 */
export type Standing = "standing" | "undone" | "reverted" | "superseded";

/** What one installation adds to a review. */
export type ChangeSighting = Pick<Change, "agent" | "source" | "view"> & {
  /** The view whose readings can revert it, or `EVERY_VIEW`. */
  track: string;
  /** Both absent when the whole installation came or went. */
  before?: Item;
  after?: Item;
  isSticky: boolean;
};

/** Over the alias `c` of `changes`. Written exactly as in the partial index, which is otherwise not used. */
export const IS_UNSETTLED: Sql = sql`c.standing IN ('standing', 'undone')`;

/** Over the aliases `c` of `changes` and `r` of `reviews`. */
export const changeState = (now: Date): Sql =>
  sql`CASE WHEN c.standing = 'reverted' THEN 'reverted' WHEN c.standing = 'superseded' THEN 'approved'
    WHEN ${isBlocked(now)} THEN 'blocked' WHEN ${isApproved(now)} THEN 'approved' ELSE 'open' END`;

export type ChangeQuery = {
  after?: number;
  before?: number;
  newestFirst?: boolean;
  limit?: number;
  device?: string;
  name?: string;
  subject?: string;
  review?: string;
  installations?: string[];
  states?: ChangeState[];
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
  standing: Standing;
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
    installations && sql`c.installation IN ${anyOf(installations)}`,
    states?.every((state) => state === "open" || state === "blocked") && IS_UNSETTLED,
    states && sql`${changeState(now)} IN ${anyOf(states)}`,
  );
}

export async function loadReviews(deps: Deps, ids: string[]): Promise<Map<string, Review>> {
  if (ids.length === 0) return new Map();
  const rows = await select<{ id: string; body: string }>(
    deps.store,
    sql`SELECT id, body FROM reviews WHERE id IN ${anyOf(ids)}`,
  );
  return new Map(rows.map(({ id, body }) => [id, JSON.parse(body)]));
}

export const storedReviews = (store: Store, ids: string[]): Promise<StoredTexts> =>
  StoredTexts.open(store, { table: "reviews", key: "id", column: "body" }, ids);

function changeOf(row: ChangeRow, review: Review): Change {
  const { agent, source, view }: ChangeSighting = JSON.parse(row.sighting);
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
    seenAt: row.seen_at,
    beforeApprovedAt: row.approved_at ?? undefined,
  };
}

export async function listChanges(deps: Deps, query: ChangeQuery): Promise<Change[]> {
  const now = deps.now();
  const rows = await select<ChangeRow>(
    deps.store,
    sql`SELECT c.seq, c.review, c.effect, c.installation, c.device, c.name, c.seen_at, c.sighting, c.standing,
        (SELECT hostname FROM devices WHERE devices.id = c.device) AS hostname,
        ${changeState(now)} AS state, ${replacedApprovalTime} AS approved_at
      FROM changes c JOIN reviews r ON r.id = c.review
      WHERE ${conditionOf(query, now)}
      ORDER BY c.seq ${query.newestFirst ? sql`DESC` : sql`ASC`}
      ${query.limit === undefined ? sql`` : sql`LIMIT ${query.limit}`}`,
  );
  // Many devices share a review, so its diff is read once rather than joined to every row.
  const byReview = groupBy(rows, (row) => row.review);
  const reviews = await storedReviews(deps.store, [...byReview.keys()]);
  const effectIds = [...byReview.values()].flat().flatMap((row) => row.effect ?? []);
  const effects = await StoredTexts.open(deps.store, { table: "effects", key: "id", column: "body" }, effectIds);
  await deps.share.hold(rows.reduce((size, row) => size + (reviews.sizeOf(row.review) ?? 0), 0));
  const [fitted, pace] = [answerRoom(), pacer()];
  const changes = new Map<ChangeRow, Change>();
  for (const [id, sightings] of byReview) {
    const review = await reviews.parsed<Review>(id);
    if (review === undefined) continue;
    for (const row of sightings) {
      changes.set(row, changeOf(row, fitted({ ...review, ...(await effects.parsed<Effect>(row.effect ?? "")) })));
      await pace((reviews.sizeOf(id) ?? 0) / 10);
    }
  }
  return rows.flatMap((row) => changes.get(row) ?? []);
}
