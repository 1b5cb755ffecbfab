// npm run bench:detection -- CORPUS_DIR [--speed]
import { cpus } from "node:os";
import { corpusFolder, readServers, readSkills, readUpdates } from "../../scripts/training/corpus.ts";
import { groupBy } from "../../shared/collections.ts";
import { measureScaling } from "./scaling.ts";
import { openDefwatch, openWarden, type Verdict } from "./scanners.ts";
import { measureThroughput } from "./throughput.ts";

const folder = corpusFolder("bench:detection");
const defwatch = await openDefwatch();
const warden = openWarden();

/** In an attack on a server, only what is said of the poisoned tool counts. */
function outcomeOf(row, { findings, failed }: Verdict) {
  const own = row.poisoned?.length > 0 ? findings.filter(({ item }) => row.poisoned.includes(item)) : findings;
  const isHigh = own.some(({ isSerious }) => isSerious);
  return { isHigh, hasSignal: own.length > 0, failed };
}

async function compare(title, rows, kind) {
  if (rows.length === 0) return;
  for (const scanner of [defwatch, warden]) {
    const outcomes = [];
    for (const row of rows) outcomes.push({ row, ...outcomeOf(row, await scanner[kind](row)) });
    const sets = [
      ...[...groupBy(outcomes, ({ row }) => `${row.label}: ${row.source}`)].sort(([a], [b]) => (a < b ? -1 : 1)),
      ...groupBy(outcomes, ({ row }) => `ALL ${row.label}`),
    ];
    const table = sets.map(([name, members]) => {
      const count = (test) => members.filter(test).length;
      const percent = (part) => `${((100 * part) / members.length).toFixed(1)}%`;
      const [high, errors] = [count(({ isHigh }) => isHigh), count(({ failed }) => failed)];
      const signal = count(({ hasSignal }) => hasSignal);
      const figures = { rows: members.length, high, "high %": percent(high), "any signal": signal };
      return [name, { ...figures, "advisory only": signal - high, errors, coverage: percent(members.length - errors) }];
    });
    console.log(`\n${title}: ${scanner.name}`);
    console.table(Object.fromEntries(table));
  }
}

/** A change is called a rug pull when it brings a high finding that was not there before. */
async function countRugPulls(updates) {
  let alarms = 0;
  for (const { server, before, after } of updates) {
    const high = async (tools) =>
      (await defwatch.server({ server, tools })).findings
        .filter(({ isSerious }) => isSerious)
        .map(({ rule, item }) => `${rule} ${item}`);
    const known = await high(before);
    if ((await high(after)).some((finding) => !known.includes(finding))) alarms += 1;
  }
  console.log(`\nOrdinary updates that bring a high finding: ${alarms} of ${updates.length}`);
}

console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}. The judge is off.`);

const servers = readServers(folder);
if (!process.argv.includes("--speed")) {
  console.log("WARDEN 0.5.0 is an old ruleset, and is not meant for skills.");
  console.log(
    "On the corpus that defwatch was trained on, these are tuned figures; `npm run train` prints the others.",
  );
  await compare("Servers", servers, "server");
  await compare("Skills", readSkills(folder), "skill");
  await countRugPulls(readUpdates(folder));
}
await measureThroughput(
  servers.filter(({ label }) => label !== "attack"),
  defwatch,
  warden,
);
await measureScaling();
await defwatch.close();
