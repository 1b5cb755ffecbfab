import { groupBy, uniqueBy } from "../../shared/data/collections.ts";
import { type Failure, fail, failure, ok, type Result } from "../../shared/failure.ts";
import type { Item } from "../../shared/wire/definition.ts";
import type { DeviceAtTime, PastInstallation } from "../../shared/wire/incidents.ts";
import { unknownDevice } from "../access/tokens.ts";
import type { Deps } from "../deps.ts";
import { manifestOf } from "../history/fingerprint/manifest.ts";
import { isLaunch, viewKey } from "../history/record.ts";
import { ContentStore } from "../store/queries/content.ts";
import { loadHostnames } from "../store/queries/devices.ts";
import { listDevices } from "../store/queries/fleet-devices.ts";
import { loadRecords } from "../store/queries/installations.ts";
import { type PastVersion, versionsBy } from "../store/queries/versions.ts";
import { installed } from "./installed.ts";

/** What every view had last shown under the launch settings of the time. `versions` are newest first. */
function itemsShown(contents: ContentStore, versions: PastVersion[]): Item[] {
  const removal = versions.findIndex(({ event }) => event === "removed");
  const views = uniqueBy(removal === -1 ? versions : versions.slice(0, removal), (v) => viewKey(JSON.parse(v.seen_by)));
  const [items = [], ...others] = views.map(({ manifest }) => [...contents.manifest(manifest).items]);
  const launch = items.find(isLaunch)?.fingerprint;
  for (const other of others.filter((view) => view.find(isLaunch)?.fingerprint === launch)) {
    const seen = new Set(items.map((item) => item.fingerprint));
    items.push(...other.filter((item) => !seen.has(item.fingerprint)));
  }
  return items;
}

/** An empty state would read as a machine with nothing on it. */
const neverReported = (device: string): Failure =>
  failure(
    "not-found",
    `The device ${device} has enrolled, but has never reported, so what it has is not known.`,
    "Run `defwatch doctor` on that machine.",
  );

/** What `device` had reported by the time `at`, on the worker's clock. */
export async function deviceAt(deps: Deps, device: string, at: string): Promise<Result<DeviceAtTime>> {
  const hostname = (await loadHostnames(deps.store, [device])).get(device);
  if (hostname === undefined) {
    const isEnrolled = (await listDevices(deps, { device, all: true, limit: 1 })).items.length > 0;
    return fail(isEnrolled ? neverReported(device) : unknownDevice(device));
  }
  const rows = await versionsBy(deps.store, device, at);

  const contents = new ContentStore(deps);
  const manifests = rows.map(({ manifest }) => manifest);
  await contents.loadManifests(manifests);
  await contents.loadDefinitions(
    manifests.flatMap((manifest) => contents.manifest(manifest).items.filter(isLaunch)).map((item) => item.fingerprint),
  );
  const versionsOf = groupBy(rows, (row) => row.installation);
  const installations: PastInstallation[] = [];
  for (const { installation } of await loadRecords(deps, { device })) {
    const versions = versionsOf.get(installation.id) ?? [];
    const [latest] = versions;
    if (latest === undefined || latest.event === "removed") continue;
    const { fingerprint, items } = await manifestOf(installation.kind, itemsShown(contents, versions));
    const launches = items
      .filter(isLaunch)
      .map((item) => contents.definition(item.fingerprint))
      .flatMap((definition) => (definition.kind === "launch" ? [definition.body] : []));
    const place = installed(installation, hostname, latest.subject, launches);
    installations.push({ ...place, fingerprint, since: latest.seen_at, items });
  }
  return ok({ device, at, installations: installations.sort((a, b) => (a.kind + a.name < b.kind + b.name ? -1 : 1)) });
}
