import type { Span } from "../../shared/diff/lines.ts";
import { isPlain, visible } from "../../shared/text/visible.ts";
import type { Style } from "./style.ts";

/** Unescaped text, with its offset in the text that it was cut from. */
export type Piece = { text: string; start: number };

const COMBINING = /[\p{Mn}\p{Me}]/u;
const WIDE = /[\p{sc=Han}\p{sc=Hangul}\p{Emoji_Presentation}\u3000-\u30ff\uff01-\uff60]/u;

/** The terminal columns that `text` takes once it is made visible. */
export function columnsOf(text: string): number {
  if (isPlain(text)) return text.length;
  let columns = 0;
  for (const character of visible(text)) {
    if (!COMBINING.test(character)) columns += WIDE.test(character) ? 2 : 1;
  }
  return columns;
}

/** Cuts one line into rows that fit, after a space. Only a word that is longer than a row is cut, and nothing is dropped. */
export function wrap({ text, start }: Piece, width: number): Piece[] {
  if (text.length <= width && isPlain(text)) return [{ text, start }];
  const rows: Piece[] = [];
  let rowStart = 0;
  let offset = 0;
  let used = 0;
  let breakAt = 0;
  for (const character of text) {
    const columns = columnsOf(character);
    while (used + columns > width && used > 0) {
      const end = breakAt > rowStart ? breakAt : offset;
      rows.push({ text: text.slice(rowStart, end), start: start + rowStart });
      rowStart = end;
      used = columnsOf(text.slice(end, offset));
    }
    used += columns;
    offset += character.length;
    if (character === " ") breakAt = offset;
  }
  return [...rows, { text: text.slice(rowStart), start: start + rowStart }];
}

/** The pieces between matches of the global `separator`. A tab becomes a space, which keeps every offset. */
export function split(text: string, separator: RegExp): Piece[] {
  const spaced = text.replaceAll("\t", " ");
  const pieces: Piece[] = [];
  let start = 0;
  for (const match of spaced.matchAll(separator)) {
    pieces.push({ text: spaced.slice(start, match.index), start });
    start = match.index + match[0].length;
  }
  return [...pieces, { text: spaced.slice(start), start }];
}

export const LINE_BREAK = /\r?\n/g;

/** The part of `span` that lies in `piece`, as offsets into the piece. */
export function overlap(piece: Piece, span: Span): Span | undefined {
  const start = Math.max(span.start - piece.start, 0);
  const end = Math.min(span.end - piece.start, piece.text.length);
  return start < end ? { start, end } : undefined;
}

/** Carets for the line under `text`, and a label: beside them where it fits, otherwise on a line of its own. */
export function underline(text: string, { start, end }: Span, label: string, width: number): string[] {
  const indent = columnsOf(text.slice(0, start));
  const carets = " ".repeat(indent) + "^".repeat(Math.max(columnsOf(text.slice(start, end)), 1));
  if (label === "") return [carets];
  if (carets.length + 1 + columnsOf(label) <= width) return [`${carets} ${visible(label)}`];
  return [carets, " ".repeat(Math.max(Math.min(indent, width - columnsOf(label)), 0)) + visible(label)];
}

/** Escaped and wrapped lines of prose. */
export const paragraph = (text: string, width: number): string[] =>
  split(text, LINE_BREAK)
    .flatMap((line) => wrap(line, width))
    .map((row) => visible(row.text).trimEnd());

/** One escaped line of at most `width` columns, which ends in an ellipsis if it was cut. */
export function clip(text: string, width: number): string {
  if (text.length <= 2 * width && columnsOf(text) <= width) return visible(text);
  const lengthOf = (row: string): number => wrap({ text: row, start: 0 }, width - 1)[0]?.text.length ?? 0;
  const head = text.slice(0, 2 * width);
  // To stop before a long word, such as a path, would leave out most of what there is room for.
  const length = lengthOf(head) > width / 2 ? lengthOf(head) : lengthOf(head.replaceAll(" ", "_"));
  return `${visible(text.slice(0, length)).trimEnd()}…`;
}

const LABEL_COLUMNS = 8;

/** Prose that hangs from a short label, as in `  why   Your agent reads this as an instruction.` */
export const labelled = (label: string, text: string, style: Style): string[] =>
  paragraph(text, style.width - LABEL_COLUMNS).map(
    (line, index) => style.paint("dim", `  ${index === 0 ? label : ""}`.padEnd(LABEL_COLUMNS)) + line,
  );

/** Like `labelled`, but never wrapped, so that it can be copied. */
export const labelledCommand = (label: string, command: string, style: Style): string =>
  style.paint("dim", `  ${label}`.padEnd(LABEL_COLUMNS)) + visible(command);

export type Cell = string | { text: string; ink: Parameters<Style["paint"]>[0] };

const CELL_COLUMNS = 48;

/** Narrower than this, wrapping would cut a path in two more often than it would help. */
const LEAST_WRAPPED_COLUMNS = 30;

/** Aligned columns of escaped text, one entry for each row. The last column is never cut; on a screen it wraps. */
export function table(rows: Cell[][], style: Style, indent = 0): string[] {
  const textOf = (cell: Cell): string => (typeof cell === "string" ? cell : cell.text);
  const widths: number[] = [];
  for (const row of rows) {
    for (const [column, cell] of row.slice(0, -1).entries()) {
      widths[column] = Math.max(widths[column] ?? 0, Math.min(columnsOf(textOf(cell)), CELL_COLUMNS));
    }
  }
  const painted = (cell: Cell, text: string): string => (typeof cell === "string" ? text : style.paint(cell.ink, text));
  const padded = (cell: Cell, width = 0): string =>
    painted(cell, visible(textOf(cell))) + " ".repeat(Math.max(width - columnsOf(textOf(cell)), 0) + 2);
  return rows.map((row) => {
    const [leading, last = ""] = [row.slice(0, -1), row.at(-1)];
    const start = widths.slice(0, leading.length).reduce((total, width) => total + width + 2, indent);
    const text = visible(textOf(last));
    const room = style.width - start;
    const lines = style.isScreen && room >= LEAST_WRAPPED_COLUMNS ? paragraph(text, room) : [text];
    const cells = leading.map((cell, column) => padded(cell, widths[column]));
    const ending = lines.map((line) => painted(last, line)).join(`\n${" ".repeat(start)}`);
    return (" ".repeat(indent) + cells.join("") + ending).trimEnd();
  });
}

export const indented = (lines: string[], by = 2): string[] => lines.map((line) => line && " ".repeat(by) + line);

/** The blocks that have any lines, with a blank line between them. */
export const spaced = (blocks: string[][]): string[] =>
  blocks.filter((block) => block.length > 0).flatMap((block, index) => (index === 0 ? block : ["", ...block]));

export const page = (blocks: string[][]): string => `${spaced(blocks).join("\n")}\n`;
