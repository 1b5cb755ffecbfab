import { uniqueBy } from "../../shared/collections.ts";
import { type Failure, fail, failure, messageOf, ok, type Result } from "../../shared/failure.ts";
import type { Detection } from "../../shared/finding.ts";
import { lazy } from "../../shared/memo.ts";
import type { AgentDetection, AgentServer, Fingerprinted, RemoteAnalyser, Unit } from "../analysis/types.ts";
import type { Deps } from "../deps.ts";
import { readAnalyses, writeAnalyses } from "./cache.ts";

export type Analysis = { detections: Detection[]; failures: Failure[] };

// Loaded on first use: a rescan that finds every result cached never pays for the rules or the model.
// The promise is kept, because each `import()` resolves its module again.
const engine = lazy(() => import("../analysis/index.ts"));

/** A rule that throws on one hostile definition must cost that server's verdict, and not the whole scan. */
function guarded<T>(analyse: () => T): Result<T> {
  try {
    return ok(analyse());
  } catch (error) {
    const message = `Analysis failed, so this was not fully checked: ${messageOf(error)}`;
    return fail(failure("analysis-failed", message, "Treat it as unreviewed, and report the fault to defwatch."));
  }
}

async function askOnce(
  deps: Deps,
  analyser: RemoteAnalyser,
  definitions: Fingerprinted[],
): Promise<Map<string, Result<Detection[]>>> {
  const cached = await readAnalyses<Detection[]>(
    deps.store,
    analyser.digest,
    definitions.map((d) => d.fingerprint),
  );
  const unseen = definitions.filter(({ fingerprint }) => !cached.has(fingerprint));
  const answers = unseen.length > 0 ? await analyser.analyse(unseen) : [];
  const results = new Map<string, Result<Detection[]>>([...cached].map(([key, detections]) => [key, ok(detections)]));
  const fresh = new Map<string, Detection[]>();
  for (const [index, { fingerprint }] of unseen.entries()) {
    const answer = answers[index] ?? fail(failure("analysis-failed", "An analyser gave no answer.", "Scan again."));
    results.set(fingerprint, answer);
    if (answer.ok) fresh.set(fingerprint, answer.value);
  }
  await writeAnalyses(deps.store, analyser.digest, fresh);
  return results;
}

/** Runs the rules, the model and every remote analyser. One analysis for each unit, in order. */
export async function analyseUnits(deps: Deps, units: Unit[]): Promise<Analysis[]> {
  if (units.length === 0) return [];
  const { analyseUnit } = await engine();
  const distinct = (definitions: Fingerprinted[]): Fingerprinted[] => uniqueBy(definitions, (d) => d.fingerprint);
  const remote = await Promise.all(
    deps.analysers.map((analyser) => askOnce(deps, analyser, distinct(units.flatMap((unit) => unit.definitions)))),
  );
  return units.map((unit) => {
    const results = [
      guarded(() => analyseUnit(unit)),
      ...remote.flatMap((answers) => distinct(unit.definitions).flatMap((d) => answers.get(d.fingerprint) ?? [])),
    ];
    return {
      detections: results.flatMap((result) => (result.ok ? result.value : [])),
      failures: uniqueBy(
        results.flatMap((result) => (result.ok ? [] : [result.failure])),
        (f) => f.message,
      ),
    };
  });
}

export async function analyseTogether(servers: AgentServer[]): Promise<Result<AgentDetection[]>> {
  const { analyseAgent } = await engine();
  return guarded(() => analyseAgent(servers));
}
