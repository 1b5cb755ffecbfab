import type { Detection } from "../../../shared/wire/finding.ts";
import type { Match, RuleMeaning } from "./rule.ts";
import type { Fingerprinted } from "./types.ts";

const EVIDENCE_LENGTH = 600;
const CONTEXT_LENGTH = 80;

/** A `Hit` is one, and so is a match on any text of a definition. */
type Evidence = Match & {
  field: { definition: Fingerprinted; path: string; text: string; within?: { text: string; offset: number } };
  flow?: Detection["flow"];
  next?: string;
};

function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let at = text.indexOf("\n"); at !== -1 && at < offset; at = text.indexOf("\n", at + 1)) line += 1;
  return line;
}

/** A cut can split a surrogate pair, which no database or terminal should be handed. */
const excerpt = (text: string, start: number, end: number): string =>
  text.slice(Math.max(0, start), end).toWellFormed();

/** Where in a definition something was found, and what stands there. */
export type Place = Pick<Detection, "itemKind" | "item" | "fingerprint" | "field" | "span" | "evidence" | "context">;

export function placeOf(hit: Omit<Evidence, "label">): Place {
  const { definition, path, within } = hit.field;
  const { text, offset } = within ?? { text: hit.field.text, offset: 0 };
  const [start, end] = [offset + hit.start, offset + hit.end];
  const isShortened = end - start > EVIDENCE_LENGTH;
  return {
    itemKind: definition.kind,
    item: definition.name,
    fingerprint: definition.fingerprint,
    field: excerpt(path, 0, EVIDENCE_LENGTH),
    span: { start, end },
    evidence: isShortened ? `${excerpt(text, start, start + EVIDENCE_LENGTH)}…` : excerpt(text, start, end),
    context: {
      line: lineAt(text, start),
      before: excerpt(text, start - CONTEXT_LENGTH, start).replace(/^.*\n/s, ""),
      after: excerpt(text, end, end + CONTEXT_LENGTH).replace(/\r?\n.*/s, ""),
    },
  };
}

export function detectionAt(
  rule: RuleMeaning,
  { context, ...place }: Place,
  hit: Omit<Evidence, "field" | "start" | "end">,
): Detection {
  return {
    rule: rule.id,
    severity: hit.severity ?? rule.severity,
    confidence: hit.confidence ?? rule.confidence,
    risk: rule.risk,
    title: rule.title,
    why: rule.why,
    next: excerpt(hit.next ?? rule.next, 0, EVIDENCE_LENGTH),
    ...place,
    label: excerpt(hit.label, 0, EVIDENCE_LENGTH),
    context,
    ...(hit.flow && { flow: hit.flow }),
  };
}

export const toDetection = (rule: RuleMeaning, hit: Evidence): Detection => detectionAt(rule, placeOf(hit), hit);
