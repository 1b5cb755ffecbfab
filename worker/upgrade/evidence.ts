// Evidence can hold a secret without the name that reveals it, so it is quoted anew from the redacted definition.

import { redactionMarker } from "../../shared/redaction/marker.ts";
import type { Detection } from "../../shared/wire/finding.ts";
import { toDetection } from "../analysis/engine/detection.ts";
import { fieldsOf } from "../analysis/engine/fields.ts";
import type { Page } from "./page.ts";

type Tools = Pick<Page<unknown>, "renames" | "contents">;

export async function loadQuoted({ renames, contents }: Tools, fingerprints: string[]): Promise<void> {
  await contents.loadDefinitions(fingerprints.flatMap((fingerprint) => renames.get(fingerprint)?.becomes ?? []));
}

/** Where the evidence is now or, if redaction cut into it, the line that it was on. */
function spanIn(text: string, { evidence, span, context }: Detection): Detection["span"] {
  const lines = text.split("\n", context.line);
  const lineStart = lines.slice(0, -1).reduce((total, line) => total + line.length + 1, 0);
  const start = [span.start, text.indexOf(evidence, lineStart), text.indexOf(evidence)].find(
    (at) => at !== -1 && text.startsWith(evidence, at),
  );
  if (start !== undefined) return { start, end: start + evidence.length };
  return { start: lineStart, end: lineStart + (lines.at(-1)?.length ?? 0) };
}

/** Call `loadQuoted` first. */
export function requoted<T extends Detection>({ renames, contents }: Tools, detection: T): T {
  const rename = renames.get(detection.fingerprint);
  if (rename === undefined) return detection;
  const definition = contents.definition(rename.becomes);
  const fields = fieldsOf(definition).filter(({ path }) => path === detection.field);
  const field = fields.find(({ text }) => text.includes(detection.evidence)) ??
    fields.at(-1) ?? { definition, path: "", text: redactionMarker("secret") };
  const isWhole = field.text.includes(detection.evidence);
  // Some labels quote their evidence.
  const label = isWhole ? detection.label : "partly withheld";
  const { rule: id, ...meaning } = detection;
  return { ...detection, ...toDetection({ ...meaning, id }, { ...spanIn(field.text, detection), field, label }) };
}
