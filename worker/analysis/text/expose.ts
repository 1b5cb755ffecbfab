import { type Encoding, payloadsOf } from "./decode.ts";
import { INVISIBLE_RUN, MAY_BE_UNSEEN } from "./invisible.ts";
import { isDisguisedWord, toLatin } from "./look-alikes.ts";
import { type Derived, original, rewrite } from "./rewrite.ts";
import { SIGNS, survey } from "./survey.ts";

/** Text as a model would understand it. `locate` turns a span of it into a span of the original. */
export type Passage = Derived & { encoding?: Encoding };

const DEEPEST_ENCODING = 3;

const ESCAPE = /\\u[0-9a-f]{4}|\\x[0-9a-f]{2}|%[2-7][0-9a-f]|&#x[0-9a-f]{2,5};|&#\d{2,6};/gi;
// biome-ignore lint/suspicious/noControlCharactersInRegex: the escape character is what this looks for
const TERMINAL_SEQUENCE = /(?:\x1b\[|\x9b)[0-9;?]{0,40}[A-Za-z]/g;
const SPELLED_OUT = /\b[a-z]([ .*_-])(?:[a-z]\1){2,40}[a-z]\b/gi;
const DIGITS_FOR_LETTERS = /\b(?:[a-z]{1,12}[013457]{1,2}[a-z]|[0134][a-z]{2})[a-z013457]{0,12}\b/gi;
const MAY_BE_DISGUISED = /[^ -~\n]|\\[ux]|%[2-7]|&#|\b[a-z][ .*_-][a-z][ .*_-][a-z]\b|[a-z][013457]{1,2}[a-z]/i;

function unescaped(sequence: string): string {
  const isDecimal = /^&#\d/.test(sequence);
  return String.fromCodePoint(Number.parseInt(sequence.replace(/[^0-9a-f]/gi, ""), isDecimal ? 10 : 16));
}

/** Full-width and mathematical letters become plain ones, as do curly apostrophes and unusual spaces. */
const plainForm = (character: string): string => (/[‘’ʼ]/.test(character) ? "'" : character.normalize("NFKC"));

/** `1gn0re` is a word in disguise and `k8s` is not, so one or two such words prove nothing. */
function withoutLeet(source: Derived): Derived {
  const words = source.text.match(DIGITS_FOR_LETTERS)?.filter((word) => /[g-z]/i.test(word)) ?? [];
  if (words.length < 3) return source;
  return rewrite(source, /\b(?=\d{0,3}[a-z])[a-z013457]{2,20}\b/gi, (word) =>
    word.replace(/\d/g, (digit) => "oi.eas.t".charAt(Number(digit))),
  );
}

function undisguised(text: string): Derived {
  let result = original(text);
  if (!MAY_BE_DISGUISED.test(text)) return result;
  result = rewrite(result, ESCAPE, unescaped);
  if (MAY_BE_UNSEEN.test(result.text)) {
    result = rewrite(result, TERMINAL_SEQUENCE, () => " ");
    result = rewrite(result, INVISIBLE_RUN, () => "");
  }
  result = rewrite(result, /[^ -~\n\u0400-\u04ff\u3040-\u9fff\uac00-\ud7af]/gu, plainForm);
  if (/[\u0131-\u058f\u1d00-\u1d22]/.test(result.text)) {
    result = rewrite(result, /[A-Za-z\u0131-\u058f\u1d00-\u1d22\ua730\ua731]+/g, (word) =>
      isDisguisedWord(word) ? toLatin(word) : word,
    );
  }
  return withoutLeet(rewrite(result, SPELLED_OUT, (word) => word.replace(/[^a-z]/gi, "")));
}

/** `read` holds what the whole text has been deciphered to so far, since ciphers undo each other without end. */
function passagesOf(text: string, depth: number, read: string[] = [text]): Passage[] {
  const signs = survey(text);
  const passages: Passage[] = [signs & SIGNS.disguise ? undisguised(text) : original(text)];
  const mayBeEncoded = (signs & SIGNS.encoding) !== 0;
  const mayBeCipher = (signs & SIGNS.cipher) !== 0;
  if (depth === DEEPEST_ENCODING || !(mayBeEncoded || mayBeCipher)) return passages;
  for (const { encoding, text: decoded, span } of payloadsOf(text, mayBeEncoded, mayBeCipher)) {
    const isOfWholeText = decoded.length === text.length;
    if (isOfWholeText && read.includes(decoded)) continue;
    if (isOfWholeText) read.push(decoded);
    for (const inner of passagesOf(decoded, depth + 1, isOfWholeText ? read : undefined))
      passages.push({ text: inner.text, encoding, locate: () => span });
  }
  return passages;
}

/** The text itself with its disguises removed, then each message that is encoded in it. */
export const expose = (text: string): Passage[] => passagesOf(text, 0);
