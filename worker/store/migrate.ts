import { failure } from "../../shared/failure.ts";
import { CURRENT_FORMAT, MIGRATIONS, OLDEST_FORMAT } from "./migrations/index.ts";
import { raw, sql } from "./sql.ts";
import { retryingConflicts, type Store, StoreFailure, select } from "./store.ts";

async function storedVersion(store: Store): Promise<number> {
  const latest = sql`SELECT COALESCE(MAX(version), 0) AS version FROM schema_migrations`;
  // Reading comes first, so that opening a current store takes no write lock.
  const rows = await select<{ version: number }>(store, latest).catch(async () => {
    await store.batch([sql`CREATE TABLE IF NOT EXISTS schema_migrations (version BIGINT PRIMARY KEY)`]);
    return select<{ version: number }>(store, latest);
  });
  return rows[0]?.version ?? 0;
}

/** Brings a store up to this version in one atomic step. Any number of processes may do so at once. */
export const migrate = (store: Store): Promise<void> =>
  retryingConflicts(async () => {
    const version = await storedVersion(store);
    if (version > CURRENT_FORMAT) {
      throw new StoreFailure(
        failure(
          "store-too-new",
          `The history database was written by a newer defwatch (format ${version}; this one reads up to ${CURRENT_FORMAT}). It was left untouched.`,
          "Upgrade defwatch, or point it at another database.",
        ),
      );
    }
    if (version > 0 && version < OLDEST_FORMAT) {
      throw new StoreFailure(
        failure(
          "store-unavailable",
          `The history database was written by a build from before the first release (format ${version}; this one reads from ${OLDEST_FORMAT}). It was left untouched.`,
          "Open it once with defwatch 0.1.0, which converts it, or move it aside to start a new history.",
        ),
      );
    }
    if (version === CURRENT_FORMAT) return;
    await store.batch(
      MIGRATIONS.filter(({ format }) => format > version).flatMap(({ format, statements }) => [
        sql`INSERT INTO schema_migrations (version) VALUES (${format})`,
        ...statements.map(raw),
      ]),
    );
  });
