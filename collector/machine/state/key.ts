import { createHmac, randomBytes, randomUUID } from "node:crypto";
import { existsSync, linkSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { fail, failure, ok, type Result } from "../../../shared/failure.ts";
import { readCache, stateUnwritable, writePrivateFile } from "./files.ts";

/** Hashes with a key of this machine, since a plain hash of an entry would let a weak secret in it be guessed. */
export type KeyedHash = (text: string) => string;

const Key = z.string().regex(/^[0-9a-f]{64}$/);

const keyFile = (folder: string): string => join(folder, "key.json");

export const hasKey = (folder: string): boolean => existsSync(keyFile(folder));

export function readKey(folder: string): Result<KeyedHash> {
  const key = readCache(keyFile(folder), Key);
  if (key !== undefined) return ok((text) => createHmac("sha256", key).update(text).digest("hex"));
  return fail(
    failure(
      "state-damaged",
      `${keyFile(folder)} is missing or damaged, so remembered answers cannot be read.`,
      "Run `defwatch consent revoke --all`, then answer again.",
    ),
  );
}

export function createKey(folder: string): Result<KeyedHash> {
  const draft = join(folder, `${randomUUID()}.tmp`);
  const written = writePrivateFile(draft, JSON.stringify(randomBytes(32).toString("hex")));
  if (!written.ok) return written;
  try {
    // Unlike a rename, a link never replaces a key that another scan has just made and used.
    linkSync(draft, keyFile(folder));
  } catch (error) {
    if (!hasKey(folder)) return fail(stateUnwritable(keyFile(folder), error));
  } finally {
    rmSync(draft, { force: true });
  }
  return readKey(folder);
}
