// Naming a manifest takes 64 bytes however much it holds, so the size of a snapshot does not bound what it costs.
import { groupBy } from "../../shared/collections.ts";
import { fail, failure, ok, type Result } from "../../shared/failure.ts";
import { LIMITS } from "../../shared/limits.ts";
import type { Snapshot } from "../../shared/snapshot.ts";
import type { Deps } from "../deps.ts";
import { anyOf, sql } from "../store/sql.ts";
import { select } from "../store/store.ts";
import { type Sighting, subjectSeen } from "./advance.ts";
import type { ReadSource } from "./apply.ts";
import type { DeviceState } from "./device.ts";
import type { Library } from "./library.ts";

/** Of all the definitions of one snapshot. */
const MOST_NAME_CHARACTERS = 8_000_000;
/** What an item of a manifest takes besides its name, in characters. */
const ITEM_SIZE = 120;

export const TOO_MANY_DEFINITIONS = failure(
  "too-large",
  `The snapshot is over the limit of ${LIMITS.definitionsPerSnapshot} definitions, or of ${MOST_NAME_CHARACTERS} characters in their names.`,
  "Scan fewer targets at a time.",
);

/** Measures the manifests that a snapshot names, and makes room for them, before any is loaded. */
export async function admitNamedManifests(deps: Deps, { observations }: Snapshot): Promise<Result<void>> {
  const named = observations.flatMap((seen) => ("manifest" in seen ? [seen.manifest] : []));
  if (named.length === 0) return ok(undefined);
  const [{ items = 0, names = 0 } = {}] = await select<{ items?: number; names?: number }>(
    deps.store,
    sql`SELECT COUNT(*) AS items, COALESCE(SUM(length(name)), 0) AS names FROM (
      SELECT name FROM manifest_items WHERE manifest IN ${anyOf(named)} LIMIT ${LIMITS.definitionsPerSnapshot + 1}) i`,
  );
  if (items > LIMITS.definitionsPerSnapshot || names > MOST_NAME_CHARACTERS) return fail(TOO_MANY_DEFINITIONS);
  await deps.share.hold(items * ITEM_SIZE + names);
  return ok(undefined);
}

/** A snapshot takes on servers and skills until it has this many changes. The last may bring any number. */
const CHANGES_AT_ONCE = 2_000;

export const POSTPONED = failure(
  "limit-exceeded",
  `It has changed, and the change is not recorded yet, because this scan already brought over ${CHANGES_AT_ONCE} changes.`,
  "Scan again to record it.",
);

/** The sightings whose changes must wait for the next snapshot. Those with the fewest go first, so padding delays only itself. */
async function postponedAmong(library: Library, device: DeviceState, seen: Sighting[]): Promise<Set<Sighting>> {
  const bySubject = groupBy(device.records.values(), ({ installation }) => installation.subject);
  const pairs = seen.flatMap((sighting) => {
    // An entry that was renamed is compared with its former self.
    const record = device.records.get(sighting.id) ?? bySubject.get(subjectSeen(library, sighting))?.[0];
    const earlier = record?.listings[0]?.manifest;
    return earlier === undefined || earlier === sighting.manifest ? [] : [{ sighting, earlier }];
  });
  const counted: { sighting: Sighting; count: number }[] = [];
  await library.loadManifests(pairs.map(({ earlier }) => earlier));
  for (const { sighting, earlier } of pairs) {
    const [was, is] = [library.manifest(earlier).items, library.manifest(sighting.manifest).items];
    const known = new Set(was.map(({ fingerprint }) => fingerprint));
    const kept = is.filter(({ fingerprint }) => known.has(fingerprint)).length;
    const readAgain = was.filter(({ kind }) => sighting.complete.includes(kind)).length;
    counted.push({ sighting, count: Math.max(is.length, readAgain) - kept });
  }
  const postponed = new Set<Sighting>();
  let total = 0;
  for (const { sighting, count } of counted.sort((a, b) => a.count - b.count)) {
    if (total > CHANGES_AT_ONCE) postponed.add(sighting);
    total += count;
  }
  return postponed;
}

type Read = { seen: Sighting[]; sources: ReadSource[] };

/** The part of a snapshot that is recorded now. A source with a postponed entry is incomplete, so the entry has not gone. */
export async function takenNow(
  library: Library,
  device: DeviceState,
  { seen, sources }: Read,
): Promise<Read & { postponed: Sighting[] }> {
  const postponed = await postponedAmong(library, device, seen);
  const unfinished = new Set(Array.from(postponed, ({ sourceId }) => sourceId));
  return {
    seen: seen.filter((sighting) => !postponed.has(sighting)),
    sources: sources.map(({ id, complete }) => ({ id, complete: complete && !unfinished.has(id) })),
    postponed: [...postponed],
  };
}
