const encoder = new TextEncoder();

const HEX = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, "0"));

export const toHex = (bytes: Uint8Array): string => bytes.reduce((hex, byte) => hex + HEX[byte], "");

type Bytes = Uint8Array<ArrayBuffer>;

export function fromHex(hex: string): Bytes {
  const bytes = new Uint8Array(hex.length >> 1);
  for (let index = 0; index < bytes.length; index++)
    bytes[index] = Number.parseInt(hex.slice(2 * index, 2 * index + 2), 16);
  return bytes;
}

/** For keys and hashes, which are short. */
export const toBase64 = (bytes: Uint8Array): string => btoa(String.fromCharCode(...bytes));

export const fromBase64 = (text: string): Bytes => Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0));

let hash = async (data: string | Bytes): Promise<string> =>
  toHex(new Uint8Array(await crypto.subtle.digest("SHA-256", typeof data === "string" ? encoder.encode(data) : data)));

/** For a host with a SHA-256 of its own. WebCrypto hands each text to another thread, which costs more than the hash. */
export function hashWith(hexSha256: (data: string | Bytes) => string): void {
  hash = async (data) => hexSha256(data);
}

export const sha256 = (data: string | Bytes): Promise<string> => hash(data);

type Hmac = (key: Bytes, text: string) => string;

let hostsHmac: Hmac | undefined;

/** As `hashWith`, for HMAC-SHA-256. */
export function hmacWith(hexHmac: Hmac): void {
  hostsHmac = hexHmac;
}

/** Gives what works out a text's HMAC-SHA-256 under `key`, in hex. */
export async function hmacOf(key: Bytes): Promise<(text: string) => Promise<string>> {
  const quick = hostsHmac;
  if (quick) return async (text) => quick(key, text);
  const imported = await crypto.subtle.importKey("raw", key, { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  return async (text) => toHex(new Uint8Array(await crypto.subtle.sign("HMAC", imported, encoder.encode(text))));
}
