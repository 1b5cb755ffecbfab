import type { Detection } from "../wire/finding.ts";
import type { Span } from "./lines.ts";

export const isWithinField = (inner: string, outer: string): boolean =>
  outer === "" || (inner.startsWith(outer) && ".[".includes(inner.charAt(outer.length)));

const SAMPLE = 40;

/** A very long text is diffed without its unchanged ends, so its evidence may not be where the span says. */
export function evidenceIn(text: string, { span, evidence }: Detection): Span | undefined {
  const sample = evidence.replace(/…$/, "").slice(0, SAMPLE);
  const start = text.slice(span.start, span.end).toWellFormed().startsWith(sample) ? span.start : text.indexOf(sample);
  return start < 0 ? undefined : { start, end: start + span.end - span.start };
}
