import { diffArrays } from "diff";

export type Span = { start: number; end: number };
export type Sign = "+" | "-" | " ";

/** Offsets are into the older text for a removed line, and otherwise into the newer. */
export type Line = Span & { sign: Sign; number: number; changed: Span[] };

/**
 * What one page may still spend. It counts steps rather than time, because the clock of a Cloudflare worker stands
 * still while it computes.
 */
export type Budget = { steps: number; characters: number };

export const pageBudget = (): Budget => ({ steps: 20_000_000, characters: 400_000 });

const MOST_LINES = 20_000;
const MOST_EDITS = 1_000;
const LONGEST_FOR_WORDS = 40_000;
/** A shared space or comma between two changed words is easier to read as part of one change. */
const SMALLEST_GAP = 3;
const WORD = /[\p{L}\p{N}_]+|./gsu;

/** Whatever is past the most lines stays together as the last one. A final line break starts no line, unless told to. */
function linesIn(text: string, keepsLast: boolean): Span[] {
  const lines: Span[] = [];
  for (let start = 0; ; ) {
    if (start === text.length && start > 0 && !keepsLast) return lines;
    const end = lines.length < MOST_LINES ? text.indexOf("\n", start) : -1;
    lines.push({ start, end: end === -1 ? text.length : end });
    if (end === -1) return lines;
    start = end + 1;
  }
}

type Run = { sign: Sign; count: number };

/** How much two sequences share at their start, and then at their end. */
export function sharedEnds(before: string | string[], after: string | string[]): [number, number] {
  const shortest = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shortest && before[head] === after[head]) head++;
  while (tail < shortest - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return [head, tail];
}

/** Diffing costs the length times the edit distance. Past the budget, all but the shared ends count as replaced. */
function runsOf(before: string[], after: string[], budget: Budget): Run[] {
  const [head, sharedTail] = sharedEnds(before, after);
  // Cutting the end off would pair a sentence's full stop with that of the one added after it.
  const tail = before.length + after.length - 2 * head > MOST_EDITS ? sharedTail : 0;
  const [was, is] = [before.slice(head, before.length - tail), after.slice(head, after.length - tail)];
  const size = was.length + is.length;
  const maxEditLength = Math.min(MOST_EDITS, size, Math.floor(budget.steps / (size + 1)));
  const isWorthIt = was.length > 0 && is.length > 0 && maxEditLength > 0;
  if (isWorthIt) budget.steps -= size * maxEditLength;
  const middle: Run[] = (isWorthIt ? diffArrays(was, is, { maxEditLength }) : undefined)?.map(
    ({ added, removed, count }) => ({ sign: added ? "+" : removed ? "-" : " ", count }),
  ) ?? [
    { sign: "-", count: was.length },
    { sign: "+", count: is.length },
  ];
  const shared = (count: number): Run => ({ sign: " ", count });
  return [shared(head), ...middle, shared(tail)].filter(({ count }) => count > 0);
}

/** Long texts are cut at their first and last difference, which takes linear time. */
function wordsOf(before: string, after: string): [string[], string[]] {
  if (before.length + after.length <= LONGEST_FOR_WORDS) return [before.match(WORD) ?? [], after.match(WORD) ?? []];
  const [head, tail] = sharedEnds(before, after);
  const cut = (text: string): string[] => [
    text.slice(0, head),
    text.slice(head, text.length - tail),
    text.slice(text.length - tail),
  ];
  return [cut(before), cut(after)];
}

function markSide(lines: Line[], words: string[], runs: Run[]): void {
  const spans: Span[] = [];
  let [index, offset] = [0, lines[0]?.start ?? 0];
  for (const { sign, count } of runs.filter((run) => run.sign === " " || run.sign === lines[0]?.sign)) {
    const start = offset;
    for (const end = index + count; index < end; index++) offset += words[index]?.length ?? 0;
    if (sign === " " || offset === start) continue;
    const last = spans.at(-1);
    if (last && start - last.end < SMALLEST_GAP) last.end = offset;
    else spans.push({ start, end: offset });
  }
  let first = 0;
  for (const line of lines) {
    while ((spans[first]?.end ?? Infinity) <= line.start) first++;
    let past = first;
    while ((spans[past]?.start ?? Infinity) < line.end) past++;
    line.changed = spans.slice(first, past);
  }
}

const blockOf = (text: string, lines: Line[]): string => text.slice(lines[0]?.start, lines.at(-1)?.end);

/** Compares by line, or by whatever `cut` gives, then by word within lines that replace others. */
export function compareTexts(
  before: string | undefined,
  after: string | undefined,
  budget: Budget,
  cut = linesIn,
): Line[] {
  const endsDiffer = before !== undefined && after !== undefined && before.endsWith("\n") !== after.endsWith("\n");
  const linesOf = (text: string, sign: Sign): Line[] =>
    cut(text, endsDiffer).map((span, index) => ({ ...span, sign, number: index + 1, changed: [] }));
  if (before === undefined) return linesOf(after ?? "", "+");
  if (after === undefined) return linesOf(before, "-");
  if (before === after) return linesOf(after, " ");
  const [older, newer] = [linesOf(before, "-"), linesOf(after, "+")];
  const textsOf = (text: string, lines: Line[]): string[] => lines.map(({ start, end }) => text.slice(start, end));

  const blocks: Line[][] = [];
  let [was, is] = [0, 0];
  for (const { sign, count } of runsOf(textsOf(before, older), textsOf(after, newer), budget)) {
    const block = sign === "-" ? older.slice(was, was + count) : newer.slice(is, is + count);
    for (const line of block) line.sign = sign;
    if (sign !== "+") was += count;
    if (sign !== "-") is += count;
    const previous = blocks.at(-1);
    if (sign === "+" && previous?.[0]?.sign === "-") {
      const words = wordsOf(blockOf(before, previous), blockOf(after, block));
      const runs = runsOf(...words, budget);
      markSide(previous, words[0], runs);
      markSide(block, words[1], runs);
    }
    blocks.push(block);
  }
  return blocks.flat();
}
