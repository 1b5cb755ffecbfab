import { SEVERITIES } from "../../../shared/severity.ts";
import { AlertKind } from "../../../shared/wire/alerts.ts";
import { ReadStatus } from "../../../shared/wire/snapshot.ts";
import { type Sql, sql } from "../sql.ts";
import type { Db } from "../store.ts";
import { silentDevices } from "./devices.ts";
import { CURRENT_FINDINGS } from "./findings.ts";
import { silentBefore } from "./fleet-devices.ts";
import { isSuppressed, isUnsettledReview, reviewState } from "./state.ts";

export type Sample = { label?: string | number; value: number | string };

export async function loadMetrics(db: Db): Promise<(Metric & { rows: Sample[] })[]> {
  const metrics = metricsAt(db.now(), await silentBefore(db));
  const results = (await db.store.batch(metrics.map(({ query }) => query))) as Sample[][];
  return metrics.map((metric, index) => ({ ...metric, rows: results[index] ?? [] }));
}

/** Read from the store, so every instance reports the same. Labels come from fixed lists, never from scanned text. */
export type Metric = {
  name: string;
  help: string;
  query: Sql;
  label?: string;
  /** Reported even when they are zero. A numeric label is an index into these. */
  values?: readonly string[];
};

const metricsAt = (now: Date, silentBefore: string): Metric[] => [
  { name: "devices", help: "Devices that have reported.", query: sql`SELECT COUNT(*) AS value FROM devices` },
  {
    name: "silent_devices",
    help: "Devices that have not reported for longer than the policy allows.",
    query: sql`SELECT COUNT(*) AS value FROM (${silentDevices(silentBefore)}) silent`,
  },
  {
    name: "installations",
    help: "Servers and skills that are installed now, by how their last reading went.",
    query: sql`SELECT status AS label, COUNT(*) AS value FROM installations WHERE present = 1 GROUP BY status`,
    label: "status",
    values: ReadStatus.options,
  },
  {
    name: "findings",
    help: "Findings on what is installed now that are not suppressed.",
    query: sql`SELECT f.severity AS label, COUNT(*) AS value FROM ${CURRENT_FINDINGS} WHERE NOT ${isSuppressed(now)} GROUP BY f.severity`,
    label: "severity",
    values: SEVERITIES,
  },
  {
    name: "open_reviews",
    help: "Distinct changes that wait for a decision.",
    query: sql`SELECT r.severity_rank AS label, COUNT(*) AS value FROM reviews r
      WHERE ${isUnsettledReview()} AND ${reviewState(now)} = 'open' GROUP BY r.severity_rank`,
    label: "severity",
    values: SEVERITIES,
  },
  { name: "changes_total", help: "Changes recorded.", query: sql`SELECT value FROM counters WHERE name = 'changes'` },
  {
    name: "alerts_total",
    help: "Alerts raised.",
    query: sql`SELECT kind AS label, COUNT(*) AS value FROM alerts GROUP BY kind`,
    label: "kind",
    values: AlertKind.options,
  },
  {
    name: "webhook_deliveries",
    help: "Deliveries in the outbox.",
    query: sql`SELECT state AS label, COUNT(*) AS value FROM deliveries GROUP BY state`,
    label: "state",
    values: ["pending", "delivered", "failed"],
  },
  {
    name: "task_last_success_timestamp_seconds",
    help: "When each scheduled task last took a step.",
    query: sql`SELECT name AS label, succeeded_at AS value FROM tasks WHERE succeeded_at IS NOT NULL ORDER BY name`,
    label: "task",
  },
];
