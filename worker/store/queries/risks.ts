import type { PerFamily, SubjectKind } from "../../../shared/kinds.ts";
import { SEVERITIES, type Severity } from "../../../shared/severity.ts";
import type { Device } from "../../../shared/wire/inventory.ts";
import { type Page, type PageQuery, pageOf } from "../page.ts";
import { allOf, anyOf, contains, matching, raw, type Sql, sql } from "../sql.ts";
import { column, type Db, select } from "../store.ts";
import { bannedOwners, bannedTargets } from "./bans.ts";
import { IS_IN_SERVICE } from "./devices.ts";
import {
  deviceColumns,
  HAS_UNREAD,
  IS_UNREAD,
  KNOWN_DEVICES,
  type Service,
  serviceOf,
  silentBefore,
} from "./fleet-devices.ts";
import { LAST_SEEN } from "./installations.ts";
import { IS_UNSETTLED, inForce, isSuppressed, stateOf } from "./state.ts";

export type Risk = { worst?: Severity; open: number; isBlocked: boolean };

/** For each key: the worst finding that is not suppressed, the number of distinct open changes, and whether it has something blocked. */
export async function loadRisks(
  db: Db,
  by: "subject" | "device",
  keys: string[],
  groupedBy: string = by,
): Promise<(key: string) => Risk> {
  const ownerColumn = groupedBy === "installation" ? "id" : groupedBy;
  const [column, group, owner] = [raw(by), raw(groupedBy), raw(ownerColumn)];
  const [findings, changes, blocked, bans] = (await db.store.batch([
    sql`SELECT DISTINCT f.owner, f.severity
      FROM (SELECT DISTINCT i.owner, f.severity, f.subject, f.rule, f.fingerprint
        FROM (SELECT DISTINCT ${owner} AS owner, finding_list FROM installations WHERE ${column} IN ${anyOf(keys)}) i
        JOIN listed_findings f ON f.list = i.finding_list) f
      WHERE NOT ${isSuppressed(db.now())}`,
    sql`SELECT u.owner, COUNT(*) AS total
      FROM (SELECT DISTINCT c.${group} AS owner, c.review FROM changes c WHERE c.${column} IN ${anyOf(keys)} AND ${IS_UNSETTLED}) u
      JOIN reviews r ON r.id = u.review WHERE ${stateOf(db.now())} = 'open' GROUP BY u.owner`,
    // The blocks are gathered first, or every approval that a subject ever had would be read for each installation.
    sql`SELECT owner FROM (
      WITH blocks AS MATERIALIZED (SELECT t.subject, t.fingerprint FROM ${inForce(db.now())}
        AND d.id IN (SELECT id FROM decisions WHERE action = 'block'))
      SELECT DISTINCT i.owner
      FROM (SELECT DISTINCT ${owner} AS owner, subject, fingerprint FROM installations WHERE ${column} IN ${anyOf(keys)} AND present = 1) i
      WHERE EXISTS (SELECT 1 FROM blocks t WHERE t.subject IN (i.subject, '') AND (t.fingerprint IN (i.fingerprint, '')
        OR EXISTS (SELECT 1 FROM manifest_items m WHERE m.manifest = i.fingerprint AND m.fingerprint = t.fingerprint AND m.kind <> 'connection')))) blocked`,
    bannedTargets(db.now()),
  ])) as [
    { owner: string; severity: Severity }[],
    { owner: string; total: number }[],
    { owner: string }[],
    { rule: string }[],
  ];
  const banned = await bannedOwners(
    db,
    bans.map(({ rule }) => rule),
    by,
    keys,
    ownerColumn,
  );
  return (key) => ({
    worst: SEVERITIES.findLast((severity) => findings.some((row) => row.owner === key && row.severity === severity)),
    open: changes.find(({ owner }) => owner === key)?.total ?? 0,
    isBlocked: banned.has(key) || blocked.some(({ owner }) => owner === key),
  });
}

async function withRisks<T extends { id: string }>(
  db: Db,
  by: "subject" | "device",
  rows: T[],
  query: PageQuery,
): Promise<Page<T & Risk>> {
  const riskOf = await loadRisks(
    db,
    by,
    rows.map(({ id }) => id),
  );
  return pageOf(
    rows,
    query,
    ({ id }) => id,
    (row) => ({ ...row, ...riskOf(row.id) }),
  );
}

