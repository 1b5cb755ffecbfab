import { FAMILIES, kindsIn } from "../../../shared/kinds.ts";
import type { Policy } from "../../../shared/wire/access.ts";
import type { Subject } from "../../../shared/wire/inventory.ts";
import { HOUR, timeAfter } from "../../time.ts";
import { insertRows, replacing } from "../insert.ts";
import { updating } from "../logging.ts";
import { type Page, type PageQuery, pageOf } from "../page.ts";
import { allOf, anyOf, joined, matching, raw, type Sql, sql } from "../sql.ts";
import { column, type Db, exists, pairs, type Store, select } from "../store.ts";
import { auditWrites } from "./audit.ts";
import { type InstallationFilter, LAST_SEEN } from "./installations.ts";

export async function listSubjects(db: Db, query: PageQuery & InstallationFilter): Promise<Page<Subject>> {
  const rows = await select<Subject>(
    db.store,
    sql`SELECT subject AS id, MIN(kind) AS kind, MIN(name) AS name,
        COUNT(DISTINCT CASE WHEN present = 1 THEN device END) AS devices,
        COUNT(CASE WHEN present = 1 THEN 1 END) AS installations,
        COUNT(DISTINCT CASE WHEN present = 1 THEN fingerprint END) AS versions,
        MIN(first_seen_at) AS "firstSeenAt", MAX(${LAST_SEEN}) AS "lastSeenAt"
      FROM installations i WHERE ${allOf(
        sql`subject > ${query.cursor ?? ""}`,
        matching("device", query.device),
        matching("name", query.name),
        matching("subject", query.subject),
      )} GROUP BY subject ORDER BY subject LIMIT ${query.limit + 1}`,
  );
  return pageOf(
    rows,
    query,
    (row) => row.id,
    (row) => ({ ...row }),
  );
}

/** The device of the token behind the device in `column`. It undoes `machineDevice`, which adds a client and 16 digits. */
export const ownerOf = (column: string): Sql =>
  raw(`CASE WHEN ${column} LIKE '%.machine.________________' THEN substr(${column}, 1, length(${column}) - 25)
    WHEN ${column} LIKE '%.agent-scan.________________' THEN substr(${column}, 1, length(${column}) - 28)
    ELSE ${column} END`);

export type Silent = { id: string; hostname: string; since: string; has_reported: number };

/** A device that was last heard from by this time is silent. Where the policy says never, it is before every time. */
export const silenceCutoff = ({ silentAfterHours }: Pick<Policy, "silentAfterHours">, now: Date): string =>
  silentAfterHours === 0 ? "" : timeAfter(now, -silentAfterHours * HOUR);

/** Over the alias `d` of `devices`. One that reports again after it was retired is back in service. */
export const IS_IN_SERVICE: Sql = sql`NOT EXISTS (
  SELECT 1 FROM retired_devices r WHERE r.device = d.id AND r.retired_at >= d.last_seen_at)`;

/** The same, of a column that holds a device's id. */
export const isInService = (column: string): Sql =>
  sql`${raw(column)} NOT IN (SELECT retired.device FROM retired_devices retired JOIN devices known ON known.id = retired.device
    WHERE retired.retired_at >= known.last_seen_at)`;

/** Over the alias `t` of `tokens`: a device's, with which neither it nor any machine that shares it has reported. */
export const NEVER_REPORTED: Sql = sql`t.device IS NOT NULL AND NOT EXISTS (SELECT 1 FROM devices own WHERE own.id = t.device)
  AND t.device NOT IN (SELECT ${ownerOf("machine.id")} FROM devices machine WHERE machine.id LIKE '%.%')`;

/**
 * Devices that should have reported since `cutoff` and have not, those that enrolled and never did included. One whose
 * every token is revoked is not expected to.
 */
