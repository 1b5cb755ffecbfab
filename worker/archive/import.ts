import { fail, failure, ok, type Result } from "../../shared/failure.ts";
import { LOG_START } from "../../shared/log/records.ts";
import type { ImportPart, ImportReceipt } from "../../shared/wire/archive.ts";
import type { Principal } from "../access/principal.ts";
import type { Deps } from "../deps.ts";
import { CURRENT_FORMAT } from "../store/migrations/index.ts";
import { importOf, importWrites } from "../store/queries/archive.ts";
import { auditWrites } from "../store/queries/audit.ts";
import { restartWrite } from "../store/queries/clean-up.ts";
import { HEAD_DELETION } from "../store/queries/log.ts";
import { Conflict } from "../store/store.ts";
import { OWN_FINDINGS, TABLES } from "../store/tables.ts";
import { cleanUpStore } from "../upgrade/index.ts";

/** Older formats were written before the worker redacted what it received. */
const FIRST_FORMAT_WITHOUT_SECRETS = 5;

const NOT_EMPTY = failure(
  "store-not-empty",
  "The database has history of its own, or part of another archive, so this one was not imported.",
  "Import into a new database, before any token is made or any device reports.",
);

/** Adds one part of an archive to a store that is otherwise unused. A part that is sent again adds nothing. */
export async function importPart(deps: Deps, principal: Principal, part: ImportPart): Promise<Result<ImportReceipt>> {
  const { store, now } = deps;
  const { archive, format, table, rows, isLast } = part;
  if (format > CURRENT_FORMAT) {
    const message = `The archive was written by a newer defwatch (format ${format}; this one reads up to ${CURRENT_FORMAT}).`;
    return fail(failure("invalid-request", message, "Upgrade the worker, then import it again."));
  }
  const isOld = format < FIRST_FORMAT_WITHOUT_SECRETS;
  if (table !== LOG_START && ![...TABLES, ...(isOld ? [OWN_FINDINGS] : [])].some(({ name }) => name === table)) {
    return fail(failure("invalid-request", `There is no table "${table}".`, "Import a file that `export` wrote."));
  }
  const known = await importOf(store);
  if (known?.archive === archive && known.is_finished === 1) return ok({ rows: rows.length });

  // Without a key, an audit entry could not be logged, and would later look inserted.
  const isAudited = isLast && (isOld || store.log !== undefined);
  try {
    await store.batch([
      ...importWrites(part),
      // An old archive has no log. One begins when its secrets have been removed.
      ...(isOld ? [restartWrite(isLast), ...HEAD_DELETION] : []),
      ...(isAudited ? auditWrites(now(), { by: principal.name, action: "history.import", target: archive }) : []),
    ]);
  } catch (error) {
    if (error instanceof Conflict) return fail(NOT_EMPTY);
    throw error;
  }
  if (isLast) await (await import("../log/accept.ts")).takeOverLog(deps, principal);
  // Removes the archive's secrets now. On a host that limits a request's statements, later requests do it.
  if (isLast && deps.queryLimit === undefined) await cleanUpStore(deps);
  return ok({ rows: rows.length });
}
