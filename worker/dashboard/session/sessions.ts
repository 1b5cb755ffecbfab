import { decodeBase64, encodeBase64 } from "hono/utils/encode";
import { sha256 } from "../../../shared/data/digest.ts";
import { randomHex } from "../../access/secrets.ts";
import type { Deps } from "../../deps.ts";
import { deleteSession, saveSession, sealedTokenOf } from "../../store/queries/sessions.ts";
import { HOUR, MINUTE, timeAfter } from "../../time.ts";

// A session is the token that it was opened with, encrypted under a secret that only the browser holds. Each request
// authenticates that token afresh, so a session ends with its token on every instance, and the database alone opens
// nothing.

export const LIFETIMES = { session: 12 * HOUR, link: 5 * MINUTE };
export type Kind = keyof typeof LIFETIMES;

const rowIdOf = (kind: Kind, secret: string): Promise<string> => sha256(`${kind} id ${secret}`);

export const formTokenOf = (secret: string): Promise<string> => sha256(`form ${secret}`);

async function keyOf(secret: string): Promise<CryptoKey> {
  const bytes = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(`key ${secret}`));
  return crypto.subtle.importKey("raw", bytes, "AES-GCM", false, ["encrypt", "decrypt"]);
}

/** Each key encrypts one message, so the nonce can be constant. */
const CIPHER = { name: "AES-GCM", iv: new Uint8Array(12) };

/** Returns the secret that opens it. */
export async function sealToken(deps: Deps, kind: Kind, token: string): Promise<{ secret: string; expiresAt: string }> {
  const secret = randomHex(32);
  const sealed = await crypto.subtle.encrypt(CIPHER, await keyOf(secret), new TextEncoder().encode(token));
  const expiresAt = timeAfter(deps.now(), LIFETIMES[kind]);
  await saveSession(deps, await rowIdOf(kind, secret), encodeBase64(sealed), expiresAt);
  return { secret, expiresAt };
}

/** A link works once. */
export async function unsealToken(deps: Deps, kind: Kind, secret: string): Promise<string | undefined> {
  const sealed = await sealedTokenOf(deps, await rowIdOf(kind, secret), kind === "link");
  return (
    sealed && new TextDecoder().decode(await crypto.subtle.decrypt(CIPHER, await keyOf(secret), decodeBase64(sealed)))
  );
}

export const endSession = async ({ store }: Deps, secret: string): Promise<void> =>
  deleteSession(store, await rowIdOf("session", secret));
