import { groupBy, uniqueBy } from "../../shared/data/collections.ts";
import { lazy } from "../../shared/data/memo.ts";
import { type Failure, fail, failure, messageOf, ok, type Result } from "../../shared/failure.ts";
import { LIMITS } from "../../shared/limits.ts";
import type { Detection } from "../../shared/wire/finding.ts";
import type { AgentServer, Fingerprinted, RemoteAnalyser, Unit } from "../analysis/engine/types.ts";
import type { PackageUse } from "../analysis/packages-used.ts";
import type { Sketch } from "../analysis/sketch.ts";
import type { Deps } from "../deps.ts";
import { pacer } from "../pace.ts";
import { CacheWriter, cachedAnalyses } from "../store/queries/analyses.ts";
import { type Analysis, within } from "./bounds.ts";

export type { Analysis };

// Loaded on first use: a rescan that finds every result cached never pays for the rules or the model.
// The promise is kept, because each `import()` resolves its module again.
const engine = lazy(() => import("../analysis/index.ts"));

/** Low enough that the two steps of an ordinary server make no pause. */
const STEP_SIZE = 70_000;

/**
 * Takes the engine's steps, and lets other requests run between them. A rule that throws on one hostile definition
 * must cost that server's verdict, and not the whole scan.
 */
async function stepThrough<T>(steps: Iterable<T[]>, take: (found: T[]) => void): Promise<Failure[]> {
  try {
    const pace = pacer();
    for (const found of steps) {
      if (found.length > 0) take(found);
      await pace(STEP_SIZE);
    }
    return [];
  } catch (error) {
    const message = `Analysis failed, so this was not fully checked: ${messageOf(error)}`;
    return [failure("analysis-failed", message, "Treat it as unreviewed, and report the fault to defwatch.")];
  }
}

/** Copies, since evidence that is cut from a text keeps the whole text in memory. The rule's own words stay shared. */
const detached = (found: Detection[]): Detection[] =>
  structuredClone(found).map((copy, at) => Object.assign(copy, { title: found[at]?.title, why: found[at]?.why }));

function add(analysis: Analysis, found: Detection[], room: number): void {
  const { detections, failures } = within(room, {
    ...analysis,
    detections: [...analysis.detections, ...detached(found)],
  });
  Object.assign(analysis, { detections, failures });
}

async function askOnce(
  deps: Deps,
  analyser: RemoteAnalyser,
  definitions: Fingerprinted[],
): Promise<Map<string, Result<Detection[]>>> {
  const fingerprints = definitions.map(({ fingerprint }) => fingerprint);
  const cached = await cachedAnalyses(deps.store, analyser.digest, fingerprints);
  const results = new Map<string, Result<Detection[]>>();
  for (const fingerprint of fingerprints) {
    const detections = await cached.parsed<Detection[]>(fingerprint);
    if (detections !== undefined) results.set(fingerprint, ok(detections));
  }
  const unseen = definitions.filter(({ fingerprint }) => !results.has(fingerprint));
  const answers = unseen.length > 0 ? await analyser.analyse(unseen) : [];
  const fresh = new CacheWriter(deps.store, analyser.digest);
  for (const [index, { fingerprint }] of unseen.entries()) {
    const answer = answers[index] ?? fail(failure("analysis-failed", "An analyser gave no answer.", "Scan again."));
    results.set(fingerprint, answer);
    if (answer.ok) await fresh.add(fingerprint, answer.value);
  }
  await fresh.flush();
  return results;
}

const distinct = (definitions: Fingerprinted[]): Fingerprinted[] => uniqueBy(definitions, (d) => d.fingerprint);

/** Runs the rules, the model and every remote analyser. Gives one analysis for each unit, in order, as it is made. */
export async function* analyseUnits(deps: Deps, units: Unit[]): AsyncGenerator<Analysis> {
  if (units.length === 0) return;
  const { analyseUnitInPieces } = await engine();
  const remote = await Promise.all(
    deps.analysers.map((analyser) => askOnce(deps, analyser, distinct(units.flatMap((unit) => unit.definitions)))),
  );
  for (const unit of units) {
    const analysis: Analysis = { detections: [], failures: [] };
    const take = (found: Detection[]): void => add(analysis, found, LIMITS.findingsPerInstallation);
    const takePackages = (packages: PackageUse[]): void => {
      if (packages.length > 0) analysis.packages = structuredClone(packages);
    };
    const faults = await stepThrough(analyseUnitInPieces(unit, takePackages), take);
    const answers = remote.flatMap((all) => distinct(unit.definitions).flatMap((d) => all.get(d.fingerprint) ?? []));
    if (answers.length > 0) take(answers.flatMap((answer) => (answer.ok ? answer.value : [])));
    const failures = [...faults, ...analysis.failures, ...answers.flatMap((one) => (one.ok ? [] : [one.failure]))];
    yield { ...analysis, failures: uniqueBy(failures, (f) => f.message) };
  }
}

/** Undefined if making it failed. */
export async function sketchOf(definitions: Fingerprinted[]): Promise<Sketch | undefined> {
  const made: Sketch[] = [];
  const steps = (await engine()).sketchInPieces(definitions, (sketch) => made.push(sketch));
  await stepThrough(steps, () => {});
  return made[0];
}

/** What the servers of one agent give each other: one analysis for each, in order. */
export async function analyseTogether(servers: AgentServer[]): Promise<Analysis[]> {
  const { analyseAgentInPieces } = await engine();
  const analyses = servers.map((): Analysis => ({ detections: [], failures: [] }));
  const room = LIMITS.findingsPerInstallation / servers.length;
  const faults = await stepThrough(analyseAgentInPieces(servers), (found) => {
    for (const [server, own] of groupBy(found, (one) => one.server)) {
      const detections = own.map(({ detection }) => detection);
      add(analyses[server] as Analysis, detections, room);
    }
  });
  return analyses.map(({ detections, failures }) => ({ detections, failures: [...faults, ...failures] }));
}

/** Adds to an installation's analysis what its neighbours gave it. */
export function addFromNeighbours(own: Analysis | undefined, { detections, failures }: Analysis): void {
  own?.detections.push(...detections);
  own?.failures.push(...failures.filter(({ message }) => !own.failures.some((known) => known.message === message)));
}
