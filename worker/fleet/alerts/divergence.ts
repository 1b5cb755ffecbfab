import { groupBy } from "../../../shared/collections.ts";
import { packageOf } from "../../../shared/package-ref.ts";
import type { Deps } from "../../deps.ts";
import { idOf } from "../../fingerprint/identity.ts";
import { Library } from "../../history/library.ts";
import type { InstallationRecord } from "../../history/record.ts";
import { anyOf, sql } from "../../store/sql.ts";
import { select } from "../../store/store.ts";
import { afterPage, type Task } from "../maintenance/task.ts";
import { type NewAlert, raise, STATEMENTS_TO_RAISE } from "./alerts.ts";
import { type Outlier, outliersAmong, type Showing } from "./outliers.ts";

const SUBJECTS_A_STEP = 3;
const STATEMENTS_A_SUBJECT = 4;

type Seen = Showing & { name: string; hostname: string; version: string; view: string };

const IS_READ_SERVER = sql`i.present = 1 AND i.kind = 'server' AND i.status = 'inspected'`;

/** What its launch settings pin, and what the server calls itself. Many servers never change the second. */
function versionOf(library: Library, { installation }: InstallationRecord, launch: string | undefined): string {
  const definition = launch === undefined ? undefined : library.definition(launch);
  const pinned = definition?.kind === "launch" ? packageOf(definition.body)?.version : undefined;
  return [...new Set([pinned, installation.serverInfo?.version])]
    .filter((part) => part && part !== "latest")
    .join(", ");
}

async function alertOf(
  subject: string,
  { showing, item, others }: Outlier<Seen>,
  odd: Outlier<Seen>[],
): Promise<NewAlert> {
  const { device, hostname, name, version } = showing;
  const more = odd.length > 1 ? `, and ${odd.length - 1} more` : "";
  return {
    id: await idOf("divergent-device", subject, version, odd.map((each) => each.item.fingerprint).sort()),
    kind: "divergent-device",
    severity: "medium",
    summary: `The server "${name}" shows "${hostname}" a ${item.kind} "${item.name}" that it does not show ${others} other devices on the same version (${version})${more}.`,
    next: `Read what that device was shown: defwatch show ${item.fingerprint}`,
    device: { id: device, hostname },
    subject,
    item: item.name,
    fingerprint: item.fingerprint,
  };
}

async function divergenceOf(deps: Deps, subject: string): Promise<NewAlert[]> {
  const rows = await select<{ record: string; hostname: string }>(
    deps.store,
    sql`SELECT i.record, d.hostname FROM installations i JOIN devices d ON d.id = i.device
      WHERE i.subject = ${subject} AND ${IS_READ_SERVER}`,
  );
  // Only the latest listing is known to be as fresh as the installation's last reading.
  const latest = rows.flatMap(({ record: text, hostname }) => {
    const record: InstallationRecord = JSON.parse(text);
    return record.listings.slice(0, 1).map((listing) => ({ record, listing, hostname }));
  });
  const library = new Library(deps);
  const manifests = latest.map(({ listing }) => listing.manifest);
  await library.loadManifests(manifests);
  await library.loadDefinitions(latest.flatMap(({ listing }) => listing.launch ?? []));
  const times = await select<{ fingerprint: string; first_seen_at: string }>(
    deps.store,
    sql`SELECT fingerprint, first_seen_at FROM manifests WHERE fingerprint IN ${anyOf(manifests)}
      UNION ALL SELECT fingerprint, first_seen_at FROM definitions
        WHERE fingerprint IN (SELECT fingerprint FROM manifest_items WHERE manifest IN ${anyOf(manifests)})`,
  );
  const firstSeenAt = new Map(times.map((row) => [row.fingerprint, row.first_seen_at]));
  const firstSeen = (fingerprint: string): string => firstSeenAt.get(fingerprint) ?? "";

  const showings = latest.map(({ record, listing: { manifest, launch, view }, hostname }): Seen => {
    const { device, name, lastSeenAt: readAt } = record.installation;
    const { items } = library.manifest(manifest);
    const version = versionOf(library, record, launch);
    return { device, hostname, name, version, view, launch, items, readAt, listedSince: firstSeen(manifest) };
  });
  const peers = groupBy(
    showings.filter(({ version }) => version !== ""),
    ({ view, version }) => `${view} ${version}`,
  );
  const outliers = [...peers.values()].flatMap((group) => outliersAmong(group, firstSeen));
  const byInstallation = [...groupBy(outliers, ({ showing }) => showing).values()];
  return Promise.all(byInstallation.flatMap((odd) => odd.slice(0, 1).map((first) => alertOf(subject, first, odd))));
}

export const alertDivergentDevices: Task = {
  name: "divergent-devices",
  restMinutes: 60,
  leastStatements: 1 + SUBJECTS_A_STEP * STATEMENTS_A_SUBJECT + STATEMENTS_TO_RAISE,
  async step(deps, _policy, cursor) {
    const page = await select<{ subject: string }>(
      deps.store,
      sql`SELECT i.subject FROM installations i WHERE i.subject > ${cursor} AND ${IS_READ_SERVER}
        GROUP BY i.subject HAVING COUNT(DISTINCT i.fingerprint) > 1 AND COUNT(DISTINCT i.device) > 2
        ORDER BY i.subject LIMIT ${SUBJECTS_A_STEP}`,
    );
    const subjects = page.map(({ subject }) => subject);
    const alerts: NewAlert[][] = [];
    for (const subject of subjects) alerts.push(await divergenceOf(deps, subject));
    return afterPage(await raise(deps, alerts.flat()), subjects, SUBJECTS_A_STEP);
  },
};
