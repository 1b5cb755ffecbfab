// What goes from one plain value of a setting: all of it, unless it is known to be harmless.

import { findTokens } from "./formats.ts";
import { isCommonWord, isHarmless, isSwitch } from "./harmless.ts";
import { literalSpans, REFERENCE, secretFallbacks } from "./literal.ts";
import { PLAIN_VALUE, UNTOLD_CREDENTIAL } from "./marker.ts";
import { credentialKindOf } from "./names.ts";
import { isPath } from "./shape.ts";
import { type Span, shifted } from "./span.ts";

const REFERENCES = new RegExp(REFERENCE, "g");
const WITH_FALLBACK = /^\$\{((?:env:)?\w{1,128}):?[-=]([^{}]*)\}$/;

/** All of a credential but its references to variables. */
export const credentialSpans = (value: string, kind: string): Span[] =>
  literalSpans(value, kind).map((span) => (span.kind === PLAIN_VALUE ? { ...span, kind: UNTOLD_CREDENTIAL } : span));

/** The value with a plain word for each reference, or a folder for one that begins a path, so that its shape can be told. */
const shapeOf = (value: string): string =>
  value
    .replace(REFERENCES, (reference: string) => (reference === "${/}" ? "/" : "\0"))
    .replace(/^\0(?=[\\/])/, "~")
    .replaceAll("\0", "app");

/** `--key` often names a file and `--auth` a method, while a password may be any word, or begin with a slash. */
function isBesideCredential(name: string, kind: string, value: string): boolean {
  if (kind === "password") return /^(?:true|false)$/i.test(value);
  const isFile = isPath(shapeOf(value)) || /^[\w./-]{1,80}\.(?:json|pem|key|p8|p12|txt)$/.test(value);
  return isFile || isSwitch(value) || (/(?:auth|session)$/i.test(name) && isCommonWord(value));
}

/** `kind` is set if the value's name or place says that it is a credential. */
export function valueSpans(name: string, value: string, kind: string | undefined = credentialKindOf(name)): Span[] {
  const [, variable, fallback = ""] = WITH_FALLBACK.exec(value) ?? [];
  if (variable !== undefined) {
    const spans = valueSpans(name || variable, fallback, kind ?? credentialKindOf(variable));
    return shifted(spans, value.length - fallback.length - 1);
  }
  if (kind !== undefined && !isBesideCredential(name, kind, value)) return credentialSpans(value, kind);
  const isShown = kind !== undefined || isHarmless(name, shapeOf(value));
  return isShown ? [...secretFallbacks(value), ...findTokens(value)] : literalSpans(value, undefined);
}
