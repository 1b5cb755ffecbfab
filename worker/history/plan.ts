import { groupBy } from "../../shared/data/collections.ts";
import type { Installation, Version } from "../../shared/wire/installation.ts";
import type { Place, View } from "../../shared/wire/snapshot.ts";
import {
  advance,
  type IdentifiedObservation,
  type SnapshotContext,
  subjectSeen,
  type TrackedDifference,
} from "./advance.ts";
import type { DeviceState } from "./device.ts";
import { formerFinder } from "./moves.ts";
import type { InstallationRecord } from "./record.ts";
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
  /** How many of its differences only repeat what the server does on each start. */
  repeats?: number;
};

export type ReadSource = { id: string; complete: boolean };

/** A snapshot's observations and sources, with their identities worked out. */
export type Observed = { seen: IdentifiedObservation[]; sources: ReadSource[] };

const SCANNED: View = { via: "scan", capabilities: [] };

function departures(
  device: DeviceState,
  { position }: SnapshotContext,
  seen: IdentifiedObservation[],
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
  { contents }: SnapshotContext,
): (seen: IdentifiedObservation) => InstallationRecord | undefined {
  const gone = [...device.records.values()].filter(({ installation }) => !installation.present);
  const bySubject = groupBy(
    gone.sort((a, b) => b.position - a.position),
    ({ installation: i }) => `${i.user}\0${i.subject}`,
  );
  return (seen) => {
    const candidates = bySubject.get(`${seen.user}\0${subjectSeen(contents, seen)}`) ?? [];
    return candidates.find((record) => record.installation.name === seen.name) ?? candidates[0];
  };
}

/** A database of format 4 holds each command as a skill. This finds that one, which the command then takes over from. */
function formerSkillFinder(
  records: Iterable<InstallationRecord>,
): (seen: IdentifiedObservation) => InstallationRecord | undefined {
  const skills = [...records].filter(({ installation: { kind, present } }) => kind === "skill" && present);
  const keyOf = ({ user, name, project, plugin }: Place): string => JSON.stringify([user, name, project, plugin]);
  const byName = groupBy(skills, ({ installation }) => keyOf(installation));
  return (seen) =>
    (seen.kind === "command" ? byName.get(keyOf(seen)) : undefined)?.find(
      ({ installation: { path } }) => path === seen.path?.replace(/[\\/][^\\/]*$/, ""),
    );
}

/** What an observation is compared with, and whether it was an unapproved newcomer at its former place. */
type Start = { base?: InstallationRecord; wasUnapproved?: boolean };

async function observe(
  device: DeviceState,
  context: SnapshotContext,
  seen: IdentifiedObservation,
  { base, wasUnapproved }: Start,
  upgrades: Upgrades,
): Promise<Step> {
  const previous = device.records.get(seen.id);
  const { view } = seen;
  const lastRead = device.sources.get(seen.sourceId);
  const goneSince = previous ? (previous.installation.present ? 0 : previous.position) : (lastRead ?? 0);
  const late = { event: "late", manifest: seen.manifest } as const;
  if (previous && goneSince > context.position) return { record: previous, view, differences: [], version: late };

  const unapproved = device.unsettled.unapproved(seen.id);
  const { record, differences, version } = await advance(context, previous, base ?? { listings: [] }, seen, unapproved);
  if (goneSince > context.position) {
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

/**
 * The records whose manifests a plan may read: those that are seen again or have gone, and those that a newcomer may
 * take over from, as after a rename, a move or a plugin's update.
 */
export function recordsNeeded(
  device: DeviceState,
  context: SnapshotContext,
  { seen, sources }: Observed,
): InstallationRecord[] {
  const newcomers = seen.filter(({ id }) => !device.records.get(id)?.installation.present);
  const links = new Set(newcomers.flatMap((one) => [one.name, one.manifest, subjectSeen(context.contents, one)]));
  const [ids, complete] = [seen, sources.filter((source) => source.complete)].map(
    (all) => new Set(all.map(({ id }) => id)),
  );
  const formerSkillOf = formerSkillFinder(device.records.values());
  for (const one of newcomers) ids?.add(formerSkillOf(one)?.installation.id ?? one.id);
  const mayLend = ({ id, present, plugin }: Installation): boolean =>
    !present || plugin !== undefined || device.unsettled.waitsOn(id);
  return [...device.records.values()].filter(
    ({ installation, installation: { id, present, name, fingerprint, subject }, sourceId }) =>
      ids?.has(id) ||
      (present && complete?.has(sourceId)) ||
      ([name, fingerprint, subject].some((link) => links.has(link)) && mayLend(installation)),
  );
}

/**
 * Works out what one snapshot does to a device. It reads no store and leaves `before` as it is. The manifests and launch
 * settings of `seen`, and the manifests of `recordsNeeded`, must be in `context.contents`.
 */
export async function planSnapshot(
  before: DeviceState,
  context: SnapshotContext,
  { seen, sources }: Observed,
): Promise<{ after: DeviceState; steps: Step[] }> {
  const { position } = context;
  const device = {
    ...before,
    records: new Map(before.records),
    sources: new Map(before.sources),
    unsettled: before.unsettled.copy(),
  };
  const steps: Step[] = [];
  const take = (step: Step): void => {
    steps.push(step);
    device.records.set(step.record.installation.id, step.record);
  };

  const upgrades = upgradesIn(device, seen);
  // Departures come first, so that a renamed entry finds its former self among them.
  for (const base of departures(device, context, seen, sources)) {
    const { id } = base.installation;
    const accepted = await withdrawn(context, base, device.unsettled.withdraw(id));
    const record = device.unsettled.hasUnapprovedPresence(id) ? { ...accepted, leftUnapproved: true } : accepted;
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

  const predecessorOf = predecessorFinder(device, context);
  const formerOf = formerFinder(device, context);
  const starts: Start[] = [];
  const formerSkillOf = formerSkillFinder(device.records.values());
  for (const observed of seen) {
    const skill = formerSkillOf(observed);
    if (skill !== undefined) {
      const { id, fingerprint } = skill.installation;
      const wasUnapproved = device.unsettled.hasUnapprovedPresence(id);
      device.unsettled.revertsPresence(id);
      const base = await withdrawn(context, skill, device.unsettled.withdraw(id));
      take({
        record: base,
        base: skill,
        view: SCANNED,
        differences: [],
        version: { event: "removed", manifest: fingerprint },
      });
      starts.push({ base, wasUnapproved });
      continue;
    }
    const older = device.records.get(upgrades.predecessorOf(observed)?.installation.id ?? "");

    // The older version may still be installed, with changes that nobody has approved.
    const accepted = older && (await withdrawn(context, older, device.unsettled.unapproved(older.installation.id)));
    const former = await formerOf(observed);
    const base = accepted ?? device.records.get(observed.id) ?? former?.accepted ?? predecessorOf(observed);
    starts.push({ base, wasUnapproved: former?.wasUnapproved });
  }

  for (const [index, observed] of seen.entries())
    take(await observe(device, context, observed, starts[index] ?? {}, upgrades));

  for (const { id, complete } of sources) {
    device.sources.set(id, Math.max(device.sources.get(id) ?? 0, complete ? position : 0));
  }
  return { after: device, steps };
}
