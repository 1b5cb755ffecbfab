import { groupBy, uniqueBy } from "../../../shared/collections.ts";
import type { Item } from "../../../shared/definition.ts";
import { fail, ok, type Result } from "../../../shared/failure.ts";
import type { DeviceAtTime, PastInstallation } from "../../../shared/incidents.ts";
import { unknownDevice } from "../../access/tokens.ts";
import type { Deps } from "../../deps.ts";
import { manifestOf } from "../../fingerprint/manifest.ts";
import { loadRecords } from "../../history/inventory.ts";
import { Library } from "../../history/library.ts";
import { isLaunch, viewKey } from "../../history/record.ts";
import { sql } from "../../store/sql.ts";
import { installed } from "./installed.ts";

type VersionRow = Record<"installation" | "subject" | "event" | "manifest" | "seen_by" | "seen_at", string>;

/** What every view had last shown under the launch settings of the time. `versions` are newest first. */
function itemsShown(library: Library, versions: VersionRow[]): Item[] {
  const removal = versions.findIndex(({ event }) => event === "removed");
  const views = uniqueBy(removal === -1 ? versions : versions.slice(0, removal), (v) => viewKey(JSON.parse(v.seen_by)));
  const [items = [], ...others] = views.map(({ manifest }) => [...library.manifest(manifest).items]);
  const launch = items.find(isLaunch)?.fingerprint;
  for (const other of others.filter((view) => view.find(isLaunch)?.fingerprint === launch)) {
    const seen = new Set(items.map((item) => item.fingerprint));
    items.push(...other.filter((item) => !seen.has(item.fingerprint)));
  }
  return items;
}

/** What `device` had reported by the time `at`, on the worker's clock. */
export async function deviceAt(deps: Deps, device: string, at: string): Promise<Result<DeviceAtTime>> {
  const [[known], rows] = (await deps.store.batch([
    sql`SELECT hostname FROM devices WHERE id = ${device}`,
    sql`SELECT installation, subject, event, manifest, seen_by, seen_at FROM versions WHERE seq IN (
        SELECT MAX(seq) FROM versions WHERE device = ${device} AND seen_at <= ${at} AND event <> 'late'
        GROUP BY installation, seen_by, event)
      ORDER BY seq DESC`,
  ])) as [{ hostname: string }[], VersionRow[]];
  if (known === undefined) return fail(unknownDevice(device));

  const library = new Library(deps);
  const manifests = rows.map(({ manifest }) => manifest);
  await library.loadManifests(manifests);
  await library.loadDefinitions(
    manifests.flatMap((manifest) => library.manifest(manifest).items.filter(isLaunch)).map((item) => item.fingerprint),
  );
  const versionsOf = groupBy(rows, (row) => row.installation);
  const installations: PastInstallation[] = [];
  for (const { installation } of await loadRecords(deps, { device })) {
    const versions = versionsOf.get(installation.id) ?? [];
    const [latest] = versions;
    if (latest === undefined || latest.event === "removed") continue;
    const { fingerprint, items } = await manifestOf(installation.kind, itemsShown(library, versions));
    const launches = items
      .filter(isLaunch)
      .map((item) => library.definition(item.fingerprint))
      .flatMap((definition) => (definition.kind === "launch" ? [definition.body] : []));
    const place = installed(installation, known.hostname, latest.subject, launches);
    installations.push({ ...place, fingerprint, since: latest.seen_at, items });
  }
  return ok({ device, at, installations: installations.sort((a, b) => (a.kind + a.name < b.kind + b.name ? -1 : 1)) });
}
