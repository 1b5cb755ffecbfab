import { createHmac, hash } from "node:crypto";
import { gunzipSync } from "node:zlib";
import { hashWith, hmacWith } from "../../shared/data/digest.ts";
import { type Failure, fail, failure, messageOf, ok, type Result } from "../../shared/failure.ts";
import { gunzipWith } from "../api/body.ts";
import type { Deps } from "../deps.ts";
import { migrate } from "../store/migrate.ts";
import { raw } from "../store/sql.ts";
import { type Store, StoreFailure, write } from "../store/store.ts";
import { OWN_FINDINGS, TABLES } from "../store/tables.ts";
import { depsFrom, tokenForLog, type WorkerEnvironment } from "./configure.ts";
import { keepSecret, keptSecretOf, secretInFile } from "./key-file.ts";
import { openSqliteFile } from "./sqlite-file.ts";

/** Refusals that another try would not change, by the words of Postgres, PgBouncer and the TLS libraries. */
const ADVICE: [RegExp, string][] = [
  [/no encryption|SSL (?:is )?required|SSL off/i, "Add ?sslmode=verify-full to its URL."],
  [
    /certificate/i,
    "Use a name that the certificate has, and add &sslrootcert=FILE to the URL if its authority is private.",
  ],
  [
    /startup parameter|configuration parameter/i,
    "Take that parameter out of its URL, and set it on the database's role.",
  ],
];

const withAdvice = (reason: Failure): Failure => ({
  ...reason,
  next: ADVICE.find(([words]) => words.test(reason.message))?.[1] ?? reason.next,
});

async function openPostgres(url: string): Promise<Result<Store>> {
  const { postgresStore } = await import("../store/postgres.ts");
  let store: Store;
  try {
    store = postgresStore(url);
  } catch (error) {
    const message = `The settings in the database's URL could not be used: ${messageOf(error)}`;
    return fail(failure("settings-invalid", message, "Check what follows its `?`, such as the file of sslrootcert."));
  }
  try {
    await migrate(store);
    // ANALYZE is needed too, since the planner's statistics hold samples of the removed values.
    const rewrite = raw(
      `VACUUM (FULL, ANALYZE) ${[...TABLES.map(({ name }) => name), OWN_FINDINGS.name, "renames", "clean_up", "tasks"].join(", ")}`,
    );
    return ok({ ...store, compact: () => write(store, [rewrite]) });
  } catch (error) {
    await store.close();
    if (error instanceof StoreFailure) return fail(withAdvice(error.failure));
    throw error;
  }
}

const isUrl = (db: string): boolean => /^[a-z][\w+.-]+:\/\//i.test(db);

/** Opens and migrates a SQLite file or a `postgres://` database, on Node or Deno. */
export async function openStore(db: string): Promise<Result<Store>> {
  // Every host that comes this way has node:crypto and node:zlib.
  gunzipWith((bytes, most) => gunzipSync(bytes, { maxOutputLength: most }));
  hashWith((data) => hash("sha256", data));
  hmacWith((key, text) => createHmac("sha256", key).update(text).digest("hex"));
  if (!isUrl(db)) return openSqliteFile(db);
  if (/^postgres(ql)?:/i.test(db) && URL.canParse(db)) return openPostgres(db);
  // The URL is not quoted, because it may hold a password.
  const next = "Give a SQLite file, or postgres://USER:PASSWORD@HOST:PORT/DATABASE with the password percent-encoded.";
  return fail(failure("settings-invalid", "The database's URL is not a valid Postgres URL.", next));
}

/** Where this machine keeps the keys of logs on Postgres. Only a worker that serves adds to them. */
export type KeyFolder = { path?: string; isServing: boolean };

const KEY_NOT_KEPT =
  "The key that seals history is made from DEFWATCH_ADMIN_TOKEN and cannot be kept here, so rotating the token would stop the sealing. Set DEFWATCH_LOG_KEY.";

/** A SQLite file has its key beside it. */
async function logSecretFor(
  db: string,
  store: Store,
  env: WorkerEnvironment,
  keys?: KeyFolder,
): Promise<Result<string | undefined>> {
  if (env.DEFWATCH_LOG_KEY?.trim() || db === ":memory:") return ok(undefined);
  if (!isUrl(db)) return secretInFile(`${db}.key`);
  if (keys?.path === undefined) return ok(undefined);
  const kept = await keptSecretOf(store, keys.path);
  return kept.ok && kept.value === undefined && keys.isServing ? keepSecret(keys.path, tokenForLog(env)) : kept;
}

export async function openDeps(
  db: string,
  env: WorkerEnvironment,
  keys?: KeyFolder,
  memoryBytes?: number,
): Promise<Result<Deps>> {
  const store = await openStore(db);
  if (!store.ok) return store;
  const secret = await logSecretFor(db, store.value, env, keys);
  const host = { hasPeers: isUrl(db), memoryBytes };
  const deps = secret.ok ? await depsFrom(store.value, env, { ...host, logSecret: secret.value }) : secret;
  if (!deps.ok) await store.value.close();
  else if (keys?.isServing && isUrl(db) && secret.ok && !secret.value && tokenForLog(env)) console.error(KEY_NOT_KEPT);
  return deps;
}
