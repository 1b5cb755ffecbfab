import { type Failure, fail, failure, ok, type Result } from "../../shared/failure.ts";
import { LIMITS } from "../../shared/limits.ts";
import type { ManifestReceipt, ManifestUpload, Snapshot } from "../../shared/snapshot.ts";
import type { Deps } from "../deps.ts";
import { Analyst } from "../findings/analyst.ts";
import { installationId, sourceId } from "../fingerprint/identity.ts";
import type { Sighting } from "./advance.ts";
import { TOO_MANY_DEFINITIONS } from "./bounds.ts";
import { Library } from "./library.ts";
import { isLaunch } from "./record.ts";

/** Stores and analyses a part that goes ahead of its snapshot, which spreads the work over several requests. */
export async function receiveManifests(deps: Deps, upload: ManifestUpload): Promise<Result<ManifestReceipt>> {
  const library = new Library(deps);
  const manifests: string[] = [];
  for (const { kind, definitions } of upload.manifests) {
    const received = await library.receive(kind, definitions);
    if (!received.ok) return received;
    manifests.push(received.value.fingerprint);
  }
  await library.save();
  await new Analyst(deps, library).analyseManifests(manifests);
  return ok({ manifests });
}

export const unknownManifests = (count: number): Failure =>
  failure(
    "manifest-unknown",
    `The worker does not hold ${count} of the manifests that the snapshot names.`,
    "Send the snapshot again with its definitions.",
  );

/** Gives each observation its installation and its manifest. The collector's word is taken for neither. */
export async function receiveObservations(
  library: Library,
  device: string,
  snapshot: Snapshot,
): Promise<Result<Sighting[]>> {
  const sightings: Sighting[] = [];
  for (const observation of snapshot.observations) {
    const identity = {
      id: await installationId(device, observation),
      sourceId: await sourceId(observation.user, observation.source),
    };
    if ("manifest" in observation) {
      sightings.push({ ...observation, ...identity });
      continue;
    }
    const { definitions, ...rest } = observation;
    const received = await library.receive(observation.kind, definitions);
    if (!received.ok) return received;
    sightings.push({ ...rest, ...identity, manifest: received.value.fingerprint });
  }

  const unknown = await library.loadManifests(sightings.map(({ manifest }) => manifest));
  if (unknown.length > 0) return fail(unknownManifests(unknown.length));
  // Naming a manifest takes 64 bytes however much it holds, so the request's size does not bound the work.
  const items = sightings.reduce((total, { manifest }) => total + library.manifest(manifest).items.length, 0);
  if (items > LIMITS.definitionsPerSnapshot) return fail(TOO_MANY_DEFINITIONS);
  const launches = sightings.flatMap(({ manifest }) => library.manifest(manifest).items.filter(isLaunch));
  await library.loadDefinitions(launches.map((item) => item.fingerprint));
  return ok(withRepeatsApart(sightings));
}

/** A file can hold one name twice, under two keys. The later ones are numbered, so that none goes unrecorded. */
function withRepeatsApart(sightings: Sighting[]): Sighting[] {
  const counts = new Map<string, number>();
  return sightings.map((sighting) => {
    const count = (counts.get(sighting.id) ?? 0) + 1;
    counts.set(sighting.id, count);
    return count === 1 ? sighting : { ...sighting, id: `${sighting.id}-${count}` };
  });
}
