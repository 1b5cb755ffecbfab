import type { Installation } from "../../../shared/wire/installation.ts";
import type { InstallationRecord } from "../../history/record.ts";
import { insertRows, replacing } from "../insert.ts";
import { type Page, type PageQuery, pageOf } from "../page.ts";
import { allOf, anyOf, matching, type Sql, sql } from "../sql.ts";
import { type Db, type Store, select } from "../store.ts";

export type InstallationFilter = { device?: string; name?: string; subject?: string };

/** In order of id. Without a limit, all that match. */
export async function loadRecords(
  db: Db,
  query: InstallationFilter & Partial<PageQuery> & { ids?: string[] },
): Promise<InstallationRecord[]> {
  if (query.ids?.length === 0) return [];
  const rows = await select<{ record: string }>(
    db.store,
    sql`SELECT record FROM installations WHERE ${allOf(
      query.cursor !== undefined && sql`id > ${query.cursor}`,
      query.ids && sql`id IN ${anyOf(query.ids)}`,
      matching("device", query.device),
      matching("name", query.name),
      matching("subject", query.subject),
    )} ORDER BY id ${query.limit === undefined ? sql`` : sql`LIMIT ${query.limit}`}`,
  );
  return rows.map(({ record }) => JSON.parse(record));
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
      record: JSON.stringify(record),
    };
  });
  return insertRows(
    "installations",
    rows,
    replacing("id", ["subject", "fingerprint", "status", "present", "last_seen_at", "record"]),
  );
}

export type RecordOnHost = { record: InstallationRecord; hostname: string };

/** `clauses` follow `WHERE`, over the aliases `i` of `installations` and `d` of `devices`. */
export async function recordsOnHosts(store: Store, clauses: Sql): Promise<RecordOnHost[]> {
  const statement = sql`SELECT i.record, d.hostname FROM installations i JOIN devices d ON d.id = i.device WHERE ${clauses}`;
  const rows = await select<{ record: string; hostname: string }>(store, statement);
  return rows.map(({ record, hostname }) => ({ record: JSON.parse(record), hostname }));
}
