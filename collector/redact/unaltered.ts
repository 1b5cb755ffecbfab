import { hash } from "node:crypto";
import { fileSpans } from "../../shared/redaction/file.ts";
import { REDACTOR_VERSION } from "../../shared/redaction/version.ts";
import { VERSION } from "../../shared/version.ts";

/** Hashes of skill texts in which redaction found nothing to remove: those of the last scan, and of this one. */
export type Unaltered = { before: ReadonlySet<string>; now: Set<string> };

/** A shorter text is searched about as fast as it is hashed. */
const WORTH_REMEMBERING = 500;

/** Does not search again a file that had no secret. It is known by its path and whole content, never its size or time. */
export function skippingUnaltered({ before, now }: Unaltered): typeof fileSpans {
  return (path, text) => {
    if (text.length < WORTH_REMEMBERING) return fileSpans(path, text);
    const place = hash("sha256", JSON.stringify([VERSION, REDACTOR_VERSION, path]), "base64").slice(0, 16);
    const key = place + hash("sha256", text, "base64");
    const spans = before.has(key) ? [] : fileSpans(path, text);
    if (spans.length === 0) now.add(key);
    return spans;
  };
}
