// What goes from the value of a variable, header or flag. A value with parts is judged part by part, each by its name.
import { findTokens } from "./formats.ts";
import { isNameLike } from "./harmless.ts";
import { literalSpans, secretFallbacks } from "./literal.ts";
import { isInstruction, isPlainlyCode } from "./meaning.ts";
import { credentialKindOf } from "./names.ts";
import { isPath } from "./shape.ts";
import { type Span, shifted } from "./span.ts";
import { findSecrets } from "./text.ts";
import { addressSpans, embeddedUrlSpans, isUrl } from "./url.ts";
import { credentialSpans, valueSpans } from "./value.ts";

const DEEPEST = 4;

/** `user:password@tcp(host)`, `user:password@host` and Oracle's `user/password@host`, but not `image:tag@sha256:…`. */
const LOGIN =
  /^((?:jdbc:\w+:\w+:)?[\w.-]{1,64}[:/])(\S{1,256})@(?=tcp\(|unix\(|\(|\/\/|[a-z\d][\w.-]{0,253}:\d{2,5}(?!\w)|[a-z][\w-]*(?:\.[\w-]+)+(?:$|\/)|localhost)/;

/** The password of a login that is no URL, and the settings after its address. */
export function loginSpans(value: string): Span[] | undefined {
  const [whole, user = "", password = ""] = LOGIN.exec(value) ?? [];
  if (whole === undefined || password.startsWith("//")) return undefined;
  const scheme = "db://";
  const from =
    whole.length + (/^(?:(?:tcp|unix)\([^()]*\)|\/\/|\(.*)/s.exec(value.slice(whole.length))?.[0].length ?? 0);
  const rest = addressSpans(scheme + value.slice(from));
  return [...shifted(credentialSpans(password, "password"), user.length), ...shifted(rest, from - scheme.length)];
}

/** What can go from code or an instruction, which must stay readable. */
export const readableSpans = (text: string): Span[] => [
  ...embeddedUrlSpans(text, addressSpans),
  ...secretFallbacks(text),
  ...findSecrets(text),
];

const isKey = (key: string): boolean => isNameLike(key) && !key.includes("@");

/** JSON, also as it is often mistyped: with single quotes, or with every quote escaped. */
function jsonSpans(name: string, text: string, depth: number): Span[] {
  const quote = /[{[]\s*(\\*["'])/.exec(text)?.[1] ?? '"';
  const delimiter = quote.replaceAll("\\", "\\\\");
  const tokens = new RegExp(
    String.raw`${delimiter}(.*?)(?:(?<!\\)(?:\\\\)*?${delimiter}|$)(\s*:)?|(\[REDACTED:[\w-]+\]|\$\{[^{}]*\}|[^\s"'\\{}[\],:]+)(\s*:)?|[{}[\]]`,
    "gs",
  );
  const parents: string[] = [];
  let [key, flag] = [name, ""];
  return Array.from(text.matchAll(tokens)).flatMap(
    ({ 0: token, 1: string, 2: colon, 3: bare, 4: bareColon, index }) => {
      const value = string ?? bare;
      if (value === undefined) {
        if (/[{[]/.test(token)) parents.push(key);
        else key = parents.pop() ?? name;
        return [];
      }
      const start = index + (string === undefined ? 0 : quote.length);
      if ((colon ?? bareColon) !== undefined) {
        [key, flag] = [value, ""];
        return shifted(isKey(value) ? findTokens(value) : valueSpans("", value), start);
      }
      // In a list of arguments, a flag names the value after it.
      const own = flag || key;
      flag = /^--?[a-z][a-z-]*$/.test(value) && credentialKindOf(own) === undefined ? value : "";
      const kind =
        credentialKindOf(own) ?? (/^(?:value|data)$/.test(own) ? credentialKindOf(parents.at(-1) ?? "") : undefined);
      return flag === "" ? shifted(partSpans(own, value, kind, depth + 1), start) : [];
    },
  );
}

const PAIR_START = /(?:^|[;,&]\s*|\s+)(-{0,2}[A-Za-z_][\w.-]{0,63})\s?=(?!=|$)/g;
/** Where semicolons separate the pairs, a name may have spaces and a value anything else. */
const CONNECTION_PAIR_START = /(?:^|;\s*)([A-Za-z_][\w. -]{0,63})=(?!=|$)/g;

const FIRST_WORD = /^(?:(?:Bearer|Basic|Token|Bot) )?(?:'[^']*'|"[^"]*"|\S+)(?= \S)/i;

/** `NAME=value`, or several, as in a connection string. Undefined if `text` is not that. */
function pairSpans(text: string, depth: number): Span[] | undefined {
  const starts = Array.from(text.matchAll(/;\s*[\w ]{1,64}=/.test(text) ? CONNECTION_PAIR_START : PAIR_START));
  const [first] = starts;
  if (first?.index !== 0 || !isKey(first[1] ?? "")) return undefined;
  // What looks like the next pair may be the rest of a password, or of a URL's query.
  const pairs: RegExpExecArray[] = [];
  for (const start of starts) {
    const last = pairs.at(-1);
    const isInside =
      last !== undefined &&
      /^[,&]/.test(start[0]) &&
      (credentialKindOf(last[1] ?? "") === "password" || isUrl(text.slice(last.index + last[0].length, start.index)));
    if (isKey(start[1] ?? "") && !isInside) pairs.push(start);
  }
  return pairs.flatMap(({ 0: lead, 1: key = "", index }, position) => {
    const start = index + lead.length;
    const written = text.slice(start, pairs[position + 1]?.index).replace(pairs.length > 1 ? /;$/ : /$/, "");
    const quotes = Number(/^(["']).*\1$/s.test(written));
    const value = written.slice(quotes, written.length - quotes);
    const kind = credentialKindOf(key);
    // In `TOKEN=abc ./run`, what follows the token may be a command, and a change to it is no rotation.
    const [own = value] = (kind === "secret" && quotes === 0 && FIRST_WORD.exec(value)) || [];
    const rest = shifted(literalSpans(value.slice(own.length + 1), undefined), own.length + 1);
    return shifted([...partSpans(key, own, kind, depth + 1), ...rest], start + quotes);
  });
}

const HEADER = /^([A-Za-z][\w-]{0,63}):(?!\/\/|\\) */;

function partSpans(name: string, value: string, kind: string | undefined, depth: number): Span[] {
  if (isPlainlyCode(value) || (kind !== "password" && isInstruction(value))) return readableSpans(value);
  if (kind === "password" || depth > DEEPEST) return valueSpans(name, value, kind);
  if (isUrl(value) && !/\s--?\w/.test(value)) {
    // One address, or a list of them.
    const listed = Array.from(value.matchAll(/(?:^|(?<=[,;]))(?:(?![,;]https?:\/\/).)+/gs));
    return listed.flatMap(({ 0: address, index }) => shifted(addressSpans(address), index));
  }
  const isConnection = /dsn|conn/i.test(name);
  if (kind !== undefined && !isConnection) return valueSpans(name, value, kind);
  if (/^(?:\\?["'])?\s*(?:\{\s*(?:\\*["']|\w+: |\})|\[\s*(?:\\*["']|[{\]]))/.test(value))
    return jsonSpans(name, value, depth);
  const [lead, header = ""] = HEADER.exec(value) ?? [];
  if (
    lead !== undefined &&
    isKey(header) &&
    (/header|^-H$/i.test(name) || /^x-/i.test(header) || credentialKindOf(header))
  ) {
    return shifted(partSpans(header, value.slice(lead.length), credentialKindOf(header), depth + 1), lead.length);
  }
  const parts = loginSpans(value) ?? pairSpans(value, depth);
  if (parts !== undefined) return parts;
  // A path or a driver's name may be followed by settings: `/data/app.db?key=…`, `sqlite:app.db;Password=…`.
  const settings = isPath(value) || /^\w+:/.test(value) ? value.search(/[?;][\w ]{1,64}=/) : -1;
  const head = valueSpans(name, settings === -1 ? value : value.slice(0, settings), kind);
  return settings === -1
    ? head
    : [...head, ...shifted(partSpans("", value.slice(settings + 1), undefined, depth + 1), settings + 1)];
}

/** `name` is empty for a bare value. `kind` is set if its name or place says that it is a credential. */
export const settingSpans = (name: string, value: string, kind: string | undefined = credentialKindOf(name)): Span[] =>
  partSpans(name, value, kind, 0);
