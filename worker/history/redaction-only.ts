import { canonicalJson } from "../../shared/data/json.ts";
import { diffFields } from "../../shared/diff/fields.ts";
import { REDACTION_MARKER, redactionMarker } from "../../shared/redaction/marker.ts";
import { agreeWhereShown } from "../../shared/redaction/same.ts";
import type { Definition } from "../../shared/wire/definition.ts";

/** Whether the later of two readings went through a newer or an older redactor than the earlier one. */
export type Redactors = { hasNewerRedactor: boolean; hasOlderRedactor?: boolean };

const withMarkersAlike = (value: unknown): string =>
  canonicalJson(value).replace(REDACTION_MARKER, redactionMarker("any"));

/** A secret rotated to another format changes only a marker's kind. Another redactor hides other parts of the same text. */
export function isOnlyRedaction(was: Definition, is: Definition, redactors: Redactors): boolean {
  const { hasNewerRedactor, hasOlderRedactor = false } = redactors;
  const isLaunch = is.kind === "launch";
  return diffFields(was.body, is.body).every(({ field, before, after }) => {
    // The first redactor did not number withheld values.
    const isRevision = (isLaunch || is.kind === "file") && /^withheld\b/.test(field);
    if (isRevision) return hasNewerRedactor || hasOlderRedactor;
    if (before === undefined || after === undefined) return false;
    if (withMarkersAlike(before) === withMarkersAlike(after)) return true;
    if (hasNewerRedactor) return agreeWhereShown(before, after, isLaunch);
    return hasOlderRedactor && agreeWhereShown(after, before, isLaunch);
  });
}
