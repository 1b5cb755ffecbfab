import { groupBy } from "../../../shared/data/collections.ts";
import type { Item, Launch } from "../../../shared/wire/definition.ts";
import type { Version } from "../../../shared/wire/installation.ts";
import type { InstallationRecord } from "../../history/record.ts";
import type { PageQuery } from "../page.ts";
import { allOf, anyOf, contains, matching, type Sql, sql } from "../sql.ts";
import { column, type Db, type Store, select } from "../store.ts";
import { type RecordOnHost, recordsOnHosts } from "./installations.ts";

export type VersionRow = {
  installation: string;
  subject: string;
  event: Version["event"];
  manifest: string;
  seen_by: string;
  seen_at: string;
  is_match: number;
};

/** `manifest` is the column that holds one, in a table that also has `subject`. */
export const isWanted = ({ subject, definitions, manifests }: Wanted, manifest: Sql): Sql =>
  subject === undefined
    ? sql`${manifest} IN (SELECT manifest FROM manifest_items WHERE fingerprint IN ${anyOf(definitions)}
        UNION SELECT fingerprint FROM manifests WHERE fingerprint IN ${anyOf(manifests)})`
    : sql`subject = ${subject}`;

export type Evidence = {
  versions: Map<string, VersionRow[]>;
  /** The installations whose present state matches. */
  matchesNow: Set<string>;
  /** These two are by manifest. */
  items: Map<string, (Item & { manifest: string })[]>;
  launches: Map<string, { body: string }[]>;
};

export async function loadEvidence(db: Db, wanted: Wanted, records: InstallationRecord[]): Promise<Evidence> {
  const ids = anyOf(records.map(({ installation }) => installation.id));
  const isMatch = isWanted(wanted, sql`manifest`);
  const manifests = sql`SELECT manifest FROM versions WHERE installation IN ${ids} AND ${isMatch}
    UNION SELECT fingerprint FROM installations WHERE id IN ${ids}`;
  const [versions, matchesNow, items, launches] = (await db.store.batch([
    sql`SELECT installation, subject, event, manifest, seen_by, seen_at, CASE WHEN ${isMatch} THEN 1 ELSE 0 END AS is_match
      FROM versions WHERE installation IN ${ids} ORDER BY seq`,
    sql`SELECT id FROM installations WHERE id IN ${ids} AND ${isWanted(wanted, sql`fingerprint`)}`,
    sql`SELECT manifest, kind, name, fingerprint FROM manifest_items
      WHERE manifest IN (${manifests}) AND fingerprint IN ${anyOf(wanted.definitions)} ORDER BY manifest, ordinal`,
    sql`SELECT i.manifest, d.body FROM manifest_items i JOIN definitions d ON d.fingerprint = i.fingerprint
      WHERE i.manifest IN (${manifests}) AND i.kind = 'launch'`,
  ])) as [VersionRow[], { id: string }[], (Item & { manifest: string })[], { manifest: string; body: string }[]];
  return {
    versions: groupBy(versions, (row) => row.installation),
    matchesNow: new Set(matchesNow.map(({ id }) => id)),
    items: groupBy(items, (row) => row.manifest),
    launches: groupBy(launches, (row) => row.manifest),
  };
}

/** What a question comes to: a subject, or the stored definitions and manifests that it names. */
export type Wanted = { subject?: string; definitions: string[]; manifests: string[] };

/** Their fingerprints are bound as one value, which D1 limits to 2 MB. */
export const MATCHES_ALLOWED = 20_000;

/** Bodies are JSON, so the text is escaped as they are. */
const bodyContains = (text: string): Sql => contains("body", JSON.stringify(text).slice(1, -1));

async function fingerprintsIn(db: Db, table: Sql, condition: Sql): Promise<string[]> {
  return column(db.store, sql`SELECT fingerprint FROM ${table} WHERE ${condition} LIMIT ${MATCHES_ALLOWED + 1}`);
}

export async function launchesWith(db: Db, text: string, isMatch: (launch: Launch) => boolean): Promise<string[]> {
  const rows = await select<{ fingerprint: string; body: string }>(
    db.store,
    sql`SELECT fingerprint, body FROM definitions WHERE kind = 'launch' AND ${bodyContains(text)}`,
  );
  return rows.filter(({ body }) => isMatch(JSON.parse(body))).map(({ fingerprint }) => fingerprint);
}

export const definitionsContaining = (db: Db, text: string): Promise<string[]> =>
  fingerprintsIn(db, sql`definitions`, bodyContains(text));

export async function contentStartingWith(db: Db, prefix: string): Promise<Wanted> {
  const hasPrefix = sql`fingerprint BETWEEN ${prefix.padEnd(64, "0")} AND ${prefix.padEnd(64, "f")}`;
  return {
    definitions: await fingerprintsIn(db, sql`definitions`, hasPrefix),
    manifests: await fingerprintsIn(db, sql`manifests`, hasPrefix),
  };
}

/** Every installation that has, or ever had, what is wanted, by device. It gives one more than a page holds. */
export function installationsWith(
  store: Store,
  wanted: Wanted,
  query: PageQuery & { device?: string },
): Promise<RecordOnHost[]> {
  const [device = "", id = ""] = query.cursor?.split("/") ?? [];
  const conditions = allOf(
    sql`i.id IN (SELECT installation FROM versions WHERE ${isWanted(wanted, sql`manifest`)}
      UNION SELECT id FROM installations WHERE ${isWanted(wanted, sql`fingerprint`)})`,
    sql`(i.device, i.id) > (${device}, ${id})`,
    matching("i.device", query.device),
  );
  return recordsOnHosts(store, sql`${conditions} ORDER BY i.device, i.id LIMIT ${query.limit + 1}`);
}
