import type { Action } from "../../shared/decision.ts";
import { anyOf, type Sql, sql } from "../store/sql.ts";
import { type Store, select } from "../store/store.ts";

// Decisions are applied when history is read, never copied onto it. One approval therefore covers any number of
// devices with a few rows, and expiry or revocation needs no write to take effect.

const inForce = (now: Date): Sql =>
  sql`decision_targets t JOIN decisions d ON d.id = t.decision
    WHERE d.revoked_at IS NULL AND (d.expires_at IS NULL OR d.expires_at > ${now.toISOString()})`;

/** Over the alias `r` of `reviews`. */
export const isApproved = (now: Date): Sql =>
  sql`EXISTS (SELECT 1 FROM ${inForce(now)} AND d.action = 'approve'
    AND t.subject = r.subject AND t.fingerprint = r.outcome AND t.review IN (r.id, ''))`;

/** Over the alias `r` of `reviews`. */
export const isBlocked = (now: Date): Sql =>
  sql`EXISTS (SELECT 1 FROM ${inForce(now)} AND d.action = 'block'
    AND t.subject IN (r.subject, '') AND t.fingerprint IN (r.outcome, ''))`;

/** Over the alias `f` of `findings`. A block overrides a suppression. */
export function isSuppressed(now: Date): Sql {
  const covered = (action: Action): Sql =>
    sql`EXISTS (SELECT 1 FROM ${inForce(now)} AND d.action = ${action}
      AND t.subject IN (f.subject, '') AND t.fingerprint IN (f.fingerprint, '') AND t.rule IN (f.rule, ''))`;
  return sql`(${covered("suppress")} AND NOT ${covered("block")})`;
}

/** When the definition that the review of the alias `r` replaced was last approved, if ever. */
export const replacedApprovalTime: Sql = sql`(SELECT MAX(d.decided_at) FROM decision_targets t JOIN decisions d ON d.id = t.decision
    WHERE d.action = 'approve' AND t.subject = r.subject AND t.fingerprint = r.replaced)`;

export type Ruling = {
  id: string;
  action: Action;
  decided_by: string;
  decided_at: string;
  expires_at: string | null;
  reason: string;
  subject: string;
  fingerprint: string;
  rule: string;
};

/** The blocks and suppressions that could apply to these subjects. */
export const loadRulings = (store: Store, subjects: string[], now: Date): Promise<Ruling[]> =>
  select<Ruling>(
    store,
    sql`SELECT d.id, d.action, d.decided_by, d.decided_at, d.expires_at, d.reason, t.subject, t.fingerprint, t.rule
      FROM ${inForce(now)} AND d.action <> 'approve' AND t.subject IN ${anyOf(["", ...subjects])} ORDER BY d.seq`,
  );
