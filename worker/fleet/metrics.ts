import { AlertKind } from "../../shared/alerts.ts";
import { SEVERITIES } from "../../shared/severity.ts";
import { ReadStatus } from "../../shared/snapshot.ts";
import { VERSION } from "../../shared/version.ts";
import { loadPolicy } from "../access/policy.ts";
import { isSuppressed } from "../decisions/in-force.ts";
import type { Deps } from "../deps.ts";
import { type Sql, sql } from "../store/sql.ts";
import { silenceCutoff, silentDevices } from "./alerts/silent.ts";
import { isUnsettledReview, reviewState } from "./reviews.ts";

type Row = { label?: string | number; value: number | string };

/** Read from the store, so every instance reports the same. Labels come from fixed lists, never from scanned text. */
type Metric = {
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
    query: sql`SELECT f.severity AS label, COUNT(*) AS value FROM findings f WHERE NOT ${isSuppressed(now)} GROUP BY f.severity`,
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

function family(name: string, help: string, samples: [labels: string, value: number][]): string {
  const full = `defwatch_${name}`;
  const type = name.endsWith("_total") ? "counter" : "gauge";
  return `# HELP ${full} ${help}\n# TYPE ${full} ${type}\n${samples.map(([labels, value]) => `${full}${labels} ${value}\n`).join("")}`;
}

function samplesOf({ label, values = [] }: Metric, rows: Row[]): [string, number][] {
  const samples = new Map(values.map((value) => [value, 0]));
  for (const { label: key = "", value } of rows) {
    samples.set(
      typeof key === "number" ? (values[key] ?? "") : key,
      typeof value === "string" ? Date.parse(value) / 1_000 : value,
    );
  }
  return [...samples].map(([key, value]) => [label === undefined ? "" : `{${label}="${key}"}`, value]);
}

/** In Prometheus's text format. */
export async function renderMetrics(deps: Deps): Promise<string> {
  const metrics = metricsAt(deps.now(), silenceCutoff(await loadPolicy(deps), deps.now()));
  const results = (await deps.store.batch(metrics.map(({ query }) => query))) as Row[][];
  return [
    family("build_info", "The worker's version.", [[`{version="${VERSION}"}`, 1]]),
    ...metrics.map((metric, index) => family(metric.name, metric.help, samplesOf(metric, results[index] ?? []))),
  ].join("");
}
