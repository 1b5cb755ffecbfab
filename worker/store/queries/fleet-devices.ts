// Every device that the worker knows of, and whether what it last said can still be relied on.
import type { Unsearched } from "../../../shared/wire/incidents.ts";
import type { Device } from "../../../shared/wire/inventory.ts";
import { type Page, type PageQuery, pageOf } from "../page.ts";
import { allOf, matching, type Sql, sql } from "../sql.ts";
import { type Db, select } from "../store.ts";
import { INSTALLED_COUNTS, IS_IN_SERVICE, NEVER_REPORTED, ownerOf, silenceCutoff } from "./devices.ts";
import { loadPolicy } from "./policy.ts";

const A_WEEK = { silentAfterHours: 7 * 24 };

/** Turning the alert off does not make an old report current. */
export async function silentBefore(db: Db): Promise<string> {
  const policy = await loadPolicy(db);
  return silenceCutoff(policy.silentAfterHours === 0 ? A_WEEK : policy, db.now());
}

/** As `devices`, with those that enrolled and have never reported. Their times are those of enrolment. */
export const KNOWN_DEVICES: Sql = sql`(
  SELECT id, hostname, platform, collector_version, first_seen_at, last_seen_at, failures, 1 AS has_reported FROM devices
  UNION ALL SELECT t.device, MIN(t.name), '', '', MIN(t.created_at), MIN(t.created_at), '[]', 0
    FROM tokens t WHERE ${NEVER_REPORTED} GROUP BY t.device)`;

export type Service = "reporting" | "silent" | "never-reported" | "revoked" | "retired";

/** Over the alias `d` of `KNOWN_DEVICES`. A device with no token of its own reports with an admin's, or to the built-in worker. */
export const serviceOf = (cutoff: string, now: Date): Sql => sql`CASE WHEN NOT ${IS_IN_SERVICE} THEN 'retired'
  WHEN (SELECT MAX(CASE WHEN t.revoked_at IS NULL AND (t.expires_at IS NULL OR t.expires_at > ${now.toISOString()}) THEN 1 ELSE 0 END)
    FROM tokens t WHERE t.device = ${ownerOf("d.id")}) = 0 THEN 'revoked'
  WHEN d.has_reported = 0 THEN 'never-reported' WHEN d.last_seen_at < ${cutoff} THEN 'silent' ELSE 'reporting' END`;

/** Of the alias `d` of `KNOWN_DEVICES`. */
export const deviceColumns = (service: Sql): Sql =>
  sql`d.id, d.hostname, d.platform, d.collector_version AS "collectorVersion", d.first_seen_at AS "firstSeenAt",
    d.last_seen_at AS "lastSeenAt", d.failures, d.has_reported AS "hasReported", ${service} AS service, ${INSTALLED_COUNTS}`;

type DeviceQuery = PageQuery & { device?: string; all?: boolean };

/** Those that have reported, unless `all` is set. `neverReported` counts the others that are expected to, on any page. */
export async function listDevices(db: Db, query: DeviceQuery): Promise<Page<Device> & { neverReported: number }> {
  const service = serviceOf(await silentBefore(db), db.now());
  const named = matching("d.id", query.device);
  const wanted = allOf(sql`d.id > ${query.cursor ?? ""}`, named, !query.all && sql`d.has_reported = 1`);
  const [rows, [waiting]] = (await db.store.batch([
    sql`SELECT ${deviceColumns(service)}
      FROM (SELECT * FROM ${KNOWN_DEVICES} d WHERE ${wanted} ORDER BY d.id LIMIT ${query.limit + 1}) d ORDER BY d.id`,
    sql`SELECT COUNT(*) AS total FROM ${KNOWN_DEVICES} d
      WHERE ${allOf(sql`d.has_reported = 0`, named, sql`${service} = 'never-reported'`)}`,
  ])) as [
    (Omit<Device, "failures" | "hasReported"> & { failures: string; hasReported: number })[],
    [{ total: number }],
  ];
  const page = pageOf(
    rows,
    query,
    (row) => row.id,
    (row) => ({ ...row, failures: JSON.parse(row.failures), hasReported: row.hasReported === 1 }),
  );
  return { ...page, neverReported: waiting.total };
}

/** Over the alias `i` of `installations`. */
export const IS_UNREAD: Sql = sql`i.present = 1 AND i.status <> 'inspected'`;

/** Over the alias `d` of `devices`: a config or folder that could not be read may hold anything. */
const HAS_UNREAD_SOURCE: Sql = sql`d.failures <> '[]'`;
export const HAS_UNREAD: Sql = sql`(${HAS_UNREAD_SOURCE} OR d.id IN (SELECT i.device FROM installations i WHERE ${IS_UNREAD}))`;

export type DeviceTally = Pick<Unsearched, "devices" | "unread" | "silent"> & { unreadSources: number };

/** Of the devices that are not retired. `silent` counts all that are not reporting, whatever the reason. */
export async function tallyDevices(db: Db, device?: string): Promise<DeviceTally> {
  const service = serviceOf(await silentBefore(db), db.now());
  const [tally] = await select<DeviceTally>(
    db.store,
    sql`SELECT COUNT(*) AS devices, COUNT(CASE WHEN ${HAS_UNREAD} THEN 1 END) AS unread,
        COUNT(CASE WHEN ${HAS_UNREAD_SOURCE} THEN 1 END) AS "unreadSources",
        COUNT(CASE WHEN ${service} <> 'reporting' THEN 1 END) AS silent
      FROM ${KNOWN_DEVICES} d WHERE ${allOf(IS_IN_SERVICE, matching("d.id", device))}`,
  );
  return tally as DeviceTally;
}
