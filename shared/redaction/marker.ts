/** Stands where a value was removed. It names the kind of secret and never depends on the value. */
export const redactionMarker = (kind: string): string => `[REDACTED:${kind}]`;

/** The kind given to a setting that is withheld although nothing suggests that it is a secret. */
export const PLAIN_VALUE = "value";

/**
 * The kind of a value that stands where a credential does, but may be a placeholder or a path. Its marker says
 * `PLAIN_VALUE`, so that nobody is told to rotate it, and like any credential it is never hashed.
 */
export const UNTOLD_CREDENTIAL = "untold-credential";

/** Captures the kind. Global, so use it with `matchAll`, `replace` or `split` only. */
export const REDACTION_MARKER = /\[REDACTED:([a-z0-9-]{1,40})\]/g;
