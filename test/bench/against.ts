// Uncached analysis by this checkout and by another, such as that of the last release, on the same rows.
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { analyseUnit } from "../../worker/analysis/index.ts";
import { secondsOf } from "./throughput.ts";

const ROUNDS = 3;
/** All of them would take minutes. */
const ONE_SKILL_IN = 4;

const definitionOf = (kind: string, name: string, body: object) => ({ kind, name, body: { ...body }, fingerprint: "" });

export async function measureAgainst(checkout: string, servers, skills): Promise<void> {
  const other = await import(pathToFileURL(resolve(checkout, "worker/analysis/index.ts")).href);
  const sets = {
    server: () => servers.map(({ tools }) => tools.map((tool) => definitionOf("tool", tool.name, tool))),
    skill: () =>
      skills
        .filter((_, index) => index % ONE_SKILL_IN === 0)
        .map(({ files }) => files.map((file) => definitionOf("file", file.path, file))),
  };
  console.log(`\nAgainst ${checkout}: the median of ${ROUNDS} rounds, by CPU time`);
  for (const [kind, freshUnits] of Object.entries(sets)) {
    const times: number[][] = [[], []];
    for (let round = 0; round < ROUNDS; round += 1) {
      for (const [index, analyse] of [analyseUnit, other.analyseUnit].entries()) {
        const units = freshUnits();
        const seconds = await secondsOf(() => units.map((definitions) => analyse({ kind, definitions })));
        times[index].push((1_000 * seconds) / units.length);
      }
    }
    const [ours, theirs] = times.map((own) => own.sort((a, b) => a - b)[ROUNDS >> 1]);
    console.log(`A ${kind}: ${ours.toFixed(2)} ms, against ${theirs.toFixed(2)}: ${(ours / theirs).toFixed(1)} times`);
  }
}
