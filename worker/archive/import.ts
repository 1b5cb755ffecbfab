import type { ImportPart, ImportReceipt } from "../../shared/archive.ts";
import { fail, failure, ok, type Result } from "../../shared/failure.ts";
import { auditWrites } from "../access/audit.ts";
import type { Deps } from "../deps.ts";
import { cleanUpStore } from "../redaction/stored/index.ts";
import { restartWrite } from "../store/clean-up.ts";
import { insertRows, KEEP_EXISTING, replacing } from "../store/insert.ts";
import { CURRENT_FORMAT } from "../store/migrations/index.ts";
import { sql } from "../store/sql.ts";
import { Conflict, type Store, select } from "../store/store.ts";
import { TABLES } from "./tables.ts";

/** Older formats were written before the worker redacted what it received. */
const FIRST_FORMAT_WITHOUT_SECRETS = 5;

type ImportRow = { archive: string; is_finished: number };

const importOf = async (store: Store): Promise<ImportRow | undefined> =>
  (await select<ImportRow>(store, sql`SELECT archive, is_finished FROM imports`))[0];

/** Until an import ends, the store holds half a history, which nothing should act on. */
export const isImporting = async (store: Store): Promise<boolean> => (await importOf(store))?.is_finished === 0;

const NOT_EMPTY = failure(
  "store-not-empty",
  "The database has history of its own, or part of another archive, so this one was not imported.",
  "Import into a new database, before any token is made or any device reports.",
);

/** Adds one part of an archive to a store that is otherwise unused. A part that is sent again adds nothing. */
export async function importPart(deps: Deps, by: string, part: ImportPart): Promise<Result<ImportReceipt>> {
  const { store, now } = deps;
  const { archive, format, table, rows, isLast } = part;
  if (format > CURRENT_FORMAT) {
    const message = `The archive was written by a newer defwatch (format ${format}; this one reads up to ${CURRENT_FORMAT}).`;
    return fail(failure("invalid-request", message, "Upgrade the worker, then import it again."));
  }
  if (!TABLES.some(({ name }) => name === table)) {
    return fail(failure("invalid-request", `There is no table "${table}".`, "Import a file that `export` wrote."));
  }
  const known = await importOf(store);
  if (known?.archive === archive && known.is_finished === 1) return ok({ rows: rows.length });

  // The NOT NULL of `archive` is the guard: it takes the same archive as before, and counters that have never moved.
  const ifUnused = sql`CASE WHEN (SELECT SUM(value) FROM counters) = 0 THEN ${archive} END`;
  try {
    await store.batch([
      sql`INSERT INTO imports (slot, archive, is_finished) VALUES (1, ${ifUnused}, ${Number(isLast)})
        ON CONFLICT (slot) DO UPDATE SET is_finished = excluded.is_finished,
          archive = CASE WHEN imports.archive = excluded.archive THEN excluded.archive END`,
      ...insertRows(table, rows, table === "counters" ? replacing("name", ["value"]) : KEEP_EXISTING),
      ...(format < FIRST_FORMAT_WITHOUT_SECRETS ? [restartWrite(isLast)] : []),
      // Whatever scheduled work has finished, it did on an empty store.
      sql`DELETE FROM tasks`,
      ...(isLast ? auditWrites(now(), { by, action: "history.import", target: archive }) : []),
    ]);
  } catch (error) {
    if (error instanceof Conflict) return fail(NOT_EMPTY);
    throw error;
  }
  // Where the host limits one request's statements, the next requests do it.
  if (isLast && deps.queryLimit === undefined) await cleanUpStore(deps);
  return ok({ rows: rows.length });
}
