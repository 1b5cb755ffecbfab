// The key that vouches for the log. It is made from a secret that the host keeps, and never enters the database.
import { fromBase64, fromHex, hmacOf, sha256, toHex } from "../../shared/data/digest.ts";
import { lazy } from "../../shared/data/memo.ts";
import type { Signer } from "../../shared/log/checkpoint.ts";

export type LogKey = {
  /** Shows the worker later that it wrote `text` itself. */
  mac: (text: string) => Promise<string>;
  /** Whether this worker, or another instance of it, made `mac` of a waiting entry. */
  wrote: (text: string, mac: string) => Promise<boolean>;
  signer: () => Promise<Signer>;
};

const encoder = new TextEncoder();

/** PKCS #8 for an Ed25519 key, up to its 32 bytes. WebCrypto takes a private key in no barer form. */
const PKCS8_START = "302e020100300506032b657004220420";

export const LEAST_SECRET_LENGTH = 32;

/** Devices see the public key and could test guesses against it, so each guess at a short secret is made slow. */
async function stretched(secret: string): Promise<string> {
  if (secret.length >= LEAST_SECRET_LENGTH) return secret;
  const material = await crypto.subtle.importKey("raw", encoder.encode(secret), "PBKDF2", false, ["deriveBits"]);
  // Cloudflare allows no more rounds.
  const rounds = { name: "PBKDF2", hash: "SHA-256", salt: encoder.encode("defwatch log"), iterations: 100_000 };
  return toHex(new Uint8Array(await crypto.subtle.deriveBits(rounds, material, 256)));
}

async function signerOf(seed: string): Promise<Signer> {
  const key = await crypto.subtle.importKey("pkcs8", fromHex(PKCS8_START + seed), "Ed25519", true, ["sign"]);
  const { x = "" } = await crypto.subtle.exportKey("jwk", key);
  const publicKey = toHex(fromBase64(x.replaceAll("-", "+").replaceAll("_", "/")));
  const sign = async (text: string): Promise<string> =>
    toHex(new Uint8Array(await crypto.subtle.sign("Ed25519", key, encoder.encode(text))));
  return { publicKey, sign };
}

const KEY_TEXT = /^dwl_[0-9a-f]{128}$/;

/** A secret that makes the same key as `secret`, and does not give it away. A host keeps this, and never an admin's token. */
export async function keyTextOf(secret: string): Promise<string> {
  if (KEY_TEXT.test(secret)) return secret;
  const material = await stretched(secret);
  return `dwl_${await sha256(`defwatch log mac\n${material}`)}${await sha256(`defwatch log\n${material}`)}`;
}

/** `peer` is the secret that an instance has if it lacks `secret`. Its entries are sealed, but it signs nothing. */
export async function logKeyFrom(secret: string, peer?: string): Promise<LogKey> {
  const text = await keyTextOf(secret);
  const [forEntries, seed] = [text.slice(-128, -64), text.slice(-64)];
  const mac = await hmacOf(fromHex(forEntries));
  const other = peer === undefined ? undefined : await logKeyFrom(peer);
  return {
    mac,
    wrote: async (body, given) => given === (await mac(body)) || given === (await other?.mac(body)),
    signer: lazy(() => signerOf(seed)),
  };
}
