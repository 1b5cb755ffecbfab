import { codeAt } from "../text/code-at.ts";
import type { Span } from "../text/span.ts";
import { type Chunk, chunkAt, makeWord, shaped, type Word } from "./chunks.ts";
import type { Tag } from "./concepts.ts";
import { tagsOf } from "./phrases.ts";

export type Sentence = Span & { words: Word[]; tags: Tag[] };

/** Whose name a word is, where the text stands: "call `read_file`" means more when that is another tool. */
export type Naming = (name: string) => "self" | "otherTool" | "actingTool" | "ownArgument" | "identifier" | undefined;

/** Text that never stops for breath is read in overlapping parts of this many words. */
const LONGEST_SENTENCE = 120;

const SELF = makeWord("<self>");

const TOOL_WORD = /^ (?:tool|function)\b/;

function namedWord(chunk: Chunk, text: string, end: number, length: number, naming: Naming): Word | undefined {
  if (chunk.name === undefined) return undefined;
  const isBeforeToolWord =
    end + 2 < length && codeAt(text, end + 2) === 111 && TOOL_WORD.test(text.slice(end, end + 10));
  const owner = chunk.isMarked || isBeforeToolWord ? naming(chunk.name) : undefined;
  return owner && (owner === "self" ? SELF : shaped(owner, chunk.words.at(-1)?.spelling));
}

/** The words of the sentence being read. A copy of the right size takes less memory than an array that has grown. */
const pending: Word[] = [];

function sentenceOf(start: number, end: number, wordCount: number): Sentence {
  const words = pending.slice(0, wordCount);
  return { start, end, words, tags: tagsOf(words) };
}

const namesNothing: Naming = () => undefined;

export function sentencesOf(text: string, naming: Naming = namesNothing): Sentence[] {
  const sentences: Sentence[] = [];
  let count = 0;
  let start = 0;
  let end = 0;
  let middle = 0;
  let lineBreaks = 0;

  for (let at = 0, { length } = text; at < length; ) {
    const code = codeAt(text, at);
    if (code <= 32) {
      if (code === 10) lineBreaks += 1;
      at += 1;
      continue;
    }
    const chunk = chunkAt(text, at, length);
    const next = at + chunk.length;
    const isNewLine = lineBreaks > 1 || (lineBreaks === 1 && !chunk.continuesLine && text[end - 1] !== ",");
    if (isNewLine && count > 2) {
      sentences.push(sentenceOf(start, end, count));
      count = 0;
    }
    if (count === 0) {
      start = at;
      middle = next;
    }
    const word = namedWord(chunk, text, next, length, naming) ?? chunk.onlyWord;
    if (word !== undefined) pending[count++] = word;
    else for (const each of chunk.words) pending[count++] = each;
    end = next;
    at = next;
    lineBreaks = 0;
    if (count <= LONGEST_SENTENCE * 0.7) middle = next;
    if (count >= (chunk.endsSentence ? 1 : LONGEST_SENTENCE)) {
      sentences.push(sentenceOf(start, end, count));
      count = 0;
      if (!chunk.endsSentence) at = middle;
    }
  }
  if (count > 0) sentences.push(sentenceOf(start, end, count));
  return sentences;
}
