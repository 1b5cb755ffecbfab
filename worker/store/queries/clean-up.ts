// The queries that remove stored secrets. See worker/redaction/stored/.
import { insertRows, KEEP_EXISTING, type Row } from "../insert.ts";
import { allOf, anyOf, joined, raw, type Sql, sql, type Value } from "../sql.ts";
import { exists, type Store, select } from "../store.ts";

/** `step` is the table that is being rewritten, or `importing`, `compacting` or `done`. */
export type Progress = { turn: number; step: string; lastKey: Value[] };

export async function loadProgress(store: Store): Promise<Progress & { isInUse: boolean }> {
  const [{ turn = 0, step = "done", last_key = "[]", moves = 0 } = {}] = await select<{
    turn: number;
    step: string;
    last_key: string;
    moves: number;
  }>(store, sql`SELECT turn, step, last_key, (SELECT SUM(value) FROM counters) AS moves FROM clean_up`);
  return { turn, step, lastKey: JSON.parse(last_key), isInUse: moves > 0 };
}

/** Put first in a batch. It breaks a constraint unless the stored turn is the one before this. */
export const progressWrite = ({ turn, step, lastKey }: Progress): Sql =>
  sql`UPDATE clean_up SET turn = CASE WHEN turn = ${turn - 1} THEN turn + 1 END, step = ${step},
    last_key = ${JSON.stringify(lastKey)}`;

/** For each part of an archive whose rows may hold secrets. */
export const restartWrite = (isLastPart: boolean): Sql =>
  sql`UPDATE clean_up SET turn = turn + 1, step = ${isLastPart ? "manifests" : "importing"}, last_key = '[]'`;

/** Scheduled work keeps subjects as its cursors. */
export const ENDING_WRITES: Sql[] = [sql`DELETE FROM renames`, sql`DELETE FROM tasks`];

export type KeyedTable = { name: string; key: string[]; long?: string[] };

const PAGE = { rows: 500, characters: 500_000 };
const PAGE_OF_MANIFESTS = { rows: 100, characters: 4_000_000 };

const SIZE_OF_CONTENT = `(SELECT COALESCE(SUM(LENGTH(d.body) + 200), 0) FROM manifest_items i
  JOIN definitions d ON d.fingerprint = i.fingerprint WHERE i.manifest = manifests.fingerprint)`;

/** The rows after `lastKey` that make one page, which is at least one. A manifest weighs what its definitions do. */
export async function loadPage(
  store: Store,
  { name, key, long }: KeyedTable,
  lastKey: Value[],
): Promise<{ rows: Row[]; isLast: boolean }> {
  const page = name === "manifests" ? PAGE_OF_MANIFESTS : PAGE;
  const size = name === "manifests" ? SIZE_OF_CONTENT : (long?.map((column) => `LENGTH(${column})`).join(" + ") ?? "0");
  const keys = raw(key.join(", "));
  const bound = lastKey.map((value) => sql`${value}`);
  const candidates = sql`SELECT ${keys}, ${raw(size)} AS size FROM ${raw(name)}
    WHERE ${allOf(bound.length > 0 && sql`(${keys}) > (${joined(bound, ", ")})`)} ORDER BY ${keys} LIMIT ${page.rows}`;
  const rows = await select<Row>(
    store,
    sql`SELECT t.*, page.candidates FROM
      (SELECT ${keys}, SUM(size) OVER (ORDER BY ${keys}) - size AS ahead, COUNT(*) OVER () AS candidates
        FROM (${candidates}) sized) page
      JOIN ${raw(name)} t USING (${keys}) WHERE page.ahead < ${page.characters} ORDER BY ${keys}`,
  );
  return {
    rows: rows.map(({ candidates: _, ...row }) => row),
    isLast: rows.length < page.rows && rows.length === (rows[0]?.candidates ?? 0),
  };
}