type SubjectCounts = {
  id: string;
  kind: SubjectKind;
  name: string;
  devices: number;
  versions: number;
  unread: number;
  lastSeenAt: string;
};
export type SubjectRow = SubjectCounts & Risk;
type SubjectQuery = PageQuery & {
  id?: string;
  kinds?: SubjectKind[];
  name?: string;
  show?: "unread" | "removed" | "any";
};

/** What is installed now, unless `show` says otherwise. `name` is any part of a configured name or of the subject's id. */
export async function subjectRows(db: Db, query: SubjectQuery): Promise<Page<SubjectRow>> {
  const { kinds, name, show } = query;
  const countOf = (condition: Sql): Sql => sql`COUNT(CASE WHEN ${condition} THEN 1 END)`;
  const installed = countOf(sql`i.present = 1`);
  // The subjects are chosen first, so that only their installations are counted. As a subquery, Postgres may run this
  // once for each installation.
  const named =
    name === undefined
      ? undefined
      : await column(
          db.store,
          sql`SELECT DISTINCT subject FROM installations WHERE ${contains("subject", name)} OR ${contains("name", name)}`,
        );
  const isNamed = named && sql`i.subject IN ${anyOf(named)}`;
  const rows = await select<SubjectCounts>(
    db.store,
    sql`SELECT i.subject AS id, MIN(i.kind) AS kind, MIN(i.name) AS name, MAX(${LAST_SEEN}) AS "lastSeenAt",
        COUNT(DISTINCT CASE WHEN i.present = 1 THEN i.device END) AS devices,
        COUNT(DISTINCT CASE WHEN i.present = 1 AND i.status = 'inspected' THEN i.fingerprint END) AS versions, ${countOf(IS_UNREAD)} AS unread
      FROM installations i WHERE ${allOf(sql`i.subject > ${query.cursor ?? ""}`, kinds && sql`i.kind IN ${anyOf(kinds)}`, matching("i.subject", query.id), isNamed)}
      GROUP BY i.subject HAVING ${allOf(
        show === undefined && sql`${installed} > 0`,
        show === "removed" && sql`${installed} = 0`,
        show === "unread" && sql`${countOf(IS_UNREAD)} > 0`,
      )} ORDER BY i.subject LIMIT ${query.limit + 1}`,
  );
  return withRisks(db, "subject", rows, query);
}

type DeviceCounts = PerFamily<number> &
  Pick<Device, "id" | "hostname" | "platform" | "collectorVersion" | "firstSeenAt" | "lastSeenAt" | "failures"> & {
    unread: number;
    service: Service;
    hasReported: 0 | 1;
  };
export type DeviceRow = DeviceCounts & Risk;
type DeviceQuery = PageQuery & { id?: string; name?: string; show?: "silent" | "unread" | "retired" | "any" };

/** By hostname. Retired devices are left out, unless `show` says otherwise. `silent` shows all that are not reporting. */
export async function deviceRows(db: Db, query: DeviceQuery): Promise<Page<DeviceRow>> {
  const { id, name, show, cursor } = query;
  const service = serviceOf(await silentBefore(db), db.now());
  const rows = await select<Omit<DeviceCounts, "failures"> & { failures: string }>(
    db.store,
    sql`SELECT ${deviceColumns(service)}
      FROM (SELECT * FROM ${KNOWN_DEVICES} d WHERE ${allOf(
        matching("d.id", id),
        cursor !== undefined &&
          sql`(d.hostname, d.id) > (SELECT hostname, id FROM ${KNOWN_DEVICES} last WHERE id = ${cursor})`,
        name !== undefined && sql`(${contains("d.hostname", name)} OR d.id = ${name})`,
        show === "retired" ? sql`NOT ${IS_IN_SERVICE}` : show !== "any" && IS_IN_SERVICE,
        show === "silent" && sql`${service} <> 'reporting'`,
        show === "unread" && HAS_UNREAD,
      )} ORDER BY d.hostname, d.id LIMIT ${query.limit + 1}) d ORDER BY d.hostname, d.id`,
  );
  const devices = rows.map((row): DeviceCounts => ({ ...row, failures: JSON.parse(row.failures) }));
  return withRisks(db, "device", devices, query);
}
