import { type Budget, compareTexts, type Line, type Sign, type Span } from "../../../shared/diff/lines.ts";
import type { Detection } from "../../../shared/wire/finding.ts";

/** Evidence in the newer text. */
export type Mark = Span & { detection: Detection };

export type Piece = { text: string; isChanged: boolean; evidence?: Detection } | { omitted: number };

export type Row =
  | { sign: Sign; number: number; pieces: Piece[]; notes: Detection[] }
  | { skipped: "unchanged" | "blank" | "excess"; lines: number };

export type Texts = { before?: string; after?: string; marks: Mark[] };

const CONTEXT_LINES = 2;
const MOST_BLANK_LINES = 2;
const LONGEST_PIECE = { changed: 12_000, unchanged: 2_000, overBudget: 300 };
/** The markup around a row or piece counts too, or a text of empty lines would be free. */
const MARKUP_LENGTH = 100;

const overlaps = (a: Span, b: Span): boolean => a.start < b.end && b.start < a.end;

function piecesOf(text: string, line: Line, marks: Mark[], isWhole: boolean, budget: Budget): Piece[] {
  // The carriage return of a Windows file is shown only where it is what changed.
  const hasPlainReturn = text[line.end - 1] === "\r" && !line.changed.some((span) => span.end >= line.end);
  const end = hasPlainReturn ? line.end - 1 : line.end;
  const edges = [...line.changed, ...marks]
    .flatMap((span) => [span.start, span.end])
    .filter((edge) => edge > line.start && edge < end);
  const cuts = [...new Set([line.start, ...edges, end])].sort((a, b) => a - b);

  return cuts.slice(1).flatMap((to, index): Piece[] => {
    const span = { start: cuts[index] ?? to, end: to };
    const isChanged = line.changed.some((changed) => overlaps(changed, span));
    const evidence = marks.find((mark) => overlaps(mark, span))?.detection;
    const matters = isChanged || evidence || isWhole || (line.sign !== " " && line.changed.length === 0);
    const most = LONGEST_PIECE[budget.characters <= 0 ? "overBudget" : matters ? "changed" : "unchanged"];
    const length = span.end - span.start;
    budget.characters -= Math.min(length, most) + MARKUP_LENGTH;
    const piece = (start: number, end: number): Piece => ({ text: text.slice(start, end), isChanged, evidence });
    if (length <= most) return [piece(span.start, span.end)];
    return [piece(span.start, span.start + most / 2), { omitted: length - most }, piece(span.end - most / 2, span.end)];
  });
}

/** What to draw of a comparison. Evidence is always drawn, and whatever is left out is counted. */
export function rowsOf({ before, after, marks }: Texts, budget: Budget): Row[] {
  const lines = compareTexts(before, after, budget);
  const isWhole = before === after;
  const marksOf = lines.map((line) => (line.sign === "-" ? [] : marks.filter((mark) => overlaps(mark, line))));
  const matters = lines.map((line, index) => isWhole || line.sign !== " " || marksOf[index]?.length !== 0);
  const lastLineOf = new Map(marksOf.flatMap((own, index) => own.map((mark) => [mark, index] as const)));
  const unseen = new Set(marks);

  const rows: Row[] = [];
  const skip = (skipped: "unchanged" | "blank" | "excess"): void => {
    const last = rows.at(-1);
    if (last && "skipped" in last && last.skipped === skipped) last.lines += 1;
    else rows.push({ skipped, lines: 1 });
  };
  let blanks = 0;
  for (const [index, line] of lines.entries()) {
    const text = (line.sign === "-" ? before : after) ?? "";
    const own = marksOf[index] ?? [];
    const notes = own.filter((mark) => lastLineOf.get(mark) === index).map((mark) => mark.detection);
    const isEvidence = notes.length > 0 || own.filter((mark) => unseen.delete(mark)).length > 0;
    blanks = /[^ \t\r]/.test(text.slice(line.start, line.end)) ? 0 : blanks + 1;
    if (!isEvidence && budget.characters <= 0) skip("excess");
    else if (!matters.slice(Math.max(0, index - CONTEXT_LINES), index + CONTEXT_LINES + 1).includes(true))
      skip("unchanged");
    else if (!isEvidence && blanks > MOST_BLANK_LINES) skip("blank");
    else {
      budget.characters -= MARKUP_LENGTH;
      rows.push({ sign: line.sign, number: line.number, pieces: piecesOf(text, line, own, isWhole, budget), notes });
    }
  }
  return rows;
}
