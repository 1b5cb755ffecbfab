// npm run train -- CORPUS_DIR [--vocabulary]
import { execFileSync } from "node:child_process";
import { closeSync, mkdirSync, openSync, writeSync } from "node:fs";
import { join } from "node:path";
import { corpusFolder, WORK_FOLDER } from "./training/corpus.ts";

const corpus = corpusFolder("train");
const python = (script: string, ...args: string[]) =>
  execFileSync("python3", [join("scripts/training", script), ...args], { stdio: "inherit" });

mkdirSync(WORK_FOLDER, { recursive: true });
if (process.argv.includes("--vocabulary")) python("vocabulary.py", corpus, WORK_FOLDER);

// Imported only now, since they read the vocabulary.
const [{ samplesOf }, { calibrate }] = await Promise.all([
  import("./training/samples.ts"),
  import("./training/calibrate.ts"),
]);
const file = openSync(join(WORK_FOLDER, "samples.jsonl"), "w");
for (const sample of samplesOf(corpus)) writeSync(file, `${JSON.stringify(sample)}\n`);
closeSync(file);
python("train.py", WORK_FOLDER);
calibrate(corpus);
