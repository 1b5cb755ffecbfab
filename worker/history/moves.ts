// A project that is renamed, moved, copied or cloned again brings its servers and skills to a place never read before.
// Taking them for a baseline there would accept every change that is still open at the old place.
import { groupBy } from "../../shared/data/collections.ts";
import type { Item } from "../../shared/wire/definition.ts";
import type { Installation } from "../../shared/wire/installation.ts";
import type { Place } from "../../shared/wire/snapshot.ts";
import { type IdentifiedObservation, type SnapshotContext, subjectSeen } from "./advance.ts";
import type { DeviceState } from "./device.ts";
import { currentItems, type InstallationRecord, isLaunch } from "./record.ts";
import { withdrawn } from "./withdraw.ts";

/** What an entry at a new place takes over from its former self. */
type Former = {
  /** The definitions that were last accepted there. */
  accepted: InstallationRecord;
  /** Its coming was never approved. */
  wasUnapproved: boolean;
};

/** Without a bound, many projects that use one name would cost the square of their number. */
const CANDIDATES_TRIED = 20;

const isMovable = ({ scope }: Place): boolean => scope === "project" || scope === "target";
const nameOf = ({ user, kind, name }: Place): string => JSON.stringify([user, kind, name]);
const fingerprintsOf = (items: Item[]): Set<string> => new Set(items.map(({ fingerprint }) => fingerprint));

/** Unrelated projects use the same names, so `record` must also have something in common with what is there now. */
async function asFormer(
  { unsettled }: DeviceState,
  context: SnapshotContext,
  record: InstallationRecord,
  seen: IdentifiedObservation,
): Promise<Former | undefined> {
  const { contents, position } = context;
  const { id, present, fingerprint, subject } = record.installation;

  const accepted = present ? await withdrawn(context, record, unsettled.unapproved(id)) : record;
  const wasUnapproved = present ? unsettled.hasUnapprovedPresence(id) : record.leftUnapproved === true;

  const [last, now] = [contents.manifest(fingerprint).items, contents.manifest(seen.manifest).items];
  const [wasAccepted, isThere] = [fingerprintsOf(currentItems(contents, accepted)), fingerprintsOf(now)];
  const shared = last.filter((item) => isThere.has(item.fingerprint));
  const isUnaccepted = (item: Item): boolean => !wasAccepted.has(item.fingerprint);
  const hasOpenChange = wasUnapproved || last.some(isUnaccepted);
  const hasJustLeft = !present && record.position === position;
  // Many servers are started alike, as `node index.js`, so that counts only if nothing else was read or it has moved.
  const isAlike = shared.some((item) => !isLaunch(item) || isUnaccepted(item) || now.length === 1 || hasJustLeft);
  const isSame = isAlike || subject === subjectSeen(contents, seen);
  return isSame && (hasOpenChange || hasJustLeft) ? { accepted, wasUnapproved } : undefined;
}

/** Call it once the snapshot's departures are in `device`. Its changes must not have been described yet. */
export function formerFinder(
  device: DeviceState,
  context: SnapshotContext,
): (seen: IdentifiedObservation) => Promise<Former | undefined> {
  const { unsettled, records } = device;
  const mayLend = ({ installation: { id, present } }: InstallationRecord): boolean =>
    !present || unsettled.hasUnapprovedPresence(id) || unsettled.unapproved(id).length > 0;
  const lenders = [...records.values()]
    .filter((record) => isMovable(record.installation) && mayLend(record))
    .sort((a, b) => b.position - a.position);
  const byName = groupBy(lenders, ({ installation }) => nameOf(installation));
  const byContent = groupBy(lenders, ({ installation }) => installation.fingerprint);
  return async (seen) => {
    if (!isMovable(seen) || records.has(seen.id)) return undefined;
    const candidates = new Set([...(byContent.get(seen.manifest) ?? []), ...(byName.get(nameOf(seen)) ?? [])]);
    for (const record of [...candidates].slice(0, CANDIDATES_TRIED)) {
      const former = await asFormer(device, context, record, seen);
      if (former) return former;
    }
    return undefined;
  };
}

/**
 * Gives an installation's twins: those in other projects that have its name and exactly its definitions. What is blocked
 * there, or still waits for review, such as a rug pull that was undone, concerns this one too.
 */
export type TwinFinder = (id: string) => Installation[];

export function twinFinder({ records }: DeviceState): TwinFinder {
  const keyOf = (installation: Installation): string => nameOf(installation) + installation.fingerprint;
  // Launch settings alone do not tell one project's `node index.js` from another's.
  const listed = [...records.values()].filter(({ listings }) => listings.length > 0);
  const alike = groupBy(listed.map(({ installation }) => installation).filter(isMovable), keyOf);
  return (id) => {
    const installation = records.get(id)?.installation;
    const all = installation && isMovable(installation) ? alike.get(keyOf(installation)) : undefined;
    return (all ?? []).slice(0, CANDIDATES_TRIED).filter((twin) => twin.id !== id);
  };
}
