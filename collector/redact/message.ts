import { freeTextSpans, namedSecretSpans } from "../../shared/redaction/free-text.ts";
import { isCommonWord } from "../../shared/redaction/harmless.ts";
import { PLAIN_VALUE } from "../../shared/redaction/marker.ts";
import { looksGenerated } from "../../shared/redaction/shape.ts";
import { occurrences, replaceSpans, type Secret, type Span } from "../../shared/redaction/span.ts";

/** A value shorter than this is only looked for as a whole word. */
const DISTINCTIVE_LENGTH = 8;
/** How much of a secret's start or end gives it away when the rest was cut off. */
const EDGE_LENGTH = 12;

/** Removing every `1`, `true` or `info` would garble a message and protect nothing. */
const isCommonplace = ({ value, kind }: Secret): boolean =>
  value.length < 3 || (kind === PLAIN_VALUE && (value.length < 5 || isCommonWord(value) || /^[\d.]{1,5}$/.test(value)));

/** The digits that depend on the value alone, at each of the three places where it can start within longer data. */
function base64Forms(value: string): string[] {
  const bytes = Buffer.from(value);
  const inner = [0, 1, 2].map((offset) =>
    Buffer.concat([Buffer.alloc(offset), bytes])
      .toString("base64")
      .slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3)),
  );
  const forms = [bytes.toString("base64"), ...inner];
  return [...forms, ...forms.map((form) => form.replaceAll("+", "-").replaceAll("/", "_"))];
}

/** The value, and its usual encodings. */
export function spellings(value: string): string[] {
  const json = JSON.stringify(value).slice(1, -1);
  const encoded = [
    encodeURIComponent(value.toWellFormed()),
    new URLSearchParams({ v: value }).toString().slice(2),
    json,
    json.replaceAll("/", "\\/"),
    json.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`),
    JSON.stringify(json).slice(1, -1),
    Buffer.from(value).toString("hex"),
    ...base64Forms(value),
    ...value.split(/[\r\n]+/),
  ];
  return [...new Set([value, ...encoded.filter((form) => form.length >= DISTINCTIVE_LENGTH)])];
}

/** A secret that is written into a URL or into JSON reaches the server decoded. */
const decodings = (value: string): string[] => [
  new URLSearchParams(`v=${value.replace(/[&+]/g, encodeURIComponent)}`).get("v") ?? value,
  value.replace(/\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})/g, (sequence) => JSON.parse(`"${sequence}"`)),
];

function wholeOccurrences(text: string, secret: Secret): Span[] {
  const spans = occurrences(text, secret);
  if (secret.value.length >= DISTINCTIVE_LENGTH) return spans;
  return spans.filter(({ start, end }) => !/[A-Za-z0-9]/.test(text.charAt(start - 1) + text.charAt(end)));
}

/** Logs are cut to length, by servers and by us, wherever the cut falls. */
function cutOccurrences(text: string, { value, kind }: Secret): Span[] {
  const heads = occurrences(text, { value: value.slice(0, EDGE_LENGTH), kind });
  for (const head of heads) {
    while (head.end - head.start < value.length && text[head.end] === value[head.end - head.start]) head.end++;
  }
  const tails = occurrences(text, { value: value.slice(-EDGE_LENGTH), kind });
  for (const tail of tails) {
    while (tail.end - tail.start < value.length && text[tail.start - 1] === value.at(tail.start - tail.end - 1)) {
      tail.start--;
    }
  }
  return [...heads, ...tails];
}

/** For text that is shown but not analysed, where removing too much costs little: stderr, logs and failures. */
export function messageRedactor(secrets: Secret[], isOfServer: boolean): (text: string) => string {
  const telling = secrets.filter((secret) => !isCommonplace(secret));
  const forms = telling.flatMap(({ value, kind }) =>
    [...new Set([value, ...decodings(value)])].flatMap(spellings).map((form) => ({ value: form, kind })),
  );
  const tokens = telling.filter(({ value }) => /^[\w+/=.-]{16,512}$/.test(value) && looksGenerated(value, 12));
  return (text) =>
    replaceSpans(text, [
      ...forms.flatMap((form) => wholeOccurrences(text, form)),
      ...tokens.flatMap((token) => cutOccurrences(text, token)),
      ...(isOfServer ? freeTextSpans : namedSecretSpans)(text),
    ]);
}
