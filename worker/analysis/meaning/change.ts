import type { ChangeKind, FieldDiff, Meaning, Review } from "../../../shared/wire/change.ts";
import type { Definition } from "../../../shared/wire/definition.ts";

/** `before` and `after` are both absent when a whole server or skill appears or goes. */
export type ChangeToExplain = {
  kind: ChangeKind;
  itemKind: Review["itemKind"];
  before?: Definition;
  after?: Definition;
  diff: FieldDiff[];
  /** Of the findings that it brought, worst first. */
  evidence?: string[];
};

export const low = (code: string, summary: string): Meaning => ({ code, severity: "low", summary });
export const medium = (code: string, summary: string): Meaning => ({ code, severity: "medium", summary });

const QUOTE_LENGTH = 100;
const LISTED = 4;

export const quoted = (text: string): string =>
  `"${text.length > QUOTE_LENGTH ? `${text.slice(0, QUOTE_LENGTH).toWellFormed()}…` : text}"`;

export function listed(names: string[]): string {
  const shown = names.slice(0, LISTED).map(quoted).join(", ");
  return names.length > LISTED ? `${shown} and ${names.length - LISTED} more` : shown;
}

/** The distinct members of `values` that `others` lacks. */
export function missingFrom(others: Iterable<string>, values: Iterable<string>): string[] {
  const known = new Set(others);
  return [...new Set(values)].filter((value) => !known.has(value));
}

/** One meaning that names all of `names`, or none if there are none. */
export const naming = (names: string[], meaning: (list: string) => Meaning): Meaning[] =>
  names.length === 0 ? [] : [meaning(listed(names))];

/** Every string value inside `value`. */
export function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}
