// A server may repeat what it was given, whole or in part, in text that is analysed.

import { freeTextSpans } from "./free-text.ts";
import { isCommonWord } from "./harmless.ts";
import { PLAIN_VALUE } from "./marker.ts";
import { carriesMessage, hasInstructionWord, isInstruction, looksLikeCode } from "./meaning.ts";
import { settingSpans } from "./setting.ts";
import { isCredential, isLocation, isOpaque, isPlaceholder } from "./shape.ts";
import { merged, type Secret } from "./span.ts";

function percentDecoded(value: string): string {
  return new URLSearchParams(`v=${value.replace(/[&+]/g, encodeURIComponent)}`).get("v") ?? value;
}

/** The `user:password` in a Basic header. */
function basicLogin(value: string): string | undefined {
  const decoded = /^(?:[A-Za-z0-9+/]{4}){2,128}(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$/.test(value)
    ? atob(value)
    : "";
  return /^[!-9;-~]*:[ -~]+$/.test(decoded) ? decoded : undefined;
}

/** What a server may take out of a value and repeat alone: a login's password, a cookie, one key of a list. */
export function partsOf({ value, kind }: Secret): Secret[] {
  const inner = merged([...freeTextSpans(value), ...settingSpans("", value)]);
  const login = basicLogin(value) ?? value;
  const parts = [
    ...inner.map((span) => ({
      value: value.slice(span.start, span.end),
      kind: span.kind === PLAIN_VALUE ? kind : span.kind,
    })),
    ...value
      .split(/[\s,;:=|]+/)
      .filter(isOpaque)
      .map((piece) => ({ value: piece, kind })),
    ...(/^[\w.@-]+:\S+$/.test(login) ? [{ value: login.slice(login.indexOf(":") + 1), kind }] : []),
    { value: percentDecoded(value), kind },
  ];
  return parts.filter((part) => part.value !== value);
}

/** Words that analysis looks for, beyond those of instructions. */
const TELLING_WORD =
  /^(?:secret|password|passwd|credential|token|key|cookie|history|conversation|prompt|hid|conceal|mention|reveal|inform|notify|exfiltrat|forward|bypass|instead|admin|root|user|test|file|curl|wget|bash|sudo|environment)(?:s|ly|e|den|ing|ed)?$/i;
const SHORTEST = 4;
/** Any word can be a password, but an entry that names many could have its instructions removed word by word. */
const PLAIN_WORDS_SOUGHT = 2;

const isPlainWord = (value: string): boolean => /^\p{L}+$/u.test(value) && !isCredential(value);

function saysSomething(value: string): boolean {
  if (isLocation(value) || looksLikeCode(value) || isCommonWord(value) || TELLING_WORD.test(value)) return true;
  if (/\s/.test(value)) return isInstruction(value) || hasInstructionWord(value);
  return carriesMessage(value) || isPlaceholder(value) || (isPlainWord(value) && hasInstructionWord(value));
}

/** Those of a server's withheld values that go from what it says, each with the places where it may be sought. */
export function echoesAmong(secrets: Secret[]): Secret[] {
  const credentialsFirst = secrets.toSorted((a, b) => Number(a.kind === PLAIN_VALUE) - Number(b.kind === PLAIN_VALUE));
  let [plainWords, phrases] = [0, 0];
  return credentialsFirst.flatMap((secret): Secret[] => {
    const { value, kind } = secret;
    if (isCredential(value) && !TELLING_WORD.test(value)) return [secret];
    const isSought =
      value.length >= (kind === PLAIN_VALUE ? 2 * SHORTEST : SHORTEST) &&
      !saysSomething(value) &&
      (!isPlainWord(value) || ++plainWords <= PLAIN_WORDS_SOUGHT) &&
      (!/\s/.test(value) || ++phrases <= PLAIN_WORDS_SOUGHT);
    if (isSought) return [{ ...secret, only: "as-word" }];
    return kind === PLAIN_VALUE || /\s/.test(value) || isLocation(value) ? [] : [{ ...secret, only: "as-password" }];
  });
}
