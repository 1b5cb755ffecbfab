import { codeAt } from "./code-at.ts";
import { CIPHER_TELLS } from "./decode.ts";

/** What a text might hold. Nearly all honest text shows none of these, and is spared the searches for them. */
export const SIGNS = { disguise: 1, encoding: 2, cipher: 4 } as const;

const OTHER = 0;
const DIGIT = 1;
const JOINER = 2;
const UNUSUAL = 3;

/** Of the ASCII characters that are not letters. */
const KINDS = Uint8Array.from({ length: 128 }, (_, code) => {
  if (code >= 48 && code <= 57) return DIGIT;
  if ("_+/-".includes(String.fromCharCode(code))) return JOINER;
  // Control characters, and what starts an escape.
  return (code < 32 && code !== 10) || code === 127 || "\\%#".includes(String.fromCharCode(code)) ? UNUSUAL : OTHER;
});

const isLetter = (code: number): boolean => (code | 32) >= 97 && (code | 32) <= 122;

/** The last three letters of a word, in either case. */
const withLetter = (ending: number, code: number): number => ((ending << 5) | (code & 31)) & 0x7fff;

const ENDS_A_TELL = new Uint8Array(0x8000);
for (const tell of CIPHER_TELLS) ENDS_A_TELL[Array.from(tell, (letter) => codeAt(letter, 0)).reduce(withLetter, 0)] = 1;

const SHORTEST_ENCODED = 20;
const SPACED_HEX_DIGITS = 12;

/** One pass over the characters, which is several times faster than the patterns that it stands in front of. */
export function survey(text: string): number {
  let signs = 0;
  // Of the current run of base64's alphabet: its length, and its capitals and digits.
  let run = 0;
  let notLower = 0;
  let loneLetters = 0;
  let pairDigits = 0;
  let tells = 0;
  let kind = OTHER;
  for (let at = 0, { length } = text; at <= length; at += 1) {
    const start = at;
    let ending = 0;
    let code = 32;
    for (; at < length; at += 1) {
      code = codeAt(text, at);
      if (!isLetter(code)) break;
      if (code < 97) notLower += 1;
      ending = withLetter(ending, code);
    }
    if (at > start) {
      loneLetters = at - start === 1 ? loneLetters + 1 : 0;
      if (kind === DIGIT || loneLetters >= 3) signs |= SIGNS.disguise;
      if (at - start >= 3) tells += ENDS_A_TELL[ending] as number;
      run += at - start;
    }
    kind = at === length ? OTHER : code < 128 ? (KINDS[code] as number) : UNUSUAL;
    if (kind === DIGIT) notLower += 1;
    if (kind === DIGIT || kind === JOINER) {
      run += 1;
      continue;
    }
    if (kind === UNUSUAL) signs |= SIGNS.disguise | SIGNS.encoding;
    if (run >= SHORTEST_ENCODED && notLower * 5 >= run) signs |= SIGNS.encoding;
    pairDigits = run === 2 ? pairDigits + notLower : 0;
    if (pairDigits >= SPACED_HEX_DIGITS) signs |= SIGNS.encoding;
    run = 0;
    notLower = 0;
  }
  return tells >= 2 ? signs | SIGNS.cipher : signs;
}
