import { PLAIN_VALUE, REDACTION_MARKER, redactionMarker, UNTOLD_CREDENTIAL } from "./marker.ts";

/** A stretch of text that holds a secret, in UTF-16 offsets, and the kind that its marker will name. */
export type Span = { start: number; end: number; kind: string };

/** A value known to be private. `only` limits where one that could also be an ordinary word is taken for it. */
export type Secret = { value: string; kind: string; only?: "as-word" | "as-password" };

export const shifted = (spans: Span[], by: number): Span[] =>
  spans.map(({ start, end, kind }) => ({ start: start + by, end: end + by, kind }));

export const spanOf = (match: RegExpExecArray, kind: string): Span => ({
  start: match.index,
  end: match.index + match[0].length,
  kind,
});

/** In order, with overlapping spans joined under the kind of the first, and of equal ones the first given. */
export function merged(spans: Span[]): Span[] {
  const result: Span[] = [];
  for (const span of spans.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    const last = result.at(-1);
    if (last !== undefined && span.start < last.end) last.end = Math.max(last.end, span.end);
    else if (span.end > span.start) result.push({ ...span });
  }
  return result;
}

/** Puts a marker in place of each span. A marker already there absorbs what lies in it, so a second pass is harmless. */
export function replaceSpans(text: string, spans: Span[]): string {
  if (spans.length === 0) return text;
  const markers = Array.from(text.matchAll(REDACTION_MARKER), (match) => spanOf(match, match[1] ?? ""));
  let result = "";
  let copied = 0;
  for (const { start, end, kind } of merged([...markers, ...spans])) {
    result += text.slice(copied, start) + redactionMarker(kind === UNTOLD_CREDENTIAL ? PLAIN_VALUE : kind);
    copied = end;
  }
  return result + text.slice(copied);
}

function standsAs(only: Secret["only"], text: string, start: number, end: number): boolean {
  if (only === undefined) return true;
  const [before, after] = [text.slice(Math.max(0, start - 16), start), text.charAt(end)];
  if (/[A-Za-z0-9]/.test(before.slice(-1) + after)) return false;
  return (
    only === "as-word" ||
    (before.endsWith(":") && after === "@") ||
    /(?:pass\w*|pwd)["']?\s?[=:]\s?["']?$/i.test(before)
  );
}

export function occurrences(text: string, { value, kind, only }: Secret): Span[] {
  const spans: Span[] = [];
  if (value === "") return spans;
  for (let start = text.indexOf(value); start !== -1; start = text.indexOf(value, start + value.length)) {
    if (standsAs(only, text, start, start + value.length)) spans.push({ start, end: start + value.length, kind });
  }
  return spans;
}
