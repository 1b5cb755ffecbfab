import { sha256, toHex } from "../../shared/data/digest.ts";
import { fail, failure, ok, type Result } from "../../shared/failure.ts";

export const randomHex = (bytes: number): string => toHex(crypto.getRandomValues(new Uint8Array(bytes)));

/** Names a token, key, webhook or decision. It is no secret. */
export const newId = (): string => randomHex(6);

export const newDeviceId = (): string => randomHex(16);

const PREFIXES = { device: "dwd", reader: "dwr", admin: "dwa", enrolment: "dwk" } as const;

/** The prefix tells people and secret scanners what they have found. It grants nothing. */
export const newSecret = (role: keyof typeof PREFIXES): string => `${PREFIXES[role]}_${randomHex(24)}`;

/** A secret that only someone who knows all of `parts` can arrive at. At least one of them must be random. */
export const derivedSecret = async (role: keyof typeof PREFIXES, parts: string[]): Promise<string> =>
  `${PREFIXES[role]}_${(await sha256(JSON.stringify([role, ...parts]))).slice(0, 48)}`;

export const isIssuedSecret = (text: string): boolean => /^dw[drak]_[0-9a-f]{48}$/.test(text);

export function checkExpiry(expiresAt: string | undefined, now: Date): Result<void> {
  if (expiresAt === undefined || expiresAt > now.toISOString()) return ok(undefined);
  return fail(failure("invalid-request", `The expiry ${expiresAt} has already passed.`, "Give a time in the future."));
}
