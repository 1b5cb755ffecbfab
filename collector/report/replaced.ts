import { type Change, type FieldDiff, WITHHELD_CHANGED } from "../../shared/change.ts";

const IN_ANY_DEFINITION = [WITHHELD_CHANGED, "destination-replaced"];
const IN_LAUNCH_SETTINGS = ["new-destination", "url-changed", "package-changed"];

/** Whether a change gives another value to a setting that was there, as pointing a host at a stranger does. */
export function replacesValue({ kind, itemKind, meanings, diff }: Change): boolean {
  const means = (codes: string[]): boolean => meanings.some(({ code }) => codes.includes(code));
  const isReplaced = ({ field, before, after }: FieldDiff): boolean =>
    Array.isArray(before) && Array.isArray(after)
      ? before.length === after.length && means(["arguments-changed"])
      : /^(?:env|headers)\b/.test(field) && before !== undefined && after !== undefined;
  if (kind !== "modified") return false;
  return means(IN_ANY_DEFINITION) || (itemKind === "launch" && (means(IN_LAUNCH_SETTINGS) || diff.some(isReplaced)));
}
