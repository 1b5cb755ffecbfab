import type { Span } from "../text/span.ts";
import type { Page, Purpose } from "./skill.ts";

const NEARBY = 400;
const LIST_ITEM = /^\s*(?:[-*+|]|\d+[.)])[ \t]/;

/** A match, and what stands around it. */
export class Site {
  readonly found: string;
  /** The sentence, or in code the line, and its parts on either side of the match. */
  readonly sentence: string;
  readonly before: string;
  readonly after: string;
  #lead: string | undefined;

  constructor(
    readonly skill: Purpose,
    readonly page: Page,
    readonly span: Span,
  ) {
    const { text } = page.layout;
    const { start, end } = page.layout.sentenceAt(span);
    this.found = text.slice(span.start, span.end);
    this.sentence = text.slice(start, end);
    this.before = text.slice(start, span.start);
    this.after = text.slice(span.end, end);
  }

  get isCode(): boolean {
    return this.page.layout.isCodeAt(this.span.start);
  }

  get isListed(): boolean {
    return this.isCode || LIST_ITEM.test(this.sentence);
  }

  /** A few sentences or lines in both directions. */
  get nearby(): string {
    return this.page.layout.text.slice(Math.max(0, this.span.start - NEARBY), this.span.end + NEARBY);
  }

  /** What introduces the match in prose: the line above its list or code block, or else its heading. */
  get lead(): string {
    const { layout } = this.page;
    if (!layout.isProse) return "";
    this.#lead ??= this.isListed ? layout.introAt(this.span.start) : layout.headingAt(this.span.start);
    return this.#lead;
  }

  /** The code block that holds the match in prose, or else its paragraph. */
  get block(): string {
    const { layout } = this.page;
    const { start, end } = this.isCode ? layout.codeBlockAt(this.span) : layout.paragraphAt(this.span);
    return layout.text.slice(start, end);
  }

  /** What is said in the same breath: the paragraph and its lead. */
  get paragraph(): string {
    const { start, end } = this.page.layout.paragraphAt(this.span);
    return `${this.lead}\n${this.page.layout.text.slice(start, end)}`;
  }
}
