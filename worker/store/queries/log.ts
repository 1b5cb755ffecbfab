import type { Subtree } from "../../../shared/log/merkle.ts";
import { LOGGED, NUMBERED } from "../../../shared/log/records.ts";
import { insertRows, replacing } from "../insert.ts";
import { anyNumberOf, anyOf, raw, type Sql, sql } from "../sql.ts";
import { exists, type Store, select } from "../store.ts";

export type HeadRow = { checkpoint: string; signed_by: string; state: string; mac: string };
export type PendingRow = { ordinal: number; mac: string; body: string; counters: string };
export type EntryRow = { seq: number; leaf: string; hashes: string };

/** The latest signed checkpoint, as a value in another statement. */
export const CHECKPOINT: Sql = sql`(SELECT checkpoint FROM log_head WHERE slot = 1)`;

const HEAD = sql`SELECT checkpoint, signed_by, state, mac FROM log_head WHERE slot = 1`;

export const loadHead = async (store: Store): Promise<HeadRow | undefined> => (await select<HeadRow>(store, HEAD))[0];

const PAGE = { rows: 1_000, characters: 600_000 };

/** The head, and the oldest entries that wait. `hasMore` may be true though none is left. */
export async function loadUnsealed(store: Store): Promise<{ head?: HeadRow; pending: PendingRow[]; hasMore: boolean }> {
  // The head is read first: if another instance seals between the two, the guard then fails.
  const [[head], rows] = (await store.batch([
    HEAD,
    sql`SELECT ordinal, mac, body, counters, total FROM (
        SELECT *, SUM(LENGTH(body)) OVER (ORDER BY ordinal, mac) - LENGTH(body) AS ahead, COUNT(*) OVER () AS total
        FROM (SELECT * FROM log_pending ORDER BY ordinal, mac LIMIT ${PAGE.rows}) oldest) sized
      WHERE ahead < ${PAGE.characters} ORDER BY ordinal, mac`,
  ])) as [HeadRow[], (PendingRow & { total: number })[]];
  return { head, pending: rows, hasMore: rows.length === PAGE.rows || rows.length < (rows[0]?.total ?? 0) };
}

/** Put first in its batch. It breaks a constraint unless the head is still the one that `was` read. */
export const headWrite = ({ checkpoint, signed_by, state, mac }: HeadRow, was: HeadRow | undefined): Sql =>
  sql`INSERT INTO log_head (slot, checkpoint, signed_by, state, mac)
    VALUES (1, ${checkpoint}, ${signed_by}, ${state}, ${mac})
    ON CONFLICT (slot) DO UPDATE SET checkpoint = excluded.checkpoint, signed_by = excluded.signed_by,
      state = excluded.state, mac = CASE WHEN log_head.mac = ${was?.mac ?? null} THEN excluded.mac END`;

/** A row past the signed size is no part of the log, and must not stand in its way. */
export const entryWrites = (rows: EntryRow[]): Sql[] =>
  insertRows("log_entries", rows, replacing("seq", ["leaf", "hashes"]));

export const pendingDeletion = (rows: PendingRow[]): Sql =>
  sql`DELETE FROM log_pending
    WHERE ordinal <= ${rows.at(-1)?.ordinal ?? 0} AND mac IN ${anyOf(rows.map(({ mac }) => mac))}`;

export const LOG_DELETION: Sql[] = [sql`DELETE FROM log_entries`, sql`DELETE FROM log_pending`];

/** Whatever an unused store's log says, the archive's takes its place. */
export const HEAD_DELETION: Sql[] = [sql`DELETE FROM log_head`, sql`DELETE FROM log_entries`];

/** An entry that was sealed during an export is in the archive twice. Its id stands at the start of both. */
export const SEALED_PENDING_DELETION: Sql = sql`DELETE FROM log_pending
  WHERE substr(body, 1, 44) IN (SELECT substr(leaf, 1, 44) FROM log_entries)`;

export const isHeadless = (store: Store): Promise<boolean> =>
  exists(store, sql`SELECT 1 FROM log_entries WHERE NOT EXISTS (SELECT 1 FROM log_head) LIMIT 1`);

const COUNTER_COLUMNS = NUMBERED.map((name) => `(SELECT value FROM counters WHERE name = '${name}') AS last_${name}`);

type Counts = Record<string, number>;

/** As the last line of a leaf has them. */
const countersIn = (row: Counts): string => NUMBERED.map((name) => row[`last_${name}`] ?? 0).join(" ");

const countsOf = async (store: Store, columns: string[]): Promise<Counts> =>
  (await select<Counts>(store, raw(`SELECT ${columns.join(", ")}`)))[0] ?? {};

export const loadCounters = async (store: Store): Promise<string> => countersIn(await countsOf(store, COUNTER_COLUMNS));

/** Which of the logged tables have rows, and how far their numbers have come. */
export async function recordsHeld(store: Store): Promise<{ tables: string[]; counters: string }> {
  const names = Object.keys(LOGGED);
  const columns = names.map((name) => `(SELECT COUNT(*) FROM (SELECT 1 FROM ${name} LIMIT 1) one) AS ${name}`);
  const counts = await countsOf(store, [...columns, ...COUNTER_COLUMNS]);
  return { tables: names.filter((name) => counts[name] === 1), counters: countersIn(counts) };
}

/** Gives what looks up the stored hash of any of these subtrees. */
export async function loadSubtrees(store: Store, subtrees: Subtree[]): Promise<(subtree: Subtree) => string> {
  const places = anyNumberOf(subtrees.map(({ last }) => last));
  const statement = sql`SELECT seq, hashes FROM log_entries WHERE seq IN ${places}`;
  const rows = subtrees.length === 0 ? [] : await select<EntryRow>(store, statement);
  const hashes = new Map(rows.map((row) => [row.seq, row.hashes.split(" ")]));
  // A missing or damaged hash makes a proof that fails, which is the true answer.
  return ({ last, height }) => /^[0-9a-f]{64}$/.exec(hashes.get(last)?.[height] ?? "")?.[0] ?? "0".repeat(64);
}
