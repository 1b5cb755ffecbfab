import { compareTexts, type Line, pageBudget, type Sign, type Span } from "../../shared/diff/lines.ts";
import { visible } from "../../shared/text/visible.ts";
import { LINE_BREAK, overlap, type Piece, split, underline, wrap } from "../terminal/layout.ts";
import type { Ink, Style } from "../terminal/style.ts";

/** Evidence in the newer text. */
export type Mark = { span: Span; label: string; ink: Ink };

/** One row of a diff, with whatever is drawn under it. A row that holds evidence is never left out. */
export type DiffRow = { lines: string[]; isEvidence: boolean };

type Segment = Piece & Line;

export const SIGN_INK: Record<Sign, Ink> = { "+": "green", "-": "red", " ": "dim" };

const SENTENCE_OR_LINE_BREAK = /\r?\n|(?<=[.!?]) +/g;

const CONTEXT_SEGMENTS = 1;
const SIGN_COLUMNS = 4;

function paintRow(row: Piece, { sign, changed }: Segment, style: Style): string {
  let painted = "";
  let done = 0;
  for (const span of changed.flatMap((words) => overlap(row, words) ?? [])) {
    painted += visible(row.text.slice(done, span.start));
    painted += style.paint("inverse", visible(row.text.slice(span.start, span.end)));
    done = span.end;
  }
  return style.paint(SIGN_INK[sign], `  ${sign} ${painted}${visible(row.text.slice(done))}`.trimEnd());
}

const marksOn = (piece: Piece, sign: Sign, marks: Mark[]): Mark[] =>
  sign === "-" ? [] : marks.filter((mark) => overlap(piece, mark.span));

function drawSegment(segment: Segment, marks: Mark[], lastPiece: Map<Mark, Piece>, style: Style): DiffRow[] {
  const width = style.width - SIGN_COLUMNS;
  const rows = wrap(segment, width).filter((row, index) => index === 0 || /\P{Zs}/u.test(row.text));
  return rows.map((row) => {
    const carets = marksOn(row, segment.sign, marks).flatMap((mark) => {
      const rowEnd = row.start + row.text.length;
      const isLastRow =
        mark.span.end <= rowEnd || (row === rows.at(-1) && lastPiece.get(mark)?.start === segment.start);
      return underline(row.text, overlap(row, mark.span) ?? mark.span, isLastRow ? mark.label : "", width).map(
        (line) => " ".repeat(SIGN_COLUMNS) + style.paint(mark.ink, line),
      );
    });
    return { lines: [paintRow(row, segment, style), ...carets], isEvidence: carets.length > 0 };
  });
}

/** Prose is compared by sentence and a file by line. Blank lines are left out, so padding cannot push text out of view. */
export function drawTextDiff(
  texts: { before: string; after: string; isProse: boolean },
  marks: Mark[],
  style: Style,
): DiffRow[] {
  const cut = (text: string): Span[] =>
    split(text, texts.isProse ? SENTENCE_OR_LINE_BREAK : LINE_BREAK)
      .filter((piece) => /[^ ]/.test(piece.text))
      .map(({ text, start }) => ({ start, end: start + text.length }));
  const [before, now] = [texts.before.replaceAll("\t", " "), texts.after.replaceAll("\t", " ")];
  const segments = compareTexts(before, now, pageBudget(), cut).map((line) => ({
    ...line,
    text: (line.sign === "-" ? before : now).slice(line.start, line.end),
  }));
  const after = segments.filter(({ sign }) => sign !== "-");
  const note = (text: string): DiffRow => ({ lines: [style.paint("dim", `    ${text}`)], isEvidence: false });
  if (segments.every(({ sign }) => sign === " ")) return [note("(only white space differs)")];

  const lastPiece = new Map(after.flatMap((piece) => marksOn(piece, "+", marks).map((mark) => [mark, piece] as const)));
  const matters = segments.map((segment) => segment.sign !== " " || marksOn(segment, " ", marks).length > 0);
  const isShown = (index: number): boolean =>
    matters.slice(Math.max(index - CONTEXT_SEGMENTS, 0), index + CONTEXT_SEGMENTS + 1).includes(true);
  return segments.flatMap((segment, index) => {
    if (isShown(index)) return drawSegment(segment, marks, lastPiece, style);
    return index === 0 || isShown(index - 1) ? [note("⋮")] : [];
  });
}
