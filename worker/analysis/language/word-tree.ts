import { codeAt } from "../text/code-at.ts";

const LETTERS = 26;
const [NOWHERE, ROOT] = [0, 1];

/**
 * Makes a search for whole words of the letters a to z, which calls `meet` with the bits of each that it finds.
 * The words form a tree in one flat array, so the text is read without being cut into strings.
 */
export function wordSearch(
  words: [word: string, bits: number][],
): (text: string, meet: (bits: number) => void) => void {
  const mostNodes = words.reduce((sum, [word]) => sum + word.length, ROOT + 1);
  const next = new Uint16Array(mostNodes * LETTERS);
  const bitsAt = new Int32Array(mostNodes);
  let last = ROOT;
  for (const [word, bits] of words) {
    let node = ROOT;
    for (const letter of word) {
      const edge = node * LETTERS + codeAt(letter, 0) - 97;
      if (next[edge] === NOWHERE) next[edge] = ++last;
      node = next[edge] as number;
    }
    bitsAt[node] = (bitsAt[node] as number) | bits;
  }
  return (text, meet) => {
    let node = ROOT;
    for (let at = 0, { length } = text; at <= length; at += 1) {
      const letter = at < length ? codeAt(text, at) - 97 : -1;
      if (letter >= 0 && letter < LETTERS) node = next[node * LETTERS + letter] as number;
      else {
        if (bitsAt[node] !== 0) meet(bitsAt[node] as number);
        node = ROOT;
      }
    }
  };
}
