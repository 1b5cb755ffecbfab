import { hash } from "node:crypto";
import { hashWith } from "../../shared/data/digest.ts";
import { fail, failure, ok, type Result } from "../../shared/failure.ts";
import type { Deps } from "../deps.ts";
import { migrate } from "../store/migrate.ts";
import { raw } from "../store/sql.ts";
import { type Store, StoreFailure, write } from "../store/store.ts";
import { TABLES } from "../store/tables.ts";
import { depsFrom, type WorkerEnvironment } from "./configure.ts";
import { openSqliteFile } from "./sqlite-file.ts";

async function openPostgres(url: string): Promise<Result<Store>> {
  const store = (await import("../store/postgres.ts")).postgresStore(url);
  try {
    await migrate(store);
    // ANALYZE is needed too, since the planner's statistics hold samples of the removed values.
    const rewrite = raw(
      `VACUUM (FULL, ANALYZE) ${[...TABLES.map(({ name }) => name), "renames", "clean_up", "tasks"].join(", ")}`,
    );
    return ok({ ...store, compact: () => write(store, [rewrite]) });
  } catch (error) {
    await store.close();
    if (error instanceof StoreFailure) return fail(error.failure);
    throw error;
  }
}

/** Opens and migrates a SQLite file or a `postgres://` database, on Node or Deno. */
export async function openStore(db: string): Promise<Result<Store>> {
  // Every host that comes this way has node:crypto.
  hashWith((text) => hash("sha256", text));
  if (!/^[a-z][\w+.-]+:\/\//i.test(db)) return openSqliteFile(db);
  if (/^postgres(ql)?:/i.test(db) && URL.canParse(db)) return openPostgres(db);
  // The URL is not quoted, because it may hold a password.
  const next = "Give a SQLite file, or postgres://USER:PASSWORD@HOST:PORT/DATABASE with the password percent-encoded.";
  return fail(failure("settings-invalid", "The database's URL is not a valid Postgres URL.", next));
}

export async function openDeps(db: string, env: WorkerEnvironment): Promise<Result<Deps>> {
  const store = await openStore(db);
  if (!store.ok) return store;
  const deps = await depsFrom(store.value, env);
  if (!deps.ok) await store.value.close();
  return deps;
}
