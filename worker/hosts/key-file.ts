import { existsSync, linkSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { sha256 } from "../../shared/data/digest.ts";
import { fail, failure, messageOf, ok, type Result } from "../../shared/failure.ts";
import { randomHex } from "../access/secrets.ts";
import { ownState } from "../log/head.ts";
import { keyTextOf, LEAST_SECRET_LENGTH, logKeyFrom } from "../store/log-key.ts";
import { loadHead } from "../store/queries/log.ts";
import type { Store } from "../store/store.ts";

function create(file: string, secret = randomHex(32)): boolean {
  const draft = `${file}.${randomHex(8)}.tmp`;
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writeFileSync(draft, `${secret}\n`, { mode: 0o600, flag: "wx", flush: true });
    // Unlike a rename, a link never replaces a key that another process has just made and used.
    linkSync(draft, file);
    return true;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EEXIST";
  } finally {
    if (existsSync(draft)) rmSync(draft);
  }
}

function read(file: string): string | undefined {
  try {
    return readFileSync(file, "utf8").trim();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
    return create(file) ? readFileSync(file, "utf8").trim() : undefined;
  }
}

/** The secret of the log's key, made on first use. None if it cannot be, so that a copy on a read-only disk still opens. */
export function secretInFile(file: string): Result<string | undefined> {
  try {
    const secret = read(file);
    if (secret === undefined || (secret.length >= LEAST_SECRET_LENGTH && /^[!-~]+$/.test(secret))) return ok(secret);
    const next = "Restore it from a backup. Or delete it, and run `defwatch verify` to go on with a new key.";
    return fail(failure("state-damaged", `${file} does not hold the key that seals the history.`, next));
  } catch (error) {
    const message = `The key that seals the history could not be read: ${messageOf(error)}`;
    return fail(failure("state-unwritable", message, "Check the permissions of its folder, or set DEFWATCH_LOG_KEY."));
  }
}

const POSTGRES_KEY = /^postgres(-[0-9a-f]{8})?\.key$/;

/** A folder that cannot be listed holds none, since a worker on Postgres needs no disk. */
function keyFilesIn(folder: string): string[] {
  try {
    return readdirSync(folder).filter((name) => POSTGRES_KEY.test(name));
  } catch {
    return [];
  }
}

/** The secret in `folder` that the log of `store` was sealed with. The folder may have served other databases too. */
export async function keptSecretOf(store: Store, folder: string): Promise<Result<string | undefined>> {
  const names = keyFilesIn(folder);
  const head = names.length > 0 ? await loadHead(store) : undefined;
  for (const name of head ? names : []) {
    const secret = secretInFile(join(folder, name));
    if (!secret.ok || (secret.value && (await ownState(await logKeyFrom(secret.value), head)))) return secret;
  }
  return ok(undefined);
}

/**
 * Instances that share Postgres make their key from the admin token that they share. Each keeps it, so that the token
 * can be rotated. None if it cannot be kept.
 */
export async function keepSecret(folder: string, token: string | undefined): Promise<Result<string | undefined>> {
  if (token === undefined) return secretInFile(join(folder, "postgres.key"));
  const secret = await keyTextOf(token);
  const file = join(folder, `postgres-${(await sha256(secret)).slice(0, 8)}.key`);
  return ok(existsSync(file) || create(file, secret) ? secret : undefined);
}
