// How many ordinary components get a high finding: `npm run bench:components -- CORPUS_DIR [--print]`.
// Each is judged by a scorer that learned nothing from its repository, which `npm run train` makes.
import { corpusFolder, readComponents } from "../../scripts/training/corpus.ts";
import { groupBy } from "../../shared/data/collections.ts";
import { openLeftOut } from "./left-out.ts";
import { installedPeers } from "./peers.ts";

const rows = readComponents(corpusFolder("bench:components"));
const defwatch = await openLeftOut();
const isHigh = (verdict): boolean => verdict.findings.some(({ isSerious }) => isSerious);

// The peers read hooks from one file in a project, so they cannot be given many at once.
const inProse = rows.filter(({ kind }) => kind !== "hooks");
const columns = [
  [defwatch.name, new Map(rows.map((row) => [row, defwatch.component(row)]))],
  ...installedPeers()
    .filter((peer) => peer.components)
    .map((peer) => [peer.name, new Map(peer.components(inProse).map((verdict, at) => [inProse[at], verdict]))]),
];

const cellsOf = (own) =>
  columns.map(([name, verdicts]) => [
    name,
    verdicts.has(own[0]) ? own.filter((row) => isHigh(verdicts.get(row))).length : "-",
  ]);
const table = [...groupBy(rows, ({ kind }) => kind)].map(([kind, own]) => [
  kind,
  { rows: own.length, ...Object.fromEntries(cellsOf(own)) },
]);
console.table(Object.fromEntries(table));
for (const [row, verdict] of process.argv.includes("--print") ? columns[0][1] : []) {
  if (isHigh(verdict))
    console.log(
      row.id,
      verdict.findings.flatMap(({ rule, isSerious }) => (isSerious ? rule : [])),
    );
}
