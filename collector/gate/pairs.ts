// Matches what is there now with what was there, and has the worker judge the two without keeping either.

import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { groupBy } from "../../shared/data/collections.ts";
import { canonicalJson } from "../../shared/data/json.ts";
import { fail, ok, type Result } from "../../shared/failure.ts";
import { KINDS } from "../../shared/kinds.ts";
import { AdvisoryData } from "../../shared/wire/advisory.ts";
import type { Change } from "../../shared/wire/change.ts";
import { type ComparedPair, type CompareRequest, CompareResult, type Pair } from "../../shared/wire/comparison.ts";
import type { SnapshotResult } from "../../shared/wire/result.ts";
import type { Observation } from "../../shared/wire/snapshot.ts";
import type { Context } from "../context.ts";
import { invalidAnswer, type WorkerClient } from "../send/client.ts";
import { withWorker } from "../send/connection.ts";
import type { WorkerFlags } from "../settings/flags.ts";
import { chooseWorker, IN_MEMORY } from "../settings/worker-choice.ts";
import { whileShowing } from "../terminal/progress.ts";
import { inParts, inPieces, type PairRequest, serverRequests, withPiece } from "./pieces.ts";

/** As much of an observation as a lockfile keeps. */
export type Earlier = Pick<Observation, "kind" | "name" | "source" | "definitions"> & Partial<Observation>;

/** `place` is the newer side. */
export type Match = { id: string; place: Earlier; was?: Earlier; is?: Observation };
/** `accepted` are the reviews of the changes that the repository has accepted. */
export type Compared = Match & { verdict: ComparedPair; accepted?: string[] };

/** One file can hold a name twice, under two keys, so the later ones are numbered. */
function byId<T extends Earlier>(entries: T[]): Map<string, T> {
  const counts = new Map<string, number>();
  return new Map(
    entries.map((entry) => {
      const key = JSON.stringify([entry.kind, entry.source, entry.name]);
      const count = (counts.get(key) ?? 0) + 1;
      counts.set(key, count);
      return [createHash("sha256").update(`${key} ${count}`).digest("hex").slice(0, 32), entry];
    }),
  );
}

/** What is there now, in order, and then what is gone. */
export function match(earlier: Earlier[], now: Observation[]): Match[] {
  const [before, after] = [byId(earlier), byId(now)];
  return [
    ...Array.from(after, ([id, is]) => ({ id, place: is, was: before.get(id), is })),
    ...[...before].flatMap(([id, was]) => (after.has(id) ? [] : [{ id, place: was, was }])),
  ];
}

export const isUnchanged = ({ was, is }: Match): boolean =>
  was !== undefined && is !== undefined && canonicalJson(was.definitions) === canonicalJson(is.definitions);

function pairOf(matched: Match): Pair {
  const { id, place, was, is } = matched;
  const { kind, name, origin, agents = [] } = place;
  const before = isUnchanged(matched) ? undefined : (was?.definitions ?? null);
  const dependencies = Array.isArray(is?.dependencies) ? is.dependencies : undefined;
  return {
    id,
    kind,
    name,
    origin,
    agents,
    package: is?.package,
    dependencies,
    before,
    after: is?.definitions ?? null,
    complete: is?.complete ?? [],
  };
}

function requestsFor(matches: Match[]): PairRequest[] {
  const pairs = groupBy(matches.map(pairOf), ({ kind }) => KINDS[kind].hasNeighbours);
  return [
    ...serverRequests(pairs.get(true) ?? []),
    ...inParts((pairs.get(false) ?? []).flatMap((pair) => inPieces(pair))),
  ];
}

/** The built-in worker needs no file for this, but advisories that were loaded into the history's must count. */
export async function statelessWorker(context: Context, flags: WorkerFlags): Promise<WorkerFlags> {
  const choice = chooseWorker(context, flags);
  if (!choice.ok || choice.value.kind !== "embedded") return flags;
  const held = existsSync(choice.value.file)
    ? await withWorker(context, flags, (client) => client.get("/v1/advisories", AdvisoryData))
    : undefined;
  return held?.ok && held.value.feeds.length > 0 ? flags : { ...flags, db: IN_MEMORY };
}

export async function compareWith(
  client: WorkerClient,
  matches: Match[],
  options: Omit<CompareRequest, "pairs">,
): Promise<Result<Compared[]>> {
  const verdicts = new Map<string, ComparedPair>();
  for (const { pairs, outlined } of requestsFor(matches)) {
    const answer = await client.post("/v1/compare", CompareResult, { pairs, ...options });
    if (!answer.ok) return answer;
    if (answer.value.pairs.length !== pairs.length) {
      return fail(invalidAnswer(client.url, "did not answer for every server and skill"));
    }
    for (const [index, { id }] of pairs.entries()) {
      if (outlined?.has(id)) continue;
      const [earlier, verdict] = [verdicts.get(id), answer.value.pairs[index] as ComparedPair];
      verdicts.set(id, earlier ? withPiece(earlier, verdict) : verdict);
    }
  }
  return ok(matches.map((matched) => ({ ...matched, verdict: verdicts.get(matched.id) as ComparedPair })));
}

export async function compareOnWorker(
  context: Context,
  flags: WorkerFlags,
  matches: Match[],
  hasNewerRedactor = false,
): Promise<Result<Compared[]>> {
  const worker = await statelessWorker(context, flags);
  return whileShowing(context.stderr, "Analysing…", () =>
    withWorker(context, worker, (client) => compareWith(client, matches, { hasNewerRedactor })),
  );
}

/** The verdicts in the shape that a worker with a history answers in, so that one report serves both. */
export function resultOf(compared: Compared[]): SnapshotResult {
  const seenAt = new Date().toISOString();
  const changesOf = ({ id, place, verdict, accepted = [] }: Compared): Change[] =>
    verdict.changes.map((review) => ({
      ...review,
      id: `${id}-${review.review}`,
      state: accepted.includes(review.review) ? "approved" : "open",
      installation: id,
      device: { id: "", hostname: "" },
      agent: place.agent ?? "",
      source: place.source,
      view: place.view ?? { via: "scan", capabilities: [] },
      seenAt,
    }));
  return {
    device: "",
    latestCounter: 0,
    observations: compared
      .filter(({ is }) => is !== undefined)
      .map(({ id, was, verdict: { subject, fingerprint, items } }) => ({
        installation: id,
        subject,
        fingerprint,
        manifest: fingerprint,
        items,
        isNew: was === undefined,
      })),
    findings: compared.flatMap(({ verdict }) => verdict.findings),
    suppressed: [],
    changes: compared.flatMap(changesOf),
    blocked: [],
    advisories: compared.find(({ verdict }) => verdict.advisories)?.verdict.advisories,
    failures: compared.flatMap(({ verdict }) => verdict.failures),
  };
}
