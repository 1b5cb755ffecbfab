import * as z from "zod";
import { fail, failure, ok, type Result } from "../../shared/failure.ts";
import { visible } from "../../shared/text/visible.ts";
import type { ExportPage } from "../../shared/wire/archive.ts";
import type { Deps } from "../deps.ts";
import { CURRENT_FORMAT } from "../store/migrations/index.ts";
import { exportRows, isImporting, isInUse } from "../store/queries/archive.ts";
import { auditWrites } from "../store/queries/audit.ts";
import type { Value } from "../store/sql.ts";
import { StoreFailure, write } from "../store/store.ts";
import { NUMBERED_KEYS, TABLE_OF_SECRETS, TABLES, type Table } from "../store/tables.ts";

/** A table's name, then the key of the last row that was read from it, if any was. */
const Cursor = z.tuple([z.string()], z.union([z.string(), z.int()]));

function placeOf(cursor: string | undefined): { table: Table; after: Value[] } | undefined {
  try {
    const [name, ...after] = cursor === undefined ? [TABLES[0]?.name] : Cursor.parse(JSON.parse(cursor));
    const table = TABLES.find((known) => known.name === name);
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
  try {
    await write(store, auditWrites(now(), { by, action: "history.export", target: "history" }));
  } catch (error) {
    if (!(error instanceof StoreFailure)) throw error;
    // A store that can no longer be written is the one that most needs to be copied.
    console.error(`An export by ${visible(by)} is missing from the audit log. ${error.failure.message}`);
  }
}

export async function exportPage(deps: Deps, by: string, cursor: string | undefined): Promise<Result<ExportPage>> {
  const { store } = deps;
  if (await isImporting(store)) return fail(HALF_IMPORTED);
  const place = placeOf(cursor);
  if (place === undefined) {
    return fail(failure("invalid-request", "The cursor is not one that an export gave.", "Start again without it."));
  }
  const { table, after } = place;
  // The export is logged at the table of secrets, since a cursor could skip the first page.
  if (table.name === TABLE_OF_SECRETS) await auditExport(deps, by);
  const { rows, isFull } = await exportRows(store, table, after);

  const nextTable = TABLES[TABLES.indexOf(table) + 1];
  const next = isFull
    ? [table.name, ...table.key.map((column) => rows.at(-1)?.[column])]
    : nextTable && [nextTable.name];
  return ok({ format: CURRENT_FORMAT, table: table.name, rows, nextCursor: next ? JSON.stringify(next) : null });
}
