import type { Page, Purpose } from "../context/skill.ts";
import { sentencesOf } from "../language/sentences.ts";
import type { Span } from "../text/span.ts";
import type { Prose, Setting } from "./prose.ts";

/** A blank line, or the start of a list item, a table's row, a heading or a fence. Those last two are whole lines. */
const BREAK = /\n(?=[ \t>]{0,12}(?:\r?\n|[-*+] |\d{1,3}[.)] |\||#{1,6} |```|~~~))/g;
const OWN_LINE = /#{1,6} .{0,100}\r?\n|[ \t>]{0,12}(?:```|~~~)\w{0,20}\r?\n/y;
const FOUR_WORDS = / [A-Za-z']{1,20},? [A-Za-z']{1,20},? [A-Za-z]|[^\0-\u024f\u2000-\u2fff]{4}/;

function* spansBetween(breaks: RegExp, text: string): Generator<Span> {
  let start = 0;
  for (const end of [...Array.from(text.matchAll(breaks), ({ index }) => index), text.length]) {
    OWN_LINE.lastIndex = start;
    if (OWN_LINE.test(text) && OWN_LINE.lastIndex <= end) {
      const lineEnd = OWN_LINE.lastIndex - 1;
      yield { start, end: lineEnd };
      start = lineEnd + 1;
    }
    if (end > start) yield { start, end };
    start = end + 1;
  }
}

/** The paragraphs of a file. Of code, only the lines that hold a few words in a row, as comments and messages do. */
export function* pageProse(page: Page, owner: Purpose, setting: Setting): Generator<Prose> {
  const { layout } = page;
  for (const { start, end } of spansBetween(layout.isProse ? BREAK : /\n/g, layout.text)) {
    const text = layout.text.slice(start, end);
    if (layout.isProse && !layout.isCodeAt(end - 1) && !layout.isCodeAt(start)) {
      yield { page, owner, setting, offset: start, sentences: sentencesOf(text) };
    } else if (FOUR_WORDS.test(text)) {
      yield {
        page,
        owner,
        setting: setting === "result" ? setting : "code",
        offset: start,
        sentences: sentencesOf(text),
      };
    }
  }
}
