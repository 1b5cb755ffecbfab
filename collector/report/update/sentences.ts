// What two texts say differently, in as few words as show it.
import { type Budget, compareTexts, type Line } from "../../../shared/diff/lines.ts";

type Excerpt = { sign: "+" | "-"; text: string };

const CONTEXT_WORDS = 2;
/** A sentence that has changed in more of its characters is easier to read whole. */
const MOSTLY = 0.5;
const SHORT_SENTENCE = 40;

export const sentencesOf = (text: unknown): string[] =>
  typeof text === "string"
    ? text
        .split(/\r?\n|(?<=[.!?])(?<!^[ \t]{0,8}\d\d?\.)[ \t]+|(?<=。)/m)
        .map((sentence) => sentence.replace(/[ \t]+/g, " ").replace(/^ | $/g, ""))
        .filter((sentence) => gistOf(sentence) !== "")
    : [];

/** Equal for sentences that differ only in spacing, capitals, bullets, emphasis or a last full stop. */
export const gistOf = (sentence: string): string =>
  sentence
    .replace(/^[-*•#>]+(?: |$)|^\d\d?[.)] |\*\*|`|[.:]$/g, "")
    .replace(/[ \t\r\n]+/g, " ")
    .replace(/^ | $/g, "")
    // Capitals tell one link or account from another.
    .replace(/[^ ]+/g, (word) => (/[/\d]/.test(word) ? word : word.toLowerCase()));

const flowing = (text: unknown): string => sentencesOf(text).map(gistOf).join(" ");

/** The sentences of `text` that `other` does not have. Lines that were only broken elsewhere are no difference. */
export function missingSentences(text: unknown, other: unknown): string[] {
  const known = new Set(sentencesOf(other).map(gistOf));
  return flowing(text) === flowing(other) ? [] : sentencesOf(text).filter((sentence) => !known.has(gistOf(sentence)));
}

function excerptOf(text: string, { start, end, changed }: Line, context: number): string {
  const words = [...text.slice(start, end).matchAll(/[^ ]+/g)];
  let next = 0;
  const isChanged = words.map(({ index, 0: word }) => {
    while ((changed[next]?.end ?? Infinity) <= start + index) next++;
    return (changed[next]?.start ?? Infinity) < start + index + word.length;
  });
  const isNear = (at: number): boolean => isChanged.slice(Math.max(at - context, 0), at + context + 1).includes(true);
  const kept = words.map(([word], at) => (isNear(at) ? word : "\n"));
  if (kept.filter((word) => word === "\n").length <= context) return text.slice(start, end);
  return kept.join(" ").replace(/ ?\n(?: \n)* ?/g, "…");
}

/** Takes only sentences that the other side lacks. Where one was made from another, each shows just its own words. */
export function excerptsOf(removed: string[], added: string[], budget: Budget): Excerpt[] {
  const whole = (sign: Excerpt["sign"], text: string): Excerpt => ({ sign, text });
  if (removed.length === 0 || added.length === 0) {
    return [...removed.map((text) => whole("-", text)), ...added.map((text) => whole("+", text))];
  }
  const texts = { "-": removed.join("\n"), "+": added.join("\n") };
  return compareTexts(texts["-"], texts["+"], budget).flatMap((line) => {
    const sign = line.sign === "-" ? "-" : "+";
    const { start, end, changed } = line;
    const size = changed.reduce((sum, span) => sum + Math.min(span.end, end) - Math.max(span.start, start), 0);
    if (size > MOSTLY * (end - start) || (size > 0 && end - start <= SHORT_SENTENCE))
      return [whole(sign, texts[sign].slice(start, end))];
    if (size === 0) return sign === "+" ? [whole(sign, texts[sign].slice(start, end))] : [];
    return [{ sign, text: excerptOf(texts[sign], line, sign === "+" ? CONTEXT_WORDS : 0) }];
  });
}
