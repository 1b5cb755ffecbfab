// Naming a manifest takes 64 bytes however much it holds, so the size of a snapshot does not bound what it costs.
import { groupBy, uniqueBy } from "../../shared/collections.ts";
import { fail, failure, ok, type Result } from "../../shared/failure.ts";
import type { Installation } from "../../shared/installation.ts";
import { LIMITS } from "../../shared/limits.ts";
import type { Snapshot } from "../../shared/snapshot.ts";
import type { Deps } from "../deps.ts";
import type { Analysis } from "../findings/bounds.ts";
import { anyOf, sql } from "../store/sql.ts";
import { select } from "../store/store.ts";
import { type Sighting, subjectSeen } from "./advance.ts";
import type { ReadSource } from "./apply.ts";
import type { DeviceState } from "./device.ts";
import type { Library } from "./library.ts";

type Read = { seen: Sighting[]; sources: ReadSource[] };

/** In characters: the names of a snapshot's definitions, and the bodies of those that recording it loads whole. */
const MOST_LOADED = 14_000_000;
/** What an item of a manifest takes besides its name, in characters. */
const ITEM_SIZE = 120;

export const TOO_MANY_DEFINITIONS = failure(
  "too-large",
  `The snapshot, or the state that it replaces, is over the limit of ${LIMITS.definitionsPerSnapshot} definitions, or of ${MOST_LOADED} characters in their names, launch settings and live listings.`,
  "Scan fewer targets at a time.",
);

/** Measures manifests, and makes room for them, before any is loaded. Every definition of those in `whole` will be. */
async function admit(deps: Deps, manifests: string[], whole: string[] = []): Promise<Result<void>> {
  if (manifests.length === 0) return ok(undefined);
  const [{ items = 0, characters = 0 } = {}] = await select<{ items?: number; characters?: number }>(
    deps.store,
    sql`SELECT COUNT(*) AS items, COALESCE(SUM(length(i.name) + CASE WHEN i.kind = 'launch' OR i.manifest IN ${anyOf(whole)}
        THEN (SELECT length(d.body) FROM definitions d WHERE d.fingerprint = i.fingerprint) ELSE 0 END), 0) AS characters
      FROM (SELECT manifest, kind, name, fingerprint FROM manifest_items WHERE manifest IN ${anyOf(manifests)}
        LIMIT ${LIMITS.definitionsPerSnapshot + 1}) i`,
  );
  if (items > LIMITS.definitionsPerSnapshot || characters > MOST_LOADED) return fail(TOO_MANY_DEFINITIONS);
  await deps.share.hold(items * ITEM_SIZE + characters);
  return ok(undefined);
}

export function admitNamedManifests(deps: Deps, { observations }: Snapshot): Promise<Result<void>> {
  const named = observations.filter((seen) => "manifest" in seen);
  const live = named.filter(({ view }) => view.via === "live");
  return admit(
    deps,
    named.map(({ manifest }) => manifest),
    live.map(({ manifest }) => manifest),
  );
}

/** A device can gather any number of definitions over many snapshots, and then have one snapshot replace them all. */
export function admitReplacedManifests(
  deps: Deps,
  device: DeviceState,
  { seen, sources }: Read,
): Promise<Result<void>> {
  const [sent, read] = [new Set(seen.map(({ manifest }) => manifest)), new Set(seen.map(({ id }) => id))];
  const complete = new Set(sources.filter((source) => source.complete).map(({ id }) => id));
  const replaced = [...device.records.values()].filter(
    ({ installation, sourceId }) => read.has(installation.id) || (installation.present && complete.has(sourceId)),
  );
  const listings = replaced.flatMap((record) => record.listings.slice(0, 1));
  return admit(
    deps,
    listings.map(({ manifest }) => manifest).filter((manifest) => !sent.has(manifest)),
  );
}

/** A snapshot takes on servers and skills until it has this many changes. The last may bring any number. */
const CHANGES_AT_ONCE = 2_000;
/** Every snapshot loads the changes that wait for a decision, and its answer lists them. */
const MOST_WAITING = 5_000;
/** Even then a few changes are taken, from what has none waiting, so that one noisy server does not stop all history. */
const FEW = { changes: 20, whileWaitingUnder: 12_000 };

export const POSTPONED = failure(
  "limit-exceeded",
  `It has changed, but that is not recorded yet: this scan brought over ${CHANGES_AT_ONCE} changes, or over ${MOST_WAITING} wait for a decision.`,
  "Review the changes that wait, then scan again.",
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
    const waiting = device.ledger.waiting + total;
    const isFew = count <= FEW.changes && device.ledger.unapproved(sighting.id).length === 0;
    const hasRoom = total <= CHANGES_AT_ONCE && waiting <= (isFew ? FEW.whileWaitingUnder : MOST_WAITING);
    if (hasRoom || count <= 0) total += count;
    else postponed.add(sighting);
  }
  return postponed;
}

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

/** Or the fleet's inventory would show it as read in full, with nothing found. Its next snapshot clears the mark. */
export function markUnanalysed(installation: Installation, analysis: Analysis | undefined): void {
  if (analysis === undefined || analysis.failures.length === 0) return;
  installation.failures = uniqueBy([...installation.failures, ...analysis.failures], ({ message }) => message);
  if (installation.status === "inspected") installation.status = "partial";
}
