import { groupBy } from "../../shared/collections.ts";
import type { Version } from "../../shared/installation.ts";
import type { View } from "../../shared/snapshot.ts";
import { advance, type Occasion, type Sighting, subjectSeen, type TrackedDifference } from "./advance.ts";
import type { DeviceState } from "./device.ts";
import { formerFinder } from "./moves.ts";
import { type InstallationRecord, manifestsOf } from "./record.ts";
import { type Upgrades, upgradesIn } from "./upgrades.ts";
import { withdrawn } from "./withdraw.ts";

/** What one snapshot did to one installation. */
export type Step = {
  record: InstallationRecord;
  /** What it was compared with: its own last state, or that of the entry it replaces. */
  base?: InstallationRecord;
  view: View;
  presence?: "added" | "removed";
  differences: TrackedDifference[];
  version?: { event: Version["event"]; manifest: string };
};

export type ReadSource = { id: string; complete: boolean };

const SCANNED: View = { via: "scan", capabilities: [] };

function departures(
  device: DeviceState,
  { position }: Occasion,
  seen: Sighting[],
  sources: ReadSource[],
): InstallationRecord[] {
  const complete = new Set(sources.filter((source) => source.complete).map((source) => source.id));
  const stillThere = new Set(seen.map(({ id }) => id));
  return [...device.records.values()].filter(
    ({ installation, sourceId, position: last }) =>
      installation.present && complete.has(sourceId) && !stillThere.has(installation.id) && last < position,
  );
}

/** Finds the entry that a new one takes over from: the last to go of those that ran the same subject. */
function predecessorFinder(
  device: DeviceState,
  { library }: Occasion,
): (seen: Sighting) => InstallationRecord | undefined {
  const gone = [...device.records.values()].filter(({ installation }) => !installation.present);
  const bySubject = groupBy(
    gone.sort((a, b) => b.position - a.position),
    ({ installation: i }) => `${i.user}\0${i.subject}`,
  );
  return (seen) => {
    const candidates = bySubject.get(`${seen.user}\0${subjectSeen(library, seen)}`) ?? [];
    return candidates.find((record) => record.installation.name === seen.name) ?? candidates[0];
  };
}

/** What a sighting is compared with, and whether it was an unapproved newcomer at its former place. */
type Start = { base?: InstallationRecord; wasUnapproved?: boolean };

async function observe(
  device: DeviceState,
  occasion: Occasion,
  seen: Sighting,
  { base, wasUnapproved }: Start,
  upgrades: Upgrades,
): Promise<Step> {
  const previous = device.records.get(seen.id);
  const { view } = seen;
  const lastRead = device.sources.get(seen.sourceId);
  const goneSince = previous ? (previous.installation.present ? 0 : previous.position) : (lastRead ?? 0);
  const late = { event: "late", manifest: seen.manifest } as const;
  if (previous && goneSince > occasion.position) return { record: previous, view, differences: [], version: late };

  const unapproved = device.ledger.unapproved(seen.id);
  const { record, differences, version } = await advance(
    occasion,
    previous,
    base ?? { listings: [] },
    seen,
    unapproved,
  );
  if (goneSince > occasion.position) {
    const gone = { ...record, position: goneSince, installation: { ...record.installation, present: false } };
    return { record: gone, view, differences: [], version: late };
  }
  if (upgrades.predecessorOf(seen) && !upgrades.isArrival(seen)) {
    const event = differences.length > 0 ? "changed" : "baseline";
    return { record, base, view, differences, version: version && { ...version, event } };
  }
  const hasArrived =
    wasUnapproved || upgrades.isArrival(seen) || (previous ? !previous.installation.present : lastRead !== undefined);
  if (!hasArrived) return { record, base, view, differences, version };
  return { record, base, view, differences, presence: "added", version: version && { ...version, event: "added" } };
}

/** Moves `device` on by one snapshot, in memory. The manifests and launch settings of `seen` must be loaded. */
export async function applySnapshot(
  device: DeviceState,
  occasion: Occasion,
  seen: Sighting[],
  sources: ReadSource[],
): Promise<Step[]> {
  const { library, position } = occasion;
  const steps: Step[] = [];
  const take = (step: Step): void => {
    steps.push(step);
    device.records.set(step.record.installation.id, step.record);
  };

  const upgrades = upgradesIn(device, seen);
  // Departures come first, so that a renamed entry finds its former self among them.
  const departed = departures(device, occasion, seen, sources);
  await library.loadManifests(departed.flatMap(manifestsOf));
  for (const base of departed) {
    const { id } = base.installation;
    const accepted = await withdrawn(occasion, base, device.ledger.withdraw(id));
    const record = device.ledger.hasUnapprovedPresence(id) ? { ...accepted, leftUnapproved: true } : accepted;
    const version = { event: "removed", manifest: base.installation.fingerprint } as const;
    take({
      record,
      base,
      view: seen[0]?.view.via === "compat" ? seen[0].view : SCANNED,
      presence: upgrades.isSucceeded(base) ? undefined : "removed",
      differences: [],
      version,
    });
  }

  const predecessorOf = predecessorFinder(device, occasion);
  const formerOf = formerFinder(device, occasion);
  const starts: Start[] = [];
  for (const sighting of seen) {
    const older = device.records.get(upgrades.predecessorOf(sighting)?.installation.id ?? "");
    if (older) await library.loadManifests(manifestsOf(older));
    // The older version may still be installed, with changes that nobody has approved.
    const accepted = older && (await withdrawn(occasion, older, device.ledger.unapproved(older.installation.id)));
    const former = await formerOf(sighting);
    const base = accepted ?? device.records.get(sighting.id) ?? former?.accepted ?? predecessorOf(sighting);
    starts.push({ base, wasUnapproved: former?.wasUnapproved });
  }
  await library.loadManifests(starts.flatMap(({ base }) => (base ? manifestsOf(base) : [])));
  for (const [index, sighting] of seen.entries())
    take(await observe(device, occasion, sighting, starts[index] ?? {}, upgrades));

  for (const { id, complete } of sources) {
    device.sources.set(id, Math.max(device.sources.get(id) ?? 0, complete ? position : 0));
  }
  return steps;
}
