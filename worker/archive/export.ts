import * as z from "zod";
import { fail, failure, ok, type Result } from "../../shared/failure.ts";
import { CONTENT, LOG_START, LOG_TABLES, LOGGED } from "../../shared/log/records.ts";
import { visible } from "../../shared/text/visible.ts";
import type { ExportPage } from "../../shared/wire/archive.ts";
import type { Deps } from "../deps.ts";
import { seal } from "../log/seal.ts";
import { CURRENT_FORMAT } from "../store/migrations/index.ts";
import { exportRows, isImporting, isInUse } from "../store/queries/archive.ts";
import { auditWrites } from "../store/queries/audit.ts";
import { type HeadRow, loadCounters, loadHead } from "../store/queries/log.ts";
import type { Value } from "../store/sql.ts";
import { StoreFailure, write } from "../store/store.ts";
import { NUMBERED_KEYS, TABLE_OF_SECRETS, TABLES, type Table } from "../store/tables.ts";

/** A table's name, then the key of the last row that was read from it, if any was. */
const Cursor = z.tuple([z.string()], z.union([z.string(), z.int()]));

function placeOf(tables: Table[], cursor: string): { table: Table; after: Value[] } | undefined {
  try {
    const [name, ...after] = Cursor.parse(JSON.parse(cursor));
    const table = tables.find((known) => known.name === name);
    // Postgres refuses to compare text with a number, which would read as a fault of the store.
    const fits = (column: string, index: number): boolean =>
      typeof after[index] === (NUMBERED_KEYS.includes(column) ? "number" : "string");
    const isKey = after.length === table?.key.length && table.key.every(fits);
    return table && (after.length === 0 || isKey) ? { table, after } : undefined;
  } catch {
    return undefined;
  }
}

const HALF_IMPORTED = failure(
  "store-unavailable",
  "The database is part of the way through an import, so an archive of it would not be whole.",
  "Let the import end, or run it again, and then export.",
);

/** Logs an export, unless the store is unused: an audit entry would make it refuse a later import. */
async function auditExport({ store, now }: Deps, by: string): Promise<void> {
  if (!(await isInUse(store))) return;
  // Without the worker's key, the entry could not be logged, and would later look inserted.
  if (store.log === undefined && (await loadHead(store))) return;
  try {
    await write(store, auditWrites(now(), { by, action: "history.export", target: "history" }));
  } catch (error) {
    if (!(error instanceof StoreFailure)) throw error;
    // A store that can no longer be written is the one that most needs to be copied.
    console.error(`An export by ${visible(by)} is missing from the audit log. ${error.failure.message}`);
  }
}

/** A store that can no longer be written is exported with its last checkpoint, and the entries that wait. */
async function sealedHead(deps: Deps): Promise<HeadRow | undefined> {
  try {
    return (await seal(deps)).head;
  } catch (error) {
    if (!(error instanceof StoreFailure)) throw error;
    return loadHead(deps.store);
  }
}

/**
 * The worker may go on recording meanwhile. So the first page is a checkpoint and the counters, up to which every record
 * must be there, and the log is sealed again before it is read, so that it covers every record that is.
 */
async function pageOf(
  deps: Deps,
  tables: Table[],
  cursor: string | undefined,
  by?: string,
): Promise<Result<ExportPage>> {
  const { store } = deps;
  if (await isImporting(store)) return fail(HALF_IMPORTED);
  if (cursor === undefined) {
    const counters = await loadCounters(store);
    const head = await sealedHead(deps);
    const rows = head ? [{ checkpoint: head.checkpoint, counters }] : [];
    return ok({ format: CURRENT_FORMAT, table: LOG_START, rows, nextCursor: JSON.stringify([tables[0]?.name]) });
  }
  const place = placeOf(tables, cursor);
  if (place === undefined) {
    return fail(failure("invalid-request", "The cursor is not one that an export gave.", "Start again without it."));
  }
  const { table, after } = place;
  // The export is logged at the table of secrets, since a cursor could skip the first page.
  if (table.name === TABLE_OF_SECRETS && by !== undefined) await auditExport(deps, by);
  if (after.length === 0 && ["log_pending", "log_head"].includes(table.name)) await sealedHead(deps);
  const { rows, isFull } = await exportRows(store, table, after);

  const nextTable = tables[tables.indexOf(table) + 1];
  const next = isFull
    ? [table.name, ...table.key.map((column) => rows.at(-1)?.[column])]
    : nextTable && [nextTable.name];
  return ok({ format: CURRENT_FORMAT, table: table.name, rows, nextCursor: next ? JSON.stringify(next) : null });
}

export const exportPage = (deps: Deps, by: string, cursor: string | undefined): Promise<Result<ExportPage>> =>
  pageOf(deps, TABLES, cursor, by);

const VERIFIED = TABLES.filter(({ name }) => [...Object.keys(LOGGED), ...CONTENT, ...LOG_TABLES].includes(name));

/** The part of an export that `verify` reads. */
export const recordsPage = (deps: Deps, cursor: string | undefined): Promise<Result<ExportPage>> =>
  pageOf(deps, VERIFIED, cursor);
