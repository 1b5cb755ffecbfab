import { type Failure, failure } from "../../shared/failure.ts";
import { inMib } from "../../shared/limits.ts";

const MIB = 1024 * 1024;

/** Bounds on what a server can make us hold or do. Those on definitions are in shared/limits.ts. */
export const STREAM_LIMITS = {
  messageBytes: 16 * MIB,
  noiseBytes: 16 * MIB,
  noiseLines: 100_000,
  serverRequests: 1_000,
  /** A cursor, or the id of a request. Both are kept, and sent back. */
  handleLength: 32_768,
  stderrLineBytes: 16_384,
  stderrLines: 1_000,
  quoteLength: 1_500,
} as const;

export const limitExceeded = (message: string): Failure =>
  failure(
    "limit-exceeded",
    message,
    "This is far beyond ordinary use. Disable the server until its publisher explains.",
  );

export const messageTooLarge = (): Failure =>
  limitExceeded(`The server sent a message over the limit of ${inMib(STREAM_LIMITS.messageBytes)}.`);

/** Shortens a server's own words. Redaction knows a secret only when it is whole, so no word is cut through. */
export function excerpt(text: string, length: number = STREAM_LIMITS.quoteLength): string {
  if (text.length <= length) return text;
  const words = text.slice(0, length + 1).split(/(?=\s)/);
  return `${words.slice(0, -1).join("")} […]`.trimStart();
}
