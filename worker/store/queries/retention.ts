import { insertRows, replacing } from "../insert.ts";
import { raw, type Sql, sql } from "../sql.ts";
import type { Db } from "../store.ts";
import { HAS_FINDING } from "./findings.ts";
import { dropUnusedCode } from "./packages.ts";

const ROWS_A_STEP = 5_000;

const dropSome = (table: string, key: string, condition: Sql): Sql =>
  sql`DELETE FROM ${raw(table)} WHERE (${raw(key)}) IN
    (SELECT ${raw(key)} FROM ${raw(table)} WHERE ${condition} LIMIT ${ROWS_A_STEP}) RETURNING 1`;

/**
 * A receipt is what makes a retried upload add nothing, so an epoch first notes the counter up to which every upload
 * counts as a retry. Its newest receipt stays, to tell a restored machine's upload under that counter from a retry.
 */
export function dropReceipts(cutoff: string): Sql[] {
  const newestOld = sql`(SELECT MAX(s.counter) FROM snapshots s WHERE s.device = epochs.device AND s.epoch = epochs.epoch
    AND s.counter > epochs.forgotten_through AND s.counter < epochs.latest_counter AND s.received_at < ${cutoff})`;
  // SQLite keeps the order of a CROSS JOIN, so the receipts that stay are never read.
  const forgotten = sql`SELECT s.device, s.epoch, s.counter FROM epochs e CROSS JOIN snapshots s
    WHERE s.device = e.device AND s.epoch = e.epoch AND s.counter <= e.forgotten_through LIMIT ${ROWS_A_STEP}`;
  return [
    sql`UPDATE epochs SET forgotten_through = ${newestOld} WHERE ${newestOld} IS NOT NULL`,
    sql`DELETE FROM snapshots WHERE (device, epoch, counter) IN (${forgotten}) RETURNING 1`,
  ];
}

/** A list is marked first, so that one which an upload has just found stored is still there when the upload commits. */
function dropUnusedFindings(cutoff: string, now: string): Sql[] {
  const isUnused = sql`NOT EXISTS (SELECT 1 FROM installations i WHERE ${HAS_FINDING})`;
  const due = sql`SELECT list, id FROM listed_findings f WHERE unused_since < ${cutoff} AND ${isUnused} LIMIT ${ROWS_A_STEP}`;
  return [
    sql`UPDATE listed_findings AS f SET unused_since = ${now} WHERE unused_since IS NULL AND ${isUnused}`,
    // Once it has waited for an upload that clears a mark, Postgres checks only the outer condition again.
    sql`DELETE FROM listed_findings WHERE unused_since < ${cutoff} AND (list, id) IN (${due}) RETURNING 1`,
  ];
}

/** Cached results go once their analyser has been out of use for the whole period, so a rollback still finds them. */
export async function dropBookkeeping(
  { store, now }: Db,
  cutoff: string,
  digestsInUse: string[],
): Promise<{ count: number; hasMore: boolean }> {
  const analysers = [...new Set(digestsInUse)].sort().map((digest) => ({ digest, last_used_at: now().toISOString() }));
  const dropped = await store.batch([
    ...dropReceipts(cutoff),
    dropSome("deliveries", "webhook, alert", sql`state <> 'pending' AND attempted_at < ${cutoff}`),
    dropSome("refusals", "device, id", sql`received_at < ${cutoff}`),
    dropUnusedCode(cutoff),
    ...dropUnusedFindings(cutoff, now().toISOString()),
    ...insertRows("analysers", analysers, replacing("digest", ["last_used_at"])),
    dropSome("analyses", "digest, input", sql`digest IN (SELECT digest FROM analysers WHERE last_used_at < ${cutoff})`),
  ]);
  return { count: dropped.flat().length, hasMore: dropped.some((rows) => rows.length === ROWS_A_STEP) };
}
