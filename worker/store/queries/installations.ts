import type { Installation } from "../../../shared/wire/installation.ts";
import type { InstallationRecord } from "../../history/record.ts";
import { seenAgain } from "../../history/repeats.ts";
import { insertRows, replacing } from "../insert.ts";
import { type Page, type PageQuery, pageOf } from "../page.ts";
import { allOf, anyOf, matching, type Sql, sql } from "../sql.ts";
import { type Db, type Store, select } from "../store.ts";

export type InstallationFilter = { device?: string; name?: string; subject?: string };

/** Over the alias `i` of `installations`. An unchanged rescan writes only its device's row. */
export const LAST_SEEN: Sql = sql`COALESCE((SELECT run.last_seen_at FROM devices run
  WHERE run.id = i.device AND run.repeat_position = i.seen_position), i.last_seen_at)`;

/** Over the alias `i` of `installations`: the columns that `recordOf` reads. */
export const RECORD: Sql = sql`i.record, ${LAST_SEEN} AS last_seen_at`;

export type RecordRow = { record: string; last_seen_at: string };

export function recordOf(row: RecordRow): InstallationRecord {
  const record: InstallationRecord = JSON.parse(row.record);
  const isAsWritten = record.installation.lastSeenAt === row.last_seen_at;
  return isAsWritten ? record : { ...record, installation: seenAgain(record.installation, row.last_seen_at) };
}

/** In order of id. Without a limit, all that match. */
export async function loadRecords(
  db: Db,
  query: InstallationFilter & Partial<PageQuery> & { ids?: string[] },
): Promise<InstallationRecord[]> {
  if (query.ids?.length === 0) return [];
  const rows = await select<RecordRow>(
    db.store,
    sql`SELECT ${RECORD} FROM installations i WHERE ${allOf(
      query.cursor !== undefined && sql`id > ${query.cursor}`,
      query.ids && sql`id IN ${anyOf(query.ids)}`,
      matching("device", query.device),
      matching("name", query.name),
      matching("subject", query.subject),
    )} ORDER BY id ${query.limit === undefined ? sql`` : sql`LIMIT ${query.limit}`}`,
  );
  return rows.map(recordOf);
}

export async function listInstallations(db: Db, query: InstallationFilter & PageQuery): Promise<Page<Installation>> {
  const records = await loadRecords(db, { ...query, limit: query.limit + 1 });
  return pageOf(
    records,
    query,
    ({ installation }) => installation.id,
    ({ installation }) => installation,
  );
}

export function recordWrites(records: InstallationRecord[]): Sql[] {
  const rows = records.map((record) => {
    const { id, device, kind, name, subject, fingerprint, status, present, firstSeenAt, lastSeenAt } =
      record.installation;
    const times = { first_seen_at: firstSeenAt, last_seen_at: lastSeenAt };
    return {
      id,
      device,
      kind,
      name,
      subject,
      fingerprint,
      status,
      present: Number(present),
      ...times,
      seen_position: present ? record.position : 0,
      finding_list: record.findings?.list ?? null,
      findings_since: record.findings?.since ?? null,
      earlier_findings: record.findings?.earlier ? JSON.stringify(record.findings.earlier) : null,
      record: JSON.stringify(record),
    };
  });
  const fixed = ["id", "device", "kind", "name", "first_seen_at"];
  const moving = Object.keys(rows[0] ?? {}).filter((column) => !fixed.includes(column));
  return insertRows("installations", rows, replacing("id", moving));
}

export type RecordOnHost = { record: InstallationRecord; hostname: string };

/** `clauses` follow `WHERE`, over the aliases `i` of `installations` and `d` of `devices`. */
export async function recordsOnHosts(store: Store, clauses: Sql): Promise<RecordOnHost[]> {
  const statement = sql`SELECT ${RECORD}, d.hostname FROM installations i JOIN devices d ON d.id = i.device WHERE ${clauses}`;
  const rows = await select<RecordRow & { hostname: string }>(store, statement);
  return rows.map((row) => ({ record: recordOf(row), hostname: row.hostname }));
}
