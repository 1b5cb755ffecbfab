import type { Component } from "../../shared/compat/results.ts";
import { concernsOf } from "../../shared/compat/risks.ts";
import { groupBy, uniqueBy } from "../../shared/data/collections.ts";
import { byteLength } from "../../shared/data/json.ts";
import { type Failure, fail, failure, ok, type Result } from "../../shared/failure.ts";
import { LIMITS } from "../../shared/limits.ts";
import { REDACTOR_VERSION } from "../../shared/redaction/version.ts";
import { storableText } from "../../shared/wire/definition.ts";
import type { SnapshotResult } from "../../shared/wire/result.ts";
import type { Collection, Observation } from "../../shared/wire/snapshot.ts";
import { checkDeviceLimit } from "../access/machines.ts";
import { deviceScope, type Principal } from "../access/principal.ts";
import type { Deps } from "../deps.ts";
import { machineDevice } from "../history/fingerprint/identity.ts";
import { recordSnapshot } from "../ingest/ingest.ts";
import { withStoredRevisions } from "../ingest/revisions.ts";
import { latestCounter } from "../store/queries/ingest.ts";
import { Conflict, retryingConflicts } from "../store/store.ts";
import { collectionOf } from "./collection.ts";
import type { AnalysisRequest, ScanPath } from "./requests.ts";

/** `unanalysed` is set if an analyser failed on it, or part of it was left out. */
export type AnalysedComponent = Component & { unanalysed?: Failure };

const EPOCH = "agent-scan";

const short = (text: string): string => storableText(text.slice(0, LIMITS.nameLength));

const OVERSIZED = failure(
  "limit-exceeded",
  `A definition or file is over the limit of ${LIMITS.definitionBytes} bytes, so it was not checked.`,
  "Read it yourself.",
);

/** The client sets no limit, and one huge file must not cost the rest of the machine its analysis. */
function withoutOversized(seen: Observation): Observation {
  const definitions = seen.definitions.filter(({ body }) => byteLength(JSON.stringify(body)) <= LIMITS.definitionBytes);
  if (definitions.length === seen.definitions.length) return seen;
  return { ...seen, definitions, status: "partial", complete: [], failures: [...seen.failures, OVERSIZED] };
}

/** The client keeps no counter, so its uploads are ordered as they arrive. */
const recordNext = (
  deps: Deps,
  id: string,
  request: AnalysisRequest,
  collection: Collection,
): Promise<Result<SnapshotResult>> =>
  retryingConflicts(async () => {
    const recorded = await recordSnapshot(deps, id, {
      wireVersion: 1,
      id: crypto.randomUUID(),
      device: { id, hostname: short(request.scan_user_info?.hostname ?? "unknown"), platform: "unknown" },
      epoch: EPOCH,
      counter: (await latestCounter(deps.store, id, EPOCH)) + 1,
      takenAt: deps.now().toISOString(),
      collectorVersion: short(`Agent Scan ${request.scan_metadata?.cli_version ?? ""}`.trimEnd()),
      redactorVersion: REDACTOR_VERSION,
      ...collection,
    });
    if (!recorded.ok && recorded.failure.code === "epoch-conflict") throw new Conflict(recorded.failure.message);
    return recorded;
  });

/** Records a run in the history of its machine, and gives for each of `results` its servers, then its skills. */
export async function recordRun(
  deps: Deps,
  principal: Principal,
  request: AnalysisRequest,
  results: ScanPath[],
): Promise<Result<AnalysedComponent[][]>> {
  const { identifier, hostname, username } = request.scan_user_info ?? {};
  const device = await machineDevice(deviceScope(principal), "agent-scan", identifier || hostname || "");
  const allowed = await checkDeviceLimit(deps, deviceScope(principal), device);
  if (!allowed.ok) return allowed;
  const collections = await withStoredRevisions(deps, device, (revise) =>
    results.map((result) => collectionOf(result, [username].flat()[0] ?? "", revise)),
  );
  // The client reports a file once for each agent that reads it, and we keep one installation for them all.
  const placeOf = ({ kind, user, source, name }: Observation): string => JSON.stringify([kind, user, source, name]);
  const repeats = groupBy(
    collections.flatMap((collection) => collection.observations),
    (seen) => placeOf(seen) + JSON.stringify(seen.definitions),
  );
  if (repeats.size > LIMITS.installationsPerSnapshot) {
    const message = `The request is over the limit of ${LIMITS.installationsPerSnapshot} servers and skills.`;
    return fail(failure("too-large", message, "Scan fewer targets at a time."));
  }
  const groups = [...repeats.values()];
  const observations = groups.flatMap((same) =>
    same
      .slice(0, 1)
      .map((first) => withoutOversized({ ...first, agents: [...new Set(same.flatMap(({ agents }) => agents))] })),
  );
  const sources = collections
    .flatMap((collection) => collection.sources)
    .sort((a, b) => Number(a.complete) - Number(b.complete));
  const recorded = await recordNext(deps, device, request, {
    observations,
    sources: uniqueBy(sources, ({ user, path }) => `${user} ${path}`),
    failures: collections.flatMap((collection) => collection.failures),
  });
  if (!recorded.ok) return recorded;

  const { findings, blocked, failures } = recorded.value;
  const findingsOf = groupBy(findings, ({ installation }) => installation);
  const blocksOf = groupBy(blocked, ({ installation }) => installation);
  const failuresOf = groupBy(failures, ({ subject }) => `${subject.kind} ${subject.name}`);
  const positions = new Map(groups.flatMap((same, index) => same.map((seen) => [seen, index])));
  return ok(
    collections.map((collection) =>
      collection.observations.map((observation) => {
        const position = positions.get(observation) ?? -1;
        const id = recorded.value.observations[position]?.installation;
        const leftOut = observations[position]?.failures.find((reason) => reason === OVERSIZED);
        return {
          observation,
          concerns: concernsOf(observation, findingsOf.get(id) ?? [], blocksOf.get(id ?? "") ?? []),
          unanalysed: leftOut ?? failuresOf.get(`${observation.kind} ${observation.name}`)?.[0],
        };
      }),
    ),
  );
}
