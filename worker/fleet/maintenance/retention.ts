import { RULESET_DIGEST } from "../../analysis/ruleset-digest.ts";
import type { Deps } from "../../deps.ts";
import { analysisDigest } from "../../findings/analyst.ts";
import { insertRows, replacing } from "../../store/insert.ts";
import { raw, type Sql, sql } from "../../store/sql.ts";
import { DAY, timeAfter } from "../../time.ts";
import type { Task } from "./task.ts";

// Only bookkeeping is dropped. Versions, changes, definitions, decisions, alerts and the audit log are the history,
// and they grow with what happens, not with how often devices report.

const ROWS_A_STEP = 5_000;

const dropSome = (table: string, key: string, condition: Sql): Sql =>
  sql`DELETE FROM ${raw(table)} WHERE (${raw(key)}) IN
    (SELECT ${raw(key)} FROM ${raw(table)} WHERE ${condition} LIMIT ${ROWS_A_STEP}) RETURNING 1`;

/**
 * A receipt is what makes a retried upload add nothing, so an epoch first notes the counter up to which every upload
 * counts as a retry. Its newest receipt stays, to tell a restored machine's upload under that counter from a retry.
 */
function dropReceipts(cutoff: string): Sql[] {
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

/** Cached results go once their analyser has been out of use for the whole period, so a rollback still finds them. */
async function dropAnalyses(deps: Deps, cutoff: string): Promise<Sql[]> {
  const digests = new Set([RULESET_DIGEST, await analysisDigest(deps), ...deps.analysers.map(({ digest }) => digest)]);
  const rows = [...digests].sort().map((digest) => ({ digest, last_used_at: deps.now().toISOString() }));
  return [
    ...insertRows("analysers", rows, replacing("digest", ["last_used_at"])),
    dropSome("analyses", "digest, input", sql`digest IN (SELECT digest FROM analysers WHERE last_used_at < ${cutoff})`),
  ];
}

export const applyRetention: Task = {
  name: "retention",
  restMinutes: 6 * 60,
  leastStatements: 6,
  async step(deps, { retentionDays }) {
    if (retentionDays === 0) return { count: 0, hasMore: false };
    const cutoff = timeAfter(deps.now(), -retentionDays * DAY);
    const dropped = await deps.store.batch([
      ...dropReceipts(cutoff),
      dropSome("deliveries", "webhook, alert", sql`state <> 'pending' AND attempted_at < ${cutoff}`),
      dropSome("refusals", "device, id", sql`received_at < ${cutoff}`),
      ...(await dropAnalyses(deps, cutoff)),
    ]);
    return { count: dropped.flat().length, hasMore: dropped.some((rows) => rows.length === ROWS_A_STEP) };
  },
};
