import { remembering } from "../../../shared/memo.ts";

/** Words with single bytes between them, which text in UTF-16 does not have. */
const PLAIN_WORDS = /(?:[!-~]{1,24} ){4}/;

export function encodingOf(bytes: Buffer): "utf-8" | "utf-16le" | "utf-16be" {
  const [first, second] = bytes;
  const marked =
    first === 0xff && second === 0xfe ? "utf-16le" : first === 0xfe && second === 0xff ? "utf-16be" : undefined;
  // An agent that assumes UTF-8 would read such words, so a false mark must not turn them into noise for us.
  return marked === undefined || PLAIN_WORDS.test(bytes.toString("latin1")) ? "utf-8" : marked;
}

const decoderOf = remembering((encoding) => new TextDecoder(encoding));

/** The same text however it was saved. A lone CR among other line ends stays, since it can hide text on a terminal. */
export function decodeText(bytes: Buffer): string {
  const text = decoderOf(encodingOf(bytes)).decode(bytes);
  return text.replaceAll(text.includes("\n") ? "\r\n" : "\r", "\n");
}
