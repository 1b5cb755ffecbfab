import { VERSION } from "../../shared/version.ts";
import type { Deps } from "../deps.ts";
import { loadMetrics, type Metric, type Sample } from "../store/queries/metrics.ts";

function family(name: string, help: string, samples: [labels: string, value: number][]): string {
  const full = `defwatch_${name}`;
  const type = name.endsWith("_total") ? "counter" : "gauge";
  return `# HELP ${full} ${help}\n# TYPE ${full} ${type}\n${samples.map(([labels, value]) => `${full}${labels} ${value}\n`).join("")}`;
}

function samplesOf({ label, values = [] }: Metric, rows: Sample[]): [string, number][] {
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
  const metrics = await loadMetrics(deps);
  return [
    family("build_info", "The worker's version.", [[`{version="${VERSION}"}`, 1]]),
    ...metrics.map((metric) => family(metric.name, metric.help, samplesOf(metric, metric.rows))),
  ].join("");
}