export const silentDevices = (cutoff: string): Sql =>
  sql`SELECT d.id, d.hostname, d.last_seen_at AS since, 1 AS has_reported FROM devices d
      WHERE d.last_seen_at <= ${cutoff} AND ${IS_IN_SERVICE}
        AND COALESCE((SELECT MAX(CASE WHEN t.revoked_at IS NULL THEN 1 ELSE 0 END) FROM tokens t WHERE t.device = d.id), 1) = 1
    UNION ALL SELECT t.device, MIN(t.name), MIN(t.created_at), 0 FROM tokens t
      WHERE t.revoked_at IS NULL AND t.created_at <= ${cutoff} AND ${NEVER_REPORTED}
      GROUP BY t.device`;

/** Also one that nothing is installed as any more, because each entry that ran it now runs something else. */
export async function findSubject(db: Db, id: string): Promise<Subject | undefined> {
  const [current] = (await listSubjects(db, { subject: id, limit: 1 })).items;
  if (current !== undefined) return current;
  const [former] = await select<Subject>(
    db.store,
    sql`SELECT v.subject AS id, MIN(m.kind) AS kind, MIN(v.name) AS name, 0 AS devices, 0 AS installations, 0 AS versions,
        MIN(v.seen_at) AS "firstSeenAt", MAX(v.seen_at) AS "lastSeenAt"
      FROM versions v JOIN manifests m ON m.fingerprint = v.manifest WHERE v.subject = ${id} GROUP BY v.subject`,
  );
  return former;
}

export const loadHostnames = (store: Store, devices: string[]): Promise<Map<string, string>> =>
  pairs(store, sql`SELECT id, hostname FROM devices WHERE id IN ${anyOf(devices)}`);

export const devicesAfter = (store: Store, after: string, limit: number): Promise<{ id: string; hostname: string }[]> =>
  select(store, sql`SELECT id, hostname FROM devices WHERE id > ${after} ORDER BY id LIMIT ${limit}`);

export const listSilent = (store: Store, cutoff: string, after: string, limit: number): Promise<Silent[]> =>
  select(store, sql`SELECT * FROM (${silentDevices(cutoff)}) silent WHERE id > ${after} ORDER BY id LIMIT ${limit}`);

/** How many machines in service the token of `owner` has named, or 0 if `device` is one of them already. */
export async function countOtherMachines(store: Store, owner: string, device: string): Promise<number> {
  const [machines] = await select<{ total: number }>(
    store,
    sql`SELECT CASE WHEN EXISTS (SELECT 1 FROM devices d WHERE d.id = ${device} AND ${IS_IN_SERVICE}) THEN 0 ELSE (
      SELECT COUNT(*) FROM devices d
      WHERE d.id <> ${owner} AND ${ownerOf("d.id")} = ${owner.slice(0, 90)} AND ${IS_IN_SERVICE}) END AS total`,
  );
  return machines?.total ?? 0;
}

/** Says how many tokens it revoked. Undefined if there is no such device, enrolled or reporting. */
export async function saveRetirement({ store, now }: Db, by: string, device: string): Promise<number | undefined> {
  const known = sql`SELECT 1 FROM devices WHERE id = ${device} UNION ALL SELECT 1 FROM tokens WHERE device = ${device}`;
  if (!(await exists(store, known))) return undefined;
  const at = now();
  const revoked = await column(store, sql`SELECT id FROM tokens WHERE device = ${device} AND revoked_at IS NULL`);
  const revoked_at = at.toISOString();
  await store.batch([
    updating(sql`UPDATE tokens SET revoked_at = ${revoked_at} WHERE id IN ${anyOf(revoked)}`, "tokens", revoked, {
      revoked_at,
    }),
    ...insertRows("retired_devices", [{ device, retired_at: at.toISOString() }], replacing("device", ["retired_at"])),
    ...auditWrites(at, { by, action: "device.retire", target: device }),
  ]);
  return revoked.length;
}

/** The columns that count what the device of the alias `d` has installed: of each kind, and not read in full. */
export const INSTALLED_COUNTS: Sql = joined(
  [
    ...FAMILIES.map((family) => [family, `i.kind IN ('${kindsIn(family).join("', '")}')`]),
    ["unread", "i.status <> 'inspected'"],
  ].map(([name, condition]) =>
    raw(`(SELECT COUNT(*) FROM installations i WHERE i.device = d.id AND i.present = 1 AND ${condition}) AS ${name}`),
  ),
  ", ",
);
