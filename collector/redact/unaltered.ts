import { hash } from "node:crypto";
import { REDACTOR_VERSION } from "../../shared/redaction/version.ts";
import { VERSION } from "../../shared/version.ts";

/** Hashes of skill texts in which redaction found nothing to remove: those of the last scan, and of this one. */
export type Unaltered = { before: ReadonlySet<string>; now: Set<string> };

/** A shorter text is searched about as fast as it is hashed. */
const WORTH_REMEMBERING = 500;

/**
 * Does not search again a text that `redact` left as it was. A text is known by its whole content, never by a file's
 * size or time. `redact` must depend on nothing but `home`.
 */
export function skippingUnaltered(
  redact: (text: string) => string,
  home: string,
  { before, now }: Unaltered,
): (text: string) => string {
  const redactor = hash("sha256", JSON.stringify([VERSION, REDACTOR_VERSION, home]), "base64").slice(0, 16);
  return (text) => {
    if (text.length < WORTH_REMEMBERING) return redact(text);
    const key = redactor + hash("sha256", text, "base64");
    const redacted = before.has(key) ? text : redact(text);
    if (redacted === text) now.add(key);
    return redacted;
  };
}
