import { remembering } from "../../shared/data/memo.ts";

/** What the byte-order mark says. A file without one is UTF-8. */
export function encodingOf([first, second]: Buffer): "utf-8" | "utf-16le" | "utf-16be" {
  if (first === 0xff && second === 0xfe) return "utf-16le";
  return first === 0xfe && second === 0xff ? "utf-16be" : "utf-8";
}

const decoderOf = remembering((encoding) => new TextDecoder(encoding, { fatal: true }));

const PLAIN_ASCII = /[a-z]{3}[ -~\t\n]{13}/;

/**
 * Detects a plain script behind a UTF-16 mark: a shell would run it, while analysis would see only noise.
 * Real UTF-16 has NUL bytes, in every space and line end, and no long run of ASCII bytes.
 */
const isFalselyMarked = (bytes: Buffer): boolean =>
  encodingOf(bytes) !== "utf-8" &&
  bytes.length > 2 &&
  (!bytes.includes(0) || PLAIN_ASCII.test(bytes.toString("latin1")));

/** Binary data, and UTF-16 with no mark, can be valid UTF-8. One stray NUL must not keep a text from analysis. */
const CLOSE_NULS = /\0.?\0/s;

/**
 * The same text however it was saved, or undefined if the bytes are not text.
 * A lone CR among other line ends stays, since it can hide text on a terminal.
 */
export function decodeText(bytes: Buffer): string | undefined {
  let text: string;
  try {
    text = decoderOf(encodingOf(bytes)).decode(bytes);
  } catch {
    return undefined;
  }
  if (isFalselyMarked(bytes) || CLOSE_NULS.test(text)) return undefined;
  return text.replaceAll(text.includes("\n") ? "\r\n" : "\r", "\n");
}

/** Completes a sentence about a file that `decodeText` refused. */
export const NOT_TEXT = "is neither UTF-8 text nor UTF-16 with a byte-order mark";

export function jsonOrNothing(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
