import { fail, failure, ok, type Result } from "../../shared/failure.ts";
import type { ImportPart, ImportReceipt } from "../../shared/wire/archive.ts";
import type { Deps } from "../deps.ts";
import { CURRENT_FORMAT } from "../store/migrations/index.ts";
import { importOf, importWrites } from "../store/queries/archive.ts";
import { auditWrites } from "../store/queries/audit.ts";
import { restartWrite } from "../store/queries/clean-up.ts";
import { Conflict } from "../store/store.ts";
import { TABLES } from "../store/tables.ts";
import { cleanUpStore } from "../upgrade/index.ts";

/** Older formats were written before the worker redacted what it received. */
const FIRST_FORMAT_WITHOUT_SECRETS = 5;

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

  try {
    await store.batch([
      ...importWrites(part),
      ...(format < FIRST_FORMAT_WITHOUT_SECRETS ? [restartWrite(isLast)] : []),

      ...(isLast ? auditWrites(now(), { by, action: "history.import", target: archive }) : []),
    ]);
  } catch (error) {
    if (error instanceof Conflict) return fail(NOT_EMPTY);
    throw error;
  }
  // Removes the archive's secrets now. On a host that limits a request's statements, later requests do it.
  if (isLast && deps.queryLimit === undefined) await cleanUpStore(deps);
  return ok({ rows: rows.length });
}
