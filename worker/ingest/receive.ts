import { type Failure, fail, failure, ok, type Result } from "../../shared/failure.ts";
import { isComponent } from "../../shared/kinds.ts";
import { LIMITS } from "../../shared/limits.ts";
import type { ObservationByManifest, Snapshot } from "../../shared/wire/snapshot.ts";
import { checkDeviceLimit } from "../access/machines.ts";
import type { Deps } from "../deps.ts";
import type { Analyst } from "../findings/analyst.ts";
import type { IdentifiedObservation } from "../history/advance.ts";
import { installationId, sourceId } from "../history/fingerprint/identity.ts";
import type { Observed } from "../history/plan.ts";
import { type InstallationRecord, isLaunch, launchItem, manifestsOf } from "../history/record.ts";
import { type ContentStore, ITEM_SIZE } from "../store/queries/content.ts";
import { measureManifests, sentAmong } from "../store/queries/manifests.ts";
import { namedIfRecognised } from "./recognise.ts";
import { countUnknown, listIdOf } from "./running.ts";

/** What the stages of one ingest share. */
export type IngestTools = { deps: Deps; contents: ContentStore; analyst: Analyst };

export const unknownManifests = (count: number): Failure =>
  failure(
    "manifest-unknown",
    `The worker does not hold ${count} of the manifests that the snapshot names.`,
    "Send the snapshot again with its definitions.",
  );

const namedIn = ({ observations }: Pick<Snapshot, "observations">): ObservationByManifest[] =>
  observations.filter((seen) => "manifest" in seen);

export const manifestsNamedIn = (snapshot: Snapshot): string[] => namedIn(snapshot).map(({ manifest }) => manifest);

/**
 * Content is stored once for the whole fleet. If a device could name a manifest that only another had sent, the answer
 * would tell it what is in that manifest. So a device's token may name only what it has itself sent in full.
 */
export async function checkUploader(
  deps: Deps,
  owner: string | undefined,
  device: string,
  snapshot: Snapshot,
): Promise<Result<void>> {
  if (owner === undefined) return ok(undefined);
  const named = new Set(manifestsNamedIn(snapshot));
  const unsent = named.size && named.size - (await sentAmong(deps.store, owner, named)).length;
  return unsent > 0 ? fail(unknownManifests(unsent)) : checkDeviceLimit(deps, owner, device);
}

/** In characters: the names of a snapshot's definitions, and the bodies of those that recording it loads whole. */
const MOST_LOADED = 14_000_000;

const TOO_MANY_DEFINITIONS = failure(
  "too-large",
  `The snapshot, or the state that it replaces, is over the limit of ${LIMITS.definitionsPerSnapshot} definitions, or of ${MOST_LOADED} characters in their names, launch settings and live listings.`,
  "Scan fewer targets at a time.",
);

/**
 * Naming a manifest takes 64 bytes however much it holds, so each is measured, and room is made for it, before it is
 * loaded. Every definition of those in `whole` will be loaded too.
 */
async function makeRoom(deps: Deps, manifests: string[], whole: string[] = []): Promise<Result<void>> {
  if (manifests.length === 0) return ok(undefined);
  const { items, characters } = await measureManifests(deps.store, manifests, whole, LIMITS.definitionsPerSnapshot + 1);
  if (items > LIMITS.definitionsPerSnapshot || characters > MOST_LOADED) return fail(TOO_MANY_DEFINITIONS);
  await deps.share.hold(items * ITEM_SIZE + characters);
  return ok(undefined);
}

/** Loads what the plan will compare `seen` with. A device can gather any amount over time, and replace it all at once. */
export async function loadReplaced(
  { deps, contents }: IngestTools,
  records: InstallationRecord[],
  redactor: number,
  seen: IdentifiedObservation[],
): Promise<Result<void>> {
  const sent = new Set(seen.map(({ manifest }) => manifest));
  const listed = records.flatMap(({ listings: [latest] }) =>
    latest && !sent.has(latest.manifest) ? [latest.manifest] : [],
  );
  const room = (await contents.recall(records.flatMap(manifestsOf))) ? ok(undefined) : await makeRoom(deps, listed);
  if (!room.ok) return room;
  await contents.loadManifests(records.flatMap(manifestsOf));
  const byNewerRedactor = records.filter(({ launch }) => launch && launch.redactor > redactor);
  await contents.loadDefinitions(byNewerRedactor.flatMap((record) => launchItem(contents, record)?.fingerprint ?? []));
  return ok(undefined);
}

/** Gives each observation its installation and its manifest. The collector's word is taken for neither. */
export async function receiveObservations(
  { deps, contents }: IngestTools,
  device: string,
  snapshot: Snapshot,
): Promise<Result<Observed>> {
  const manifestsIn = (named: ObservationByManifest[]): string[] => named.map(({ manifest }) => manifest);
  const observations = snapshot.observations.map(namedIfRecognised);
  const named = namedIn({ observations });
  const live = named.filter(({ view }) => view.via === "live");
  const isStored = (await contents.unknownAmong(manifestsIn(named))).length === 0;
  const isRecalled = isStored && live.length === 0 && (await contents.recall(manifestsIn(named)));
  const room = isRecalled ? ok(undefined) : await makeRoom(deps, manifestsIn(named), manifestsIn(live));
  if (!room.ok) return room;
  const notHeld = await countUnknown(deps, snapshot.observations);
  if (notHeld > 0) return fail(unknownManifests(notHeld));
  const identified: IdentifiedObservation[] = [];
  for (const observation of observations) {
    const identity = {
      id: await installationId(device, observation),
      sourceId: await sourceId(observation.user, observation.source, isComponent(observation.kind)),
      dependencyList: await listIdOf(observation),
    };
    if ("manifest" in observation) {
      identified.push({ ...observation, ...identity });
      continue;
    }
    const { definitions, ...rest } = observation;
    const received = await contents.receive(observation.kind, definitions);
    if (!received.ok) return received;
    identified.push({ ...rest, ...identity, manifest: received.value.fingerprint });
  }

  const unknown = await contents.loadManifests(identified.map(({ manifest }) => manifest));
  if (unknown.length > 0) return fail(unknownManifests(unknown.length));

  const items = identified.reduce((total, { manifest }) => total + contents.manifest(manifest).items.length, 0);
  if (items > LIMITS.definitionsPerSnapshot) return fail(TOO_MANY_DEFINITIONS);
  const launches = identified.flatMap(({ manifest }) => contents.manifest(manifest).items.filter(isLaunch));
  await contents.loadDefinitions(launches.map((item) => item.fingerprint));
  contents.remember(manifestsIn(identified));
  const sources = snapshot.sources.map(async ({ user, path, complete, ofComponents }) => ({
    id: await sourceId(user, path, ofComponents),
    complete,
  }));
  return ok({ seen: withRepeatsApart(identified), sources: await Promise.all(sources) });
}

/** A file can hold one name twice, under two keys. The later ones are numbered, so that none goes unrecorded. */
function withRepeatsApart(identified: IdentifiedObservation[]): IdentifiedObservation[] {
  const counts = new Map<string, number>();
  return identified.map((observed) => {
    const count = (counts.get(observed.id) ?? 0) + 1;
    counts.set(observed.id, count);
    return count === 1 ? observed : { ...observed, id: `${observed.id}-${count}` };
  });
}
