// `defwatch check` on real servers: `npm run bench:check [-- further]`. It downloads from the configured registries.
import { spawnSync } from "node:child_process";
import { resolve } from "node:path";
import { isAtLeast } from "../../shared/severity.ts";
import { FURTHER, POPULAR } from "./check-servers.ts";
import { inScratchFolder, percentile, printTable, timed } from "./measure.ts";

const DEFWATCH = resolve(import.meta.dirname, "../../dist/defwatch.js");
const targets = process.argv.includes("further") ? FURTHER : POPULAR;

/** In an empty home, so only variables name a registry. The time includes downloading it and the release before. */
async function check(target: string, home: string) {
  const env = {
    ...process.env,
    HOME: home,
    USERPROFILE: home,
    DEFWATCH_HOME: home,
    DEFWATCH_SYSTEM_ROOT: home,
    DEFWATCH_WORKER_URL: "local",
  };
  const options = { cwd: home, env, encoding: "utf8", maxBuffer: 2 ** 28 } as const;
  const { value, milliseconds } = await timed(() =>
    spawnSync(process.execPath, [DEFWATCH, "check", target, "--json"], options),
  );
  const report = JSON.parse(value.stdout);
  if (report.error) throw new Error(`${target}: ${report.error.message}`);
  const high = [...report.verdicts, ...report.findings].filter(({ severity }) => isAtLeast(severity, "high"));
  return { target, seconds: milliseconds / 1_000, report, high };
}

const isUnresolved = ({ message }) => message.includes("could not be resolved");

const results = [];
for (const target of targets) results.push(await inScratchFolder((home) => check(target, home)));

printTable([
  [
    "Server",
    "Version",
    "Seconds",
    "Status",
    "High",
    "Tools read",
    "Dependencies",
    "Not read",
    "New since the release before",
  ],
  ...results.map(({ target, seconds, report: { package: own, status, code, comparison, dependencies }, high }) => [
    target,
    own.version,
    seconds.toFixed(1),
    status,
    high.length,
    code?.tools.length,
    dependencies.length,
    [...new Set(code?.unread.map(({ kind }) => kind))].join(", "),
    comparison?.news.reasons.join(" ") ?? "not compared",
  ]),
]);
for (const { target, high } of results)
  for (const { rule, id, item = "", label } of high) console.log(`${target}: ${rule ?? id} ${item}: ${label}`);
for (const { target, report } of results)
  for (const { message } of report.failures.filter(isUnresolved)) console.log(`${target}: ${message}`);

const times = results.map(({ seconds }) => seconds);
const count = (holds) => results.filter(holds).length;
console.log(
  `\n${results.length} servers: ${count(({ high }) => high.length > 0)} with a high finding,`,
  `${count(({ report }) => report.failures.length > 0)} not read in full,`,
  `${count(({ report }) => report.failures.some(isUnresolved))} of them with an unresolved dependency,`,
  `${count(({ report }) => report.comparison?.news.reasons.length > 0)} with something new to look at.`,
  `Median ${percentile(times, 50).toFixed(1)} s, slowest ${Math.max(...times).toFixed(1)} s.`,
);
