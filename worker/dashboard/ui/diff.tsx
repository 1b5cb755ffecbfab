import type { Child } from "hono/jsx";
import type { Budget, Sign } from "../../../shared/diff/lines.ts";
import { clipped, counted, figure } from "../../../shared/text/words.ts";
import type { FieldTexts } from "../diff/fields.ts";
import { type Piece, type Row, rowsOf } from "../diff/rows.ts";
import { Scanned } from "./scanned.tsx";

const MOST_FIELDS = 100;

const SIGNS: Record<Sign, { style: string; mark: string; spoken?: string }> = {
  "+": { style: "added", mark: "+", spoken: "Added: " },
  "-": { style: "removed", mark: "−", spoken: "Removed: " },
  " ": { style: "same", mark: "" },
};

function drawPiece(piece: Piece, sign: Sign): Child {
  if ("omitted" in piece) return <span class="omitted">{counted(piece.omitted, "character")} not shown</span>;
  const text = <Scanned text={piece.text} />;
  const marked = piece.evidence ? <mark class={piece.evidence.severity}>{text}</mark> : text;
  if (!piece.isChanged) return marked;
  return sign === "-" ? <del>{marked}</del> : <ins>{marked}</ins>;
}

function DiffRow({ row, isNumbered }: { row: Row; isNumbered: boolean }) {
  if ("skipped" in row) {
    const said =
      row.skipped === "excess"
        ? `${counted(row.lines, "line")} not shown: too long for one page`
        : counted(row.lines, `${row.skipped} line`);
    return <div class={`gap ${row.skipped}`}>{said}</div>;
  }
  const { style, mark, spoken } = SIGNS[row.sign];
  return (
    <div class={`line ${style}`}>
      <span class="gutter" aria-hidden="true">
        <span>{isNumbered && row.number}</span>
        <b>{mark}</b>
      </span>
      <div>
        {spoken && <span class="unseen">{spoken}</span>}
        <span class="text">{row.pieces.map((piece) => drawPiece(piece, row.sign))}</span>
        {row.notes.length > 0 && (
          <div class="notes">
            {row.notes.map(({ severity, rule, label }) => (
              <span class={`note ${severity}`}>
                <b>{rule}</b> {clipped(label, 120)}
              </span>
            ))}
          </div>
        )}
      </div>
    </div>
  );
}

function FieldDiff({ texts, budget }: { texts: FieldTexts; budget: Budget }) {
  const { field, before, after, isJson } = texts;
  const isNumbered = !isJson && [before, after].some((text) => text?.split("\n", 4).length === 4);
  return (
    <div class="field-diff">
      <div class="field-name">
        <code>{clipped(field, 300) || "(the whole value)"}</code>
        {before === undefined && <span>new</span>}
        {after === undefined && <span>removed</span>}
      </div>
      {rowsOf(texts, budget).map((row) => (
        <DiffRow row={row} isNumbered={isNumbered} />
      ))}
    </div>
  );
}

export const Diff = ({ fields, budget }: { fields: FieldTexts[]; budget: Budget }) => (
  <div class="diff">
    {fields.slice(0, MOST_FIELDS).map((texts) => (
      <FieldDiff texts={texts} budget={budget} />
    ))}
    {fields.length > MOST_FIELDS && (
      <div class="gap excess">{figure(fields.length - MOST_FIELDS)} more fields not shown: too many for one page</div>
    )}
  </div>
);
