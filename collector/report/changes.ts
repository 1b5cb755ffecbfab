import { groupsOf, uniqueBy } from "../../shared/data/collections.ts";
import { isAtLeast, severityRank } from "../../shared/severity.ts";
import { visible } from "../../shared/text/visible.ts";
import { counted, howSeen, itemNoun, shortFingerprint, timeOf } from "../../shared/text/words.ts";
import { CHANGE_VERBS } from "../../shared/update.ts";
import { type Change, undoneLast } from "../../shared/wire/change.ts";
import { indented, labelled, labelledCommand, paragraph, spaced } from "../terminal/layout.ts";
import { type Ink, SEVERITY_INK, type Style } from "../terminal/style.ts";
import { commandLine, itemPath, someOf } from "../terminal/words.ts";
import { drawFieldDiffs } from "./field-diff.ts";
import type { DiffRow } from "./text-diff.ts";

const BRIEF = { rows: 24, evidenceRows: 24 };

export const isUrgent = ({ rugPull, brought }: Change): boolean =>
  rugPull || brought.some(({ severity }) => isAtLeast(severity, "high"));

export const fingerprintArrow = ({ before, after }: Change): string =>
  [before, after].flatMap((fingerprint) => (fingerprint === null ? [] : shortFingerprint(fingerprint))).join(" → ");

/** Nothing for a scan, which is the usual way. */
export const unusuallySeen = (view: Change["view"]): string => (view.via === "scan" ? "" : howSeen(view));

function shorten(rows: DiffRow[], command: string, style: Style): string[] {
  const evidence = rows.filter((row) => row.isEvidence).slice(0, BRIEF.evidenceRows);
  const kept = new Set([...rows.slice(0, BRIEF.rows), ...evidence]);
  const lines = rows.flatMap((row, index) => {
    if (kept.has(row)) return row.lines;
    const previous = rows[index - 1];
    return previous !== undefined && kept.has(previous) ? [style.paint("dim", "    ⋮")] : [];
  });
  const left = rows.length - kept.size;
  const hint = `    ${counted(left, "more line")}: ${visible(command)}`;
  return left === 0 ? lines : [...lines, style.paint("dim", hint)];
}

/** Changes to different items that would be drawn alike, as when an upgrade adds one annotation to every tool. */
type AlikeChanges = [Change, ...Change[]];

function heading([change, ...others]: AlikeChanges, style: Style): string {
  const ink: Ink = change.rugPull ? SEVERITY_INK.critical : ["bold", change.kind === "removed" ? "dim" : "yellow"];
  const tags = [
    change.rugPull && "rug pull",
    change.undone === true && "since undone",
    change.state === "blocked" && "blocked",
  ].filter((tag) => tag !== false);
  const isOne = others.length === 0;
  const what = isOne
    ? itemPath(change)
    : `${change.subject.name} › ${counted(others.length + 1, itemNoun(change.itemKind))}`;
  return [
    `${style.paint(ink, CHANGE_VERBS[change.kind])}  ${style.paint("bold", visible(what))}`,
    style.paint("dim", isOne ? fingerprintArrow(change) : "each in the same way"),
    ...tags.map((tag) => style.paint(SEVERITY_INK.critical, tag)),
  ].join("   ");
}

function whenSeen(change: Change): string {
  const approved = change.beforeApprovedAt && `approved ${timeOf(change.beforeApprovedAt)}`;
  return [approved, `change first seen ${timeOf(change.seenAt)}`, unusuallySeen(change.view)]
    .filter(Boolean)
    .join(", ");
}

function drawChange(
  alike: AlikeChanges,
  isSameTime: boolean,
  isBrief: boolean,
  style: Style,
  isRecorded: boolean,
): string[] {
  const [change] = alike;
  const rows = change.kind === "removed" && isBrief ? [] : drawFieldDiffs(change, style);
  const rules = (detections: Change["brought"]): string =>
    someOf(
      detections.map(({ severity, rule }) => `${severity}[${rule}]`),
      6,
    );
  const notes = [
    ...change.meanings.map(({ summary }) => summary),
    ...(change.brought.length > 0 ? [`It brought ${rules(change.brought)}.`] : []),
    ...(change.cleared.length > 0 ? [`It cleared ${rules(change.cleared)}.`] : []),
  ];
  const showsAll = isRecorded ? commandLine("diff", change.subject.name) : "--all";
  const body = isBrief ? shorten(rows, showsAll, style) : rows.flatMap((row) => row.lines);
  const why = notes.length > 0 ? labelled("why", notes.join(" "), style) : [];
  // A whole server or skill has no diff to read.
  if (isRecorded && rows.length === 0 && change.after !== null) {
    why.push(labelledCommand("see", commandLine("show", shortFingerprint(change.after)), style));
  }
  const items =
    alike.length > 1
      ? paragraph(
          someOf(
            alike.map(({ item }) => item),
            alike.length,
          ),
          style.width - 2,
        )
      : [];
  const head = [heading(alike, style), ...indented(items).map((line) => style.paint("bold", line))];
  // A run of small changes from one scan reads better without room between its parts.
  if (isSameTime || !isRecorded) return [...head, ...body, ...why];
  return spaced([[...head, style.paint("dim", `  ${visible(whenSeen(change))}`)], body, why]);
}

const likenessOf = (change: Change): unknown =>
  change.kind === "modified" && change.brought.length === 0 && change.cleared.length === 0
    ? [change.itemKind, change.state, change.diff, change.meanings, whenSeen(change)]
    : change.review;

/** The changes of one server or skill, worst first. A change that several installations share is drawn once. */
export function drawChangesOf(changes: Change[], isBrief: boolean, style: Style, isRecorded = true): string[] {
  const distinct = uniqueBy(undoneLast(changes), ({ review }) => review);
  const worstFirst = distinct.toSorted((left, right) => severityRank(right.severity) - severityRank(left.severity));
  return spaced(
    groupsOf(worstFirst, likenessOf).map((alike, index, all) => {
      const previous = all[index - 1]?.[0];
      return drawChange(
        alike,
        previous !== undefined && whenSeen(previous) === whenSeen(alike[0]),
        isBrief,
        style,
        isRecorded,
      );
    }),
  );
}
