const encoder = new TextEncoder();

export const toHex = (bytes: Uint8Array): string =>
  Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");

let hash = async (text: string): Promise<string> =>
  toHex(new Uint8Array(await crypto.subtle.digest("SHA-256", encoder.encode(text))));

/** For a host with a SHA-256 of its own. WebCrypto hands each text to another thread, which costs more than the hash. */
export function hashWith(hexSha256: (text: string) => string): void {
  hash = async (text) => hexSha256(text);
}

export const sha256 = (text: string): Promise<string> => hash(text);
