import { type Change, type FieldDiff, WITHHELD_CHANGED } from "../../shared/wire/change.ts";

const IN_ANY_DEFINITION = [WITHHELD_CHANGED, "destination-replaced"];
const IN_LAUNCH_SETTINGS = ["new-destination", "url-changed", "package-changed"];

const REFERENCE_OR_SECRET = /\$[{A-Za-z_]|%\w+%|\[REDACTED:(?!value\])/;

/** Whether a new server, or a new header, sends a variable's value or a secret to a URL. */
export function sendsCredential({ kind, itemKind, diff }: Change): boolean {
  if (kind === "removed" || (itemKind !== "server" && itemKind !== "launch")) return false;
  const added = (field: RegExp): string =>
    JSON.stringify(diff.filter((one) => field.test(one.field) && one.before === undefined).map(({ after }) => after));
  if (REFERENCE_OR_SECRET.test(added(/^headers\b/))) return true;
  const settings = added(/^(?:url|command|args|env)\b/);
  return itemKind === "server" && settings.includes("://") && REFERENCE_OR_SECRET.test(settings);
}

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
