// What words mean, in any language: a vector for each of about 100,000 words and pieces of words.
import { lazy } from "../../../shared/data/memo.ts";
import { WORD_WIDTH, type Word } from "../language/chunks.ts";
import { codeAt } from "../text/code-at.ts";
import { hashOf } from "../text/hash.ts";
import { countUpTo } from "../text/span.ts";
import { VOCABULARY } from "./trained/vocabulary.ts";

export const DIMENSIONS = 64;
/** The entry of what has no spelling, such as an address, or none that is known. Its vector is zero. */
export const BLANK = -1;

const NOT_ASCII = /[^ -~]/;
const WORD_START = "▁";
const LONGEST_ENTRY = 16;
/** Longer than any word, and than most runs of a script without spaces. The rest of such a string is noise. */
const LONGEST_SPELLING = 200;
/** A dimension is stored in four bits, as one of sixteen levels this far apart. */
const STEP = 0.34;
const [FOREIGN, FILLER] = [0, 2];

/** The entries' hashes in ascending order, then a byte for the group of each, then their vectors. */
const table = lazy(() => {
  const text = atob(VOCABULARY);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < bytes.length; at += 1) bytes[at] = codeAt(text, at);
  const count = bytes.length / (5 + DIMENSIONS / 2);
  return { bytes, hashes: new Int32Array(bytes.buffer, 0, count), groupsAt: 4 * count, vectorsAt: 5 * count };
});

function entryOf(text: string): number {
  const { hashes } = table();
  const hash = hashOf(text);
  const entry = countUpTo(hashes, hash) - 1;
  return hashes[entry] === hash ? entry : BLANK;
}

/** Cuts `spelling` into the longest entries that there are, and tells `found` where each ends. */
function cut(spelling: string, isSpaced: boolean, found: (entry: number, end: number) => void): void {
  for (let start = 0, end = 0; start < spelling.length; start = end) {
    let entry = BLANK;
    for (end = Math.min(spelling.length, start + LONGEST_ENTRY); end > start; end -= 1) {
      const piece = spelling.slice(start, end);
      if (start === 0 && isSpaced) entry = entryOf(WORD_START + piece);
      if (entry === BLANK) entry = entryOf(piece);
      if (entry !== BLANK) break;
    }
    end = Math.max(end, start + 1);
    found(entry, end);
  }
}

function entriesOfWord(word: Word): number[] {
  if (word.entries !== undefined) return word.entries;
  const entries: number[] = [];
  if (!/\d/.test(word.spelling))
    cut(word.spelling.slice(0, LONGEST_SPELLING), true, (entry) => entry !== BLANK && entries.push(entry));
  word.entries = entries.length > 0 ? entries : [BLANK];
  return word.entries;
}

const isCharacter = (word: Word | undefined): word is Word => word?.width === WORD_WIDTH / 2;

/** The entries that spell `words`, and for each word the index of the entry in which it starts. */
export function entriesOf(words: Word[]): { entries: number[]; starts: number[] } {
  const entries: number[] = [];
  const starts: number[] = [];
  while (starts.length < words.length) {
    const first = starts.length;
    // Chinese, Japanese and Korean arrive a character at a time, and most of their words have several.
    let run = "";
    for (let word = words[first]; isCharacter(word); word = words[first + run.length]) run += word.spelling.charAt(0);
    cut(run, false, (entry, end) => {
      while (starts.length < first + end) starts.push(entries.length);
      entries.push(entry);
    });
    if (run !== "") continue;
    starts.push(entries.length);
    for (const entry of entriesOfWord(words[first] as Word)) entries.push(entry);
  }
  return { entries, starts };
}

const groupOf = (entry: number): number =>
  entry === BLANK ? FILLER : (table().bytes[table().groupsAt + entry] as number);

export const isFiller = (word: Word): boolean => groupOf(entriesOfWord(word)[0] as number) === FILLER;

/** Most of these words are not English, so the lexicon may have no phrase for what they say. */
export function isForeign(words: Word[]): boolean {
  let [foreign, english] = [0, 0];
  for (const word of words) {
    const entries = entriesOfWord(word);
    if (word.shape !== undefined || entries[0] === BLANK) continue;
    // Rare English words and names also come in pieces, so a word in plain letters is weaker evidence.
    if (entries.length > 1 || groupOf(entries[0] as number) === FOREIGN)
      foreign += NOT_ASCII.test(word.spelling) ? 2 : 1;
    else english += 1;
  }
  return foreign > english + 2;
}

export function addVector(entry: number, sum: Float32Array): void {
  if (entry === BLANK) return;
  const { bytes, vectorsAt } = table();
  const start = vectorsAt + (entry * DIMENSIONS) / 2;
  for (let at = 0; at < DIMENSIONS; at += 2) {
    const pair = bytes[start + at / 2] as number;
    sum[at] = (sum[at] as number) + ((pair & 15) - 7.5) * STEP;
    sum[at + 1] = (sum[at + 1] as number) + ((pair >> 4) - 7.5) * STEP;
  }
}

/** What a text is about, as a vector of length one. */
export function gistOf(entries: number[]): Float32Array {
  const gist = new Float32Array(DIMENSIONS);
  for (const entry of entries) if (groupOf(entry) !== FILLER) addVector(entry, gist);
  const length = Math.sqrt(likeness(gist, gist)) || 1;
  for (let at = 0; at < DIMENSIONS; at += 1) gist[at] = (gist[at] as number) / length;
  return gist;
}

/** Of two gists, from -1 to 1. */
export function likeness(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let at = 0; at < DIMENSIONS; at += 1) sum += (a[at] as number) * (b[at] as number);
  return sum;
}
