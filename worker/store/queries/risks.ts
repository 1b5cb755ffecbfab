import type { PerFamily, SubjectKind } from "../../../shared/kinds.ts";
import { SEVERITIES, type Severity } from "../../../shared/severity.ts";
import { type Page, type PageQuery, pageOf } from "../page.ts";
import { allOf, anyOf, contains, matching, raw, type Sql, sql } from "../sql.ts";
import { type Db, select } from "../store.ts";
import { INSTALLED_COUNTS, IS_IN_SERVICE, silenceCutoff } from "./devices.ts";
import { loadPolicy } from "./policy.ts";
import { IS_UNSETTLED, isSuppressed, stateOf } from "./state.ts";

/** Over the alias `i` of `installations`. */
export const IS_UNREAD: Sql = sql`i.present = 1 AND i.status <> 'inspected'`;

export const silentBefore = async (db: Db): Promise<string> => silenceCutoff(await loadPolicy(db), db.now());

export type Risk = { worst?: Severity; open: number };

/** The worst finding that is not suppressed, and the number of distinct open changes, for each key. */
export async function loadRisks(
  db: Db,
  by: "subject" | "device",
  keys: string[],
  groupedBy: string = by,
): Promise<(key: string) => Risk> {
  const [column, group] = [raw(by), raw(groupedBy)];
  const [findings, changes] = (await db.store.batch([
    sql`SELECT DISTINCT f.owner, f.severity
      FROM (SELECT DISTINCT ${group} AS owner, severity, subject, rule, fingerprint FROM findings WHERE ${column} IN ${anyOf(keys)}) f
      WHERE NOT ${isSuppressed(db.now())}`,
    sql`SELECT u.owner, COUNT(*) AS total
      FROM (SELECT DISTINCT c.${group} AS owner, c.review FROM changes c WHERE c.${column} IN ${anyOf(keys)} AND ${IS_UNSETTLED}) u
      JOIN reviews r ON r.id = u.review WHERE ${stateOf(db.now())} = 'open' GROUP BY u.owner`,
  ])) as [{ owner: string; severity: Severity }[], { owner: string; total: number }[]];
  return (key) => ({
    worst: SEVERITIES.findLast((severity) => findings.some((row) => row.owner === key && row.severity === severity)),
    open: changes.find(({ owner }) => owner === key)?.total ?? 0,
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
  const rows = await select<SubjectCounts>(
    db.store,
    sql`SELECT i.subject AS id, MIN(i.kind) AS kind, MIN(i.name) AS name, MAX(i.last_seen_at) AS "lastSeenAt",
        COUNT(DISTINCT CASE WHEN i.present = 1 THEN i.device END) AS devices,
        COUNT(DISTINCT CASE WHEN i.present = 1 AND i.status = 'inspected' THEN i.fingerprint END) AS versions, ${countOf(IS_UNREAD)} AS unread
      FROM installations i WHERE ${allOf(sql`i.subject > ${query.cursor ?? ""}`, kinds && sql`i.kind IN ${anyOf(kinds)}`, matching("i.subject", query.id))}
      GROUP BY i.subject HAVING ${allOf(
        show === undefined && sql`${installed} > 0`,
        show === "removed" && sql`${installed} = 0`,
        show === "unread" && sql`${countOf(IS_UNREAD)} > 0`,
        name !== undefined && sql`(${contains("i.subject", name)} OR ${countOf(contains("i.name", name))} > 0)`,
      )} ORDER BY i.subject LIMIT ${query.limit + 1}`,
  );
  return withRisks(db, "subject", rows, query);
}

type DeviceCounts = PerFamily<number> & {
  id: string;
  hostname: string;
  platform: string;
  lastSeenAt: string;

  unread: number;
  service: "reporting" | "silent" | "retired";
};
export type DeviceRow = DeviceCounts & Risk;
type DeviceQuery = PageQuery & { id?: string; name?: string; show?: "silent" | "unread" | "retired" | "any" };

/** By hostname. Retired devices are left out, unless `show` says otherwise. */
export async function deviceRows(db: Db, query: DeviceQuery): Promise<Page<DeviceRow>> {
  const { id, name, show, cursor } = query;
  const service = sql`CASE WHEN NOT ${IS_IN_SERVICE} THEN 'retired' WHEN d.last_seen_at < ${await silentBefore(db)} THEN 'silent' ELSE 'reporting' END`;

  const rows = await select<DeviceCounts>(
    db.store,
    sql`SELECT d.id, d.hostname, d.platform, d.last_seen_at AS "lastSeenAt", ${service} AS service, ${INSTALLED_COUNTS}
      FROM devices d WHERE ${allOf(
        matching("d.id", id),
        cursor !== undefined && sql`(d.hostname, d.id) > (SELECT hostname, id FROM devices WHERE id = ${cursor})`,
        name !== undefined && sql`(${contains("d.hostname", name)} OR d.id = ${name})`,
        show === "silent" || show === "retired" ? sql`${service} = ${show}` : show !== "any" && IS_IN_SERVICE,
        show === "unread" && sql`EXISTS (SELECT 1 FROM installations i WHERE i.device = d.id AND ${IS_UNREAD})`,
      )} ORDER BY d.hostname, d.id LIMIT ${query.limit + 1}`,
  );
  return withRisks(db, "device", rows, query);
}
