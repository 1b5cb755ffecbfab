import { severityRank } from "../../../shared/severity.ts";
import type { Action } from "../../../shared/wire/decision.ts";
import { allOf, matching, type Sql, sql } from "../sql.ts";
import { isInService } from "./devices.ts";

// Decisions are applied when history is read, never copied onto it. One approval therefore covers any number of
// devices with a few rows, and expiry or revocation needs no write to take effect.

export const inForce = (now: Date): Sql =>
  sql`decision_targets t JOIN decisions d ON d.id = t.decision
    WHERE d.revoked_at IS NULL AND (d.expires_at IS NULL OR d.expires_at > ${now.toISOString()})`;

/**
 * In place of a review, on an approval that names only a fingerprint. It then covers any way to that fingerprint but
 * one that brought a high finding, which its maker cannot have seen. An empty one, as in format 4, covers those too.
 */
export const ANY_CALM_REVIEW = "calm";

/** Over the aliases `t` of an approval's `decision_targets` and `r` of `reviews`. */
export const APPROVES: Sql = sql`t.subject = r.subject AND t.fingerprint = r.outcome
  AND (t.review IN (r.id, '') OR (t.review = ${ANY_CALM_REVIEW} AND r.severity_rank < ${severityRank("high")}))`;

/**
 * Whether a change is open, approved or blocked, over the alias `r` of `reviews`. Every scan, proxy, route and page gets
 * its answer from here. A block wins over an approval.
 */
export const stateOf = (now: Date): Sql =>
  sql`CASE WHEN EXISTS (SELECT 1 FROM ${inForce(now)} AND d.action = 'block'
      AND t.subject IN (r.subject, '') AND t.fingerprint IN (r.outcome, '')) THEN 'blocked'
    WHEN EXISTS (SELECT 1 FROM ${inForce(now)} AND d.action = 'approve' AND ${APPROVES}) THEN 'approved'
    ELSE 'open' END`;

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

/** Over the alias `c` of `changes`. Written exactly as in the partial index, which is otherwise not used. */
export const IS_UNSETTLED: Sql = sql`c.standing IN ('standing', 'undone')`;

/** Over the aliases `c` of `changes` and `r` of `reviews`. */
export const changeState = (now: Date): Sql =>
  sql`CASE WHEN c.standing = 'reverted' THEN 'reverted' WHEN c.standing = 'superseded' THEN 'approved' ELSE ${stateOf(now)} END`;

export const hasChange = (condition: Sql): Sql =>
  sql`EXISTS (SELECT 1 FROM changes c WHERE c.review = r.id AND ${condition})`;

/** Over the alias `r` of `reviews`. It is open for as long as it is open on any device. */
export const reviewState = (now: Date): Sql =>
  sql`CASE WHEN ${hasChange(IS_UNSETTLED)} THEN ${stateOf(now)}
    WHEN ${hasChange(sql`c.standing = 'superseded'`)} THEN 'approved' ELSE 'reverted' END`;

/** Over the alias `r` of `reviews`. It reads only what still stands in service, so settled history costs nothing. */
export const isUnsettledReview = (subject?: string): Sql =>
  sql`r.id IN (SELECT c.review FROM changes c WHERE ${allOf(IS_UNSETTLED, isInService("c.device"), matching("c.subject", subject))})`;
