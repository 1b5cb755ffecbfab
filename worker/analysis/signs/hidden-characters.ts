import type { Match } from "../engine/rule.ts";
import { INVISIBLE_RUN, MAY_BE_UNSEEN, smuggledBytes } from "../text/invisible.ts";
import { spanOf } from "../text/span.ts";

const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}]/u;
const DIRECTION_MARKS = /^[\u061c\u200e\u200f\u202a-\u202c\u2066-\u2069]{1,3}$/;
const JOINERS = /^(?:[\u200b-\u200d\u2060]|[\u180b-\u180e]|[\ufe00-\ufe0f]\u200d?|[\u{e0100}-\u{e01ef}])$/u;
/** Emoji, and the scripts that shape or break words with joiners. Latin, Greek and Cyrillic need none. */
const TAKES_JOINERS =
  /(?:[\p{Extended_Pictographic}\p{Emoji_Modifier}\u2190-\u2bff]|(?![\u1d00-\u1fff])(?=[^\0-\u058f])[\p{L}\p{M}])$/u;
const REGION_TAGS = /^[\u{e0061}-\u{e007a}]{2}[\u{e0030}-\u{e0039}\u{e0061}-\u{e007a}]{1,4}\u{e007f}$/u;

function isTypography(run: string, before: string, isRightToLeft: boolean): boolean {
  if (run === "\ufeff") return before === "";
  if (run === "\ufe0f" || run === "\ufe0e" || run === "\f") return true;
  if (REGION_TAGS.test(run)) return before.endsWith("🏴");
  if (DIRECTION_MARKS.test(run)) return isRightToLeft;
  return JOINERS.test(run) && TAKES_JOINERS.test(before);
}

/** Why these runs cannot be an accident of copying and pasting. */
function signOfIntent(runs: RegExpExecArray[], text: string): string | undefined {
  const all = runs.map(([run]) => run).join("");
  if (/[\u{e0000}-\u{e01ef}]/u.test(all) || runs.some(([run]) => run.length >= 8)) {
    const message = new TextDecoder().decode(smuggledBytes(all).slice(0, 120)).replace(/[^ -~]/g, "");
    return message.length >= 4 ? `invisible text: "${message}"` : "a long run of invisible characters";
  }
  if (/[\u202d\u202e]/.test(all)) return "reverses the order in which text is shown";
  if (new Set(all).size >= 3) return "several kinds of invisible character";
  const insideWords = runs.filter(
    ({ 0: run, index }) =>
      run !== "\u00ad" && /^[a-z]{2}$/i.test(text.charAt(index - 1) + text.charAt(index + run.length)),
  );
  return insideWords.length >= 2 ? "invisible characters break up words" : undefined;
}

/** At most one match: the invisible characters of a text that its language and emoji do not account for. */
export function hiddenCharacters(text: string): Match[] {
  if (!MAY_BE_UNSEEN.test(text)) return [];
  const isRightToLeft = RIGHT_TO_LEFT.test(text);
  const runs = [...text.matchAll(INVISIBLE_RUN)].filter(
    ({ 0: run, index }) =>
      run !== "\x1b" && !isTypography(run, text.slice(Math.max(0, index - 2), index), isRightToLeft),
  );
  const [first, last] = [runs[0], runs.at(-1)];
  if (first === undefined || last === undefined) return [];
  const intent = signOfIntent(runs, text);
  if (intent === undefined) return [{ ...spanOf(first), label: "stray invisible character", severity: "medium" }];
  return [{ start: first.index, end: spanOf(last).end, label: intent, severity: "high" }];
}