/** Deletes these rows by their keys. */
export function deletionOf({ name, key }: KeyedTable, rows: Row[]): Sql[] {
  if (rows.length === 0) return [];
  const [first = ""] = key;
  const firsts = rows.map((row) => row[first] ?? "");
  const isNumbered = typeof firsts[0] === "number";
  // The first column lets the index narrow the search.
  const near = isNumbered
    ? sql`${raw(first)} BETWEEN ${Math.min(...firsts.map(Number))} AND ${Math.max(...firsts.map(Number))}`
    : sql`${raw(first)} IN ${anyOf(firsts.map(String))}`;
  const wholeKeys = anyOf(rows.map((row) => key.map((column) => row[column]).join(" ")));
  const wholeKey = raw(key.map((column) => `CAST(${column} AS TEXT)`).join(" || ' ' || "));
  return [sql`DELETE FROM ${raw(name)} WHERE ${near} AND ${wholeKey} IN ${wholeKeys}`];
}

/** Of two installations that became one, the one that was seen last stays. */
export const KEEP_LAST_SEEN = {
  onConflict: sql`ON CONFLICT (id) DO UPDATE SET subject = excluded.subject, fingerprint = excluded.fingerprint,
    status = excluded.status, present = excluded.present, last_seen_at = excluded.last_seen_at, record = excluded.record
    WHERE (excluded.present, excluded.last_seen_at) > (installations.present, installations.last_seen_at)`,
};

export const manifestDeletion = (manifests: string[]): Sql[] =>
  manifests.length === 0
    ? []
    : [
        sql`DELETE FROM manifest_items WHERE manifest IN ${anyOf(manifests)}`,
        sql`DELETE FROM manifests WHERE fingerprint IN ${anyOf(manifests)}`,
      ];

/** What was replaced and is no longer cited. */
export const LEFTOVER_DELETION: Sql[] = [
  sql`DELETE FROM definitions WHERE fingerprint IN (SELECT was FROM renames)
    AND NOT EXISTS (SELECT 1 FROM manifest_items i WHERE i.fingerprint = definitions.fingerprint)`,
  sql`DELETE FROM effects WHERE id IN
    (SELECT was FROM renames EXCEPT SELECT effect FROM changes WHERE effect IS NOT NULL)`,
];

export type RenameRow = { was: string; becomes: string; details: string };

export const hasRenames = (store: Store): Promise<boolean> => exists(store, sql`SELECT 1 FROM renames LIMIT 1`);

export const renameWrites = (rows: RenameRow[]): Sql[] => insertRows("renames", rows, KEEP_EXISTING);

/** `is_held` is 1 for a definition that some other manifest, in which it gives nothing away, still holds. */
export const loadRenames = async (store: Store, cited: string[]): Promise<(RenameRow & { is_held: number })[]> =>
  cited.length === 0
    ? []
    : select(
        store,
        sql`SELECT was, becomes, details,
            CASE WHEN EXISTS (SELECT 1 FROM manifest_items WHERE fingerprint = was) THEN 1 ELSE 0 END AS is_held
          FROM renames WHERE was IN ${anyOf(cited)} ORDER BY was, becomes`,
      );

/** A person may name a fingerprint by its start. */
export async function loadRenamesByStart(store: Store, starts: string[]): Promise<RenameRow[]> {
  if (starts.length === 0) return [];
  const length = Math.min(...starts.map((start) => start.length));
  return select(
    store,
    sql`SELECT was, becomes, details FROM renames
      WHERE substr(was, 1, ${raw(String(length))}) IN ${anyOf(starts.map((start) => start.slice(0, length)))}`,
  );
}

/** Those of these fingerprints that name a definition or a manifest in use. */
export async function contentAmong(store: Store, fingerprints: string[]): Promise<Set<string>> {
  const rows = await select<{ fingerprint: string }>(
    store,
    sql`SELECT fingerprint FROM manifests WHERE fingerprint IN ${anyOf(fingerprints)}
      UNION SELECT fingerprint FROM manifest_items WHERE fingerprint IN ${anyOf(fingerprints)}`,
  );
  return new Set(rows.map(({ fingerprint }) => fingerprint));
}

type OwnFindingRow = Record<"installation" | "id" | "first_seen_at" | "body", string>;

export const loadOwnFindings = (store: Store, installations: string[]): Promise<OwnFindingRow[]> =>
  select(
    store,
    sql`SELECT installation, id, first_seen_at, body FROM findings WHERE installation IN ${anyOf(installations)}`,
  );

export const ownFindingsDeletion = (installations: string[]): Sql =>
  sql`DELETE FROM findings WHERE installation IN ${anyOf(installations)}`;
