// How much there is to read of honest updates: `npm run bench:updates -- CORPUS_FOLDER [--print]`.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { drawUpdates } from "../../collector/report/update/index.ts";
import { openStore } from "../../worker/hosts/open-store.ts";
import { server, testDevice } from "../support/snapshots.ts";
import { testWorker } from "../support/worker.ts";

const [folder, print] = process.argv.slice(2);
const rows = gunzipSync(readFileSync(join(folder, "updates-ordinary.jsonl.gz")))
  .toString()
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

const STYLE = { width: 120, isScreen: false, paint: (_ink, text) => text };
const wordsIn = (lines) =>
  lines
    .join(" ")
    .split(/\s+/)
    .filter((word) => /[\p{L}\p{N}]/u.test(word)).length;

/** Of every title and description, at any depth. A sentence counts once, however many tools have it. */
function sentencesIn(value, key = "", found = new Set()) {
  if (typeof value === "string" && /^(?:description|title)$/.test(key)) {
    for (const sentence of value.split(/\n|(?<=[.!?])\s+/)) found.add(sentence.trim());
  } else if (typeof value === "object") {
    for (const [name, child] of Object.entries(value ?? {})) sentencesIn(child, name, found);
  }
  return found;
}

const worker = await testWorker({ store: (await openStore(":memory:")).value });
const measured = [];
for (const [index, { before, after }] of rows.entries()) {
  const device = testDevice(worker);
  await device.scan([server(`s${index}`, before)]);
  const { changes, observations } = await device.scan([server(`s${index}`, after)]);
  const fingerprints = new Map(observations.map(({ installation, fingerprint }) => [installation, fingerprint]));
  const [brief, folded, all] = ["brief", "folded", "all"].map((detail) =>
    drawUpdates(changes, { fingerprints, detail }, STYLE),
  );
  if (changes.length > 1) folded.push("Repeats are folded: see --all.");
  const known = sentencesIn(before);
  const fresh = wordsIn([...sentencesIn(after)].filter((sentence) => !known.has(sentence)));
  const { closedChanges } = await worker.post("/v1/approvals", { all: true, device: device.id });
  measured.push({ lines: brief.length, folded: wordsIn(folded), all: wordsIn(all), fresh, isTaken: closedChanges > 0 });
  if (print) console.log([...brief, "", ...folded, `[${wordsIn(folded)} for ${fresh}]`, ""].join("\n"));
}

const total = (field) => measured.reduce((sum, row) => sum + row[field], 0);
const ratios = measured.flatMap(({ folded, fresh }) => (fresh > 0 ? folded / fresh : [])).sort((a, b) => a - b);
console.table({
  updates: measured.length,
  "report lines, mean": (total("lines") / measured.length).toFixed(1),
  "report lines, most": Math.max(...measured.map(({ lines }) => lines)),
  "words in new sentences": total("fresh"),
  "diff, times those words": (total("folded") / total("fresh")).toFixed(2),
  "the same, median update": ratios[ratios.length >> 1].toFixed(2),
  "diff --all, times those words": (total("all") / total("fresh")).toFixed(2),
  "taken by approve --all": total("isTaken"),
});
