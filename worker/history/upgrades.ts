import { groupBy } from "../../shared/data/collections.ts";
import { isComponent } from "../../shared/kinds.ts";
import type { Place } from "../../shared/wire/snapshot.ts";
import type { IdentifiedObservation } from "./advance.ts";
import type { DeviceState } from "./device.ts";
import type { InstallationRecord } from "./record.ts";

/**
 * Each version of a plugin has a folder of its own, so its entries are new installations in sources never read before.
 * Taking those for a baseline would let an update add a server, or change one, unseen.
 */
export type Upgrades = {
  /** The same entry in another version of its plugin: one that is installed if there is one, and the newest. */
  predecessorOf: (seen: IdentifiedObservation) => InstallationRecord | undefined;
  /** Whether another version of its plugin was known, but did not have this entry, or had it unapproved. */
  isArrival: (seen: IdentifiedObservation) => boolean;
  /** Whether the entry's version went as a whole and it lives on in another, so that its going is no removal. */
  isSucceeded: (record: InstallationRecord) => boolean;
};

const isVersioned = ({ plugin }: Place): boolean => plugin?.version !== undefined;
const pluginOf = ({ user, agent, project, plugin }: Place): string =>
  JSON.stringify([user, agent, project, plugin?.name]);
const entryOf = (place: Place): string => JSON.stringify([pluginOf(place), place.kind, place.name]);
const versionOf = (place: Place): string => pluginOf(place) + place.plugin?.version;
const isOtherVersion = (a: Place, b: Place): boolean => a.plugin?.version !== b.plugin?.version;

/** Call it before the snapshot has moved `device` on. */
export function upgradesIn({ records, unsettled }: DeviceState, seen: IdentifiedObservation[]): Upgrades {
  const known = [...records.values()]
    .filter(({ installation }) => isVersioned(installation))
    .sort(
      (a, b) =>
        Number(b.installation.present) - Number(a.installation.present) ||
        b.position - a.position ||
        b.installation.firstSeenAt.localeCompare(a.installation.firstSeenAt),
    );
  const byPlugin = groupBy(known, ({ installation }) => pluginOf(installation));
  const byEntry = groupBy(known, ({ installation }) => entryOf(installation));
  const seenByEntry = groupBy(seen.filter(isVersioned), entryOf);
  const versionsSeen = new Set(seen.filter(isVersioned).map(versionOf));
  const installed = new Set(known.flatMap(({ installation: { id, present } }) => (present ? [id] : [])));
  const versionsKnown = new Set(
    known.flatMap(({ installation }) => (installation.present ? versionOf(installation) : [])),
  );
  const accepted = new Set([...installed].filter((id) => !unsettled.hasUnapprovedPresence(id)));

  const inOtherVersion = (
    observed: IdentifiedObservation,
    among: InstallationRecord[] = [],
  ): InstallationRecord | undefined =>
    isVersioned(observed) && !installed.has(observed.id)
      ? among.find(({ installation }) => isOtherVersion(installation, observed))
      : undefined;
  const predecessorOf = (observed: IdentifiedObservation): InstallationRecord | undefined =>
    inOtherVersion(observed, byEntry.get(entryOf(observed)));
  return {
    predecessorOf,
    isArrival: (observed) =>
      // A newer collector reads more of a version that was there already.
      !(isComponent(observed.kind) && versionsKnown.has(versionOf(observed))) &&
      inOtherVersion(observed, byPlugin.get(pluginOf(observed))) !== undefined &&
      !accepted.has(predecessorOf(observed)?.installation.id ?? ""),
    isSucceeded: ({ installation }) =>
      accepted.has(installation.id) &&
      !versionsSeen.has(versionOf(installation)) &&
      (seenByEntry.get(entryOf(installation)) ?? []).some((other) => isOtherVersion(other, installation)),
  };
}
