import { groupBy } from "../../../shared/collections.ts";
import type { Action, Decision, DecisionTarget } from "../../../shared/decision.ts";
import type { DecisionInForce } from "../../history/decisions.ts";
import { insertRows, KEEP_EXISTING } from "../insert.ts";
import { type Page, type PageQuery, pageOf } from "../page.ts";
import { appendRows } from "../sequence.ts";
import { allOf, anyNumberOf, anyOf, matching, type Sql, sql } from "../sql.ts";
import { column, type Db, type Store, select, write } from "../store.ts";
import { auditWrites } from "./audit.ts";
import { IS_UNSETTLED, inForce, stateOf } from "./state.ts";

/** The blocks and suppressions that could apply to these subjects. */
export const loadDecisionsInForce = (store: Store, subjects: string[], now: Date): Promise<DecisionInForce[]> =>
  select<DecisionInForce>(
    store,
    sql`SELECT d.id, d.action, d.decided_by, d.decided_at, d.expires_at, d.reason, t.subject, t.fingerprint, t.rule
      FROM ${inForce(now)} AND d.action <> 'approve' AND t.subject IN ${anyOf(["", ...subjects])} ORDER BY d.seq`,
  );

type DecisionRow = {
  seq: number;
  id: string;
  action: Action;
  decided_by: string;
  decided_at: string;
  reason: string;
  expires_at: string | null;
  revoked_at: string | null;
};
type TargetRow = Record<"decision" | "subject" | "fingerprint" | "rule" | "item_kind" | "item" | "review", string>;

const targetOf = (row: TargetRow): DecisionTarget => ({
  subject: row.subject || undefined,
  itemKind: row.item_kind || undefined,
  item: row.item || undefined,
  fingerprint: row.fingerprint || undefined,
  rule: row.rule || undefined,
  review: row.review || undefined,
});

/** Newest first. With `subjects`, only the decisions and targets that concern them. */
export async function listDecisions(
  db: Db,
  query: PageQuery & { id?: string; subjects?: string[] },
): Promise<Page<Decision>> {
  const concerns = allOf(query.subjects && sql`subject IN ${anyOf(query.subjects)}`);
  const rows = await select<DecisionRow>(
    db.store,
    sql`SELECT * FROM decisions WHERE ${allOf(
      query.cursor !== undefined && sql`seq < ${Number(query.cursor)}`,
      matching("id", query.id),
      query.subjects && sql`id IN (SELECT decision FROM decision_targets WHERE ${concerns})`,
    )} ORDER BY seq DESC LIMIT ${query.limit + 1}`,
  );
  const targets = await select<TargetRow>(
    db.store,
    sql`SELECT * FROM decision_targets WHERE decision IN ${anyOf(rows.map(({ id }) => id))} AND ${concerns}
      ORDER BY subject, item_kind, item`,
  );
  const targetsOf = groupBy(targets, (target) => target.decision);
  return pageOf(
    rows,
    query,
    (row) => String(row.seq),
    (row) => ({
      id: row.id,
      action: row.action,
      by: row.decided_by,
      at: row.decided_at,
      reason: row.reason,
      expiresAt: row.expires_at ?? undefined,
      revokedAt: row.revoked_at ?? undefined,
      targets: (targetsOf.get(row.id) ?? []).map(targetOf),
    }),
  );
}

const targetRow = (
  decision: string,
  { subject = "", fingerprint = "", rule = "", itemKind = "", item = "", review = "" }: DecisionTarget,
): TargetRow => ({ decision, subject, fingerprint, rule, item_kind: itemKind, item, review });

/** Each goes into the audit log too, with `details`. */
export const decisionWrites = (made: { decision: Decision; details: object }[], now: Date): Sql[] => [
  ...appendRows(
    "decisions",
    made.map(({ decision: { id, action, by, at, reason, expiresAt = null } }) => ({
      id,
      action,
      decided_by: by,
      decided_at: at,
      reason,
      expires_at: expiresAt,
    })),
  ),
  ...insertRows(
    "decision_targets",
    made.flatMap(({ decision }) => decision.targets.map((target) => targetRow(decision.id, target))),
  ),
  ...auditWrites(
    now,
    made.map(({ decision: { id, by, action }, details }) => ({
      by,
      action: `decision.${action}`,
      target: id,
      details,
    })),
  ),
];

/** Stores a decision, and says how many open changes it closed. `settled` are closed for good, by their numbers. */
export async function saveDecision(db: Db, decision: Decision, details: object, settled: number[]): Promise<number> {
  const now = new Date(decision.at);
  const subjects = decision.targets.map(({ subject = "" }) => subject);
  const countOpen = sql`SELECT COUNT(*) AS total FROM changes c JOIN reviews r ON r.id = c.review
    WHERE ${allOf(IS_UNSETTLED, !subjects.includes("") && sql`c.subject IN ${anyOf(subjects)}`)} AND ${stateOf(now)} = 'open'`;
  const results = await db.store.batch([
    countOpen,
    sql`UPDATE changes SET standing = 'superseded' WHERE standing <> 'reverted' AND seq IN ${anyNumberOf(settled)}`,
    ...decisionWrites([{ decision, details }], now),
    countOpen,
  ]);
  const [before = 0, after = 0] = [results[0], results.at(-1)].map((rows) => (rows as { total: number }[])[0]?.total);
  return Math.max(0, before - after);
}

/** Widens decisions that are already stored. */
export const addTargets = (store: Store, targets: (DecisionTarget & { decision: string })[]): Promise<void> =>
  write(
    store,
    insertRows(
      "decision_targets",
      targets.map((target) => targetRow(target.decision, target)),
      KEEP_EXISTING,
    ),
  );

export const decisionsAmong = (store: Store, ids: string[]): Promise<string[]> =>
  column(store, sql`SELECT id FROM decisions WHERE id IN ${anyOf(ids)}`);

/** The launch settings and files of a subject that were ever approved, even by a decision that has ended. */
export const everApproved = (store: Store, subject: string): Promise<string[]> =>
  column(
    store,
    sql`SELECT DISTINCT t.fingerprint FROM decision_targets t JOIN decisions d ON d.id = t.decision
      WHERE d.action = 'approve' AND t.subject = ${subject} AND t.item_kind IN ('launch', 'file')`,
  );
