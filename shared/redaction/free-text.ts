// Secrets in text whose grammar is unknown: error output, code given to an interpreter, a script's comments.

import { variablesReadBy } from "../launch/word.ts";
import { PLAIN_VALUE } from "./marker.ts";
import { looksLikeCode } from "./meaning.ts";
import { loadsCode, secretKindOfName } from "./names.ts";
import { loginSpans, readableSpans, settingSpans } from "./setting.ts";
import { isCredential, looksGenerated } from "./shape.ts";
import { type Span, shifted } from "./span.ts";

/** A flag and a space, a name and `=` or `:`, or a shell's here-string. */
const LEAD =
  /(?<![\w./@-])(?:(--?[A-Za-z][\w-]{0,64})(?: +|=)|([A-Za-z_][\w.-]{0,64})(?:\\?["'])?( ?: *|=(?!=)))|<<< */g;
const QUOTED = /\\"(.*?)(?:\\"|$)|"([^"\\]*(?:\\.[^"\\]*)*)|'([^']*)/sy;
const UNQUOTED = /(?:(?:Bearer|Basic|Token|Bot) )?(?:(?!&&|\$\(|[&,][\w-]{1,40}=)[^\s"'`;|])*/iy;
const SECRET_HEADER = /^(?:(?:proxy-)?authorization|cookie|x-[\w-]+|api-?key)$/i;

type Value = { start: number; text: string; isQuoted: boolean };

function valueAt(text: string, start: number): Value {
  QUOTED.lastIndex = UNQUOTED.lastIndex = start;
  const quoted = QUOTED.exec(text);
  if (quoted === null) {
    const word = UNQUOTED.exec(text)?.[0] ?? "";
    // A call, as in `token=require("…")`, is code.
    return { start, text: /^[\w.]+\($/.test(word) ? "" : word, isQuoted: false };
  }
  const opening = quoted[1] === undefined ? 1 : 2;
  return { start: start + opening, text: quoted[1] ?? quoted[2] ?? quoted[3] ?? "", isQuoted: true };
}

function introducesSetting(text: string, lead: RegExpExecArray, read: Set<string>): boolean {
  const [whole, flag, name, separator] = lead;
  if (flag !== undefined) return secretKindOfName(flag) !== undefined || /^(?:-H|--headers?)$/.test(flag);
  if (name === undefined) return true;
  const isSecret = secretKindOfName(name) !== undefined;
  const isPrivate = isSecret || (/^[A-Z_][A-Z0-9_]*$/.test(name) && !read.has(name) && !loadsCode(name));
  const start = lead.index + whole.length;
  // Without quotes, a colon is as likely to follow an image's name, a word in a sentence, or `${NAME`.
  if (separator === "=" || /^\\?["']/.test(text.slice(start, start + 2))) return isPrivate;
  return isSecret && SECRET_HEADER.test(name) && !text.endsWith("${", lead.index);
}

function assignmentSpans(text: string): Span[] {
  const read = new Set(variablesReadBy(text));
  let wordEnd = 0;
  return Array.from(text.matchAll(LEAD)).flatMap((lead) => {
    if (lead.index < wordEnd || !introducesSetting(text, lead, read)) return [];
    const value = valueAt(text, lead.index + lead[0].length);
    if (!value.isQuoted) wordEnd = value.start + value.text.length;
    const isFlag = lead[1] !== undefined && /^--?[a-z][a-z-]*(?:=|$)/.test(value.text);
    return isFlag || looksLikeCode(value.text)
      ? []
      : shifted(settingSpans(lead[1] ?? lead[2] ?? "", value.text), value.start);
  });
}

/** Base64 has `/`, `+`, `-` or `_` anywhere. So have the names of packages and images, but they are lower-case. */
function isBase64Key(word: string): boolean {
  if (!/^(?:[A-Za-z0-9+/]{32,}|[\w-]{32,})=*$/.test(word) || !/[A-Z]/.test(word)) return false;
  const pieces = word.split(/[+/_-]/);
  const isName = pieces.filter((piece) => /^[A-Z]?[a-z]{4,}$/.test(piece)).length >= 2;
  return !isName && looksGenerated(pieces.join(""), 24);
}

export const isBareToken = (word: string): boolean =>
  /^[\w+/-]{20,}={0,2}$/.test(word) &&
  (isBase64Key(word) || (!word.includes("/") && looksGenerated(word, 20))) &&
  isCredential(word);

/** Logins and keys with nothing to name them. */
const bareSpans = (text: string): Span[] =>
  Array.from(text.matchAll(/[^\s"'=\\|;`]{8,}={0,2}/g)).flatMap(({ 0: word, index }) =>
    shifted(loginSpans(word) ?? (isBareToken(word) ? [{ start: 0, end: word.length, kind: PLAIN_VALUE }] : []), index),
  );

/** For our own messages, in which a word that looks generated is a fingerprint or an id. */
export const namedSecretSpans = (text: string): Span[] => [...assignmentSpans(text), ...readableSpans(text)];

/** Only what gives itself away goes, so the rest stays readable. */
export const freeTextSpans = (text: string): Span[] => [...namedSecretSpans(text), ...bareSpans(text)];
