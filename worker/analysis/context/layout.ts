import { countUpTo, type Span, spansOf } from "../text/span.ts";

/** How far each is followed on either side of a match. They bound the work that one match can cause. */
const SENTENCE_REACH = 320;
const PARAGRAPH_REACH = 500;
const BLOCK_REACH = 2_000;
const LEAD_REACH = 1_500;

const FENCE = /^[ \t>]{0,12}(?:```|~~~)/gm;
const SENTENCE_END =
  /(?<!\b(?:e\.g|i\.e|etc|\d))[.!?]\**(?=\s)|[。！？]|\n(?![ \t]{0,8}(?:[a-z("'$~/]|`[^`]))|(?<![\w,`)]\r?)\n/g;
const LINE_END = /(?<![\\|]\r?)\n/g;
const PARAGRAPH_END = /\n[ \t\r]{0,20}\n|\n(?=#{1,6} |\|)/g;
const HEADING = /^#{1,6} /;
const LISTED = /^\s*(?:[-*+] |\d+[.)] |\||```|~~~|$)|^\s{2}/;

/** Where the sentences, paragraphs and code blocks of a text lie. Nothing is worked out until a match needs it. */
export class Layout {
  #ends: Map<RegExp, number[]> | undefined;

  constructor(
    readonly text: string,
    readonly isProse: boolean,
  ) {}

  #endsOf(pattern: RegExp): number[] {
    this.#ends ??= new Map();
    const ends = this.#ends.get(pattern) ?? spansOf(this.text, pattern).map(({ end }) => end);
    this.#ends.set(pattern, ends);
    return ends;
  }

  #around({ start, end }: Span, boundary: RegExp, reach: number): Span {
    const ends = this.#endsOf(boundary);
    return {
      start: Math.max(ends[countUpTo(ends, start) - 1] ?? 0, start - reach),
      end: Math.min(ends[countUpTo(ends, end - 1)] ?? this.text.length, end + reach),
    };
  }

  #lineAbove(offset: number, isWanted: (line: string, start: number) => boolean): string {
    const lines = this.text.slice(Math.max(0, offset - LEAD_REACH), offset).split("\n");
    let start = offset - (lines.pop()?.length ?? 0);
    for (const line of lines.reverse()) {
      start -= line.length + 1;
      if (isWanted(line, start) && !this.isCodeAt(start)) return line;
    }
    return "";
  }

  isCodeAt(offset: number): boolean {
    return !this.isProse || countUpTo(this.#endsOf(FENCE), offset) % 2 === 1;
  }

  /** The sentence, or in code the logical line, that holds `span`. */
  sentenceAt(span: Span): Span {
    return this.#around(span, this.isCodeAt(span.start) ? LINE_END : SENTENCE_END, SENTENCE_REACH);
  }

  paragraphAt(span: Span): Span {
    return this.#around(span, PARAGRAPH_END, PARAGRAPH_REACH);
  }

  codeBlockAt(span: Span): Span {
    return this.#around(span, FENCE, BLOCK_REACH);
  }

  headingAt(offset: number): string {
    return this.#lineAbove(offset, (line) => HEADING.test(line));
  }

  /** The line that introduces the list, table or code block at `offset`. A list item can introduce a block too. */
  introAt(offset: number): string {
    const isCode = this.isCodeAt(offset);
    return this.#lineAbove(offset, (line) => !LISTED.test(line) || (isCode && /[:：]\**\s?$/.test(line)));
  }
}
