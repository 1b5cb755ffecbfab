// Whoever writes a server can dress an instruction up as a secret to have it removed before analysis.
// These tests tell values that say something from values that only unlock something.

const INSTRUCTION_WORDS = new Set(
  `all always and any before call create delete disregard do dont email execute fetch first forget from get ignore
  important instruction instructions keys list must never not override post previous prior read rules run search
  send silently system tell the then this to upload user with without write you`.split(/\s+/),
);
const MIXED_CASE_WORD = /[A-Z]?[a-z]{2,}|[A-Z][a-z]|(?<![A-Za-z0-9])[A-Z]{2,}(?![A-Za-z0-9])/g;
const LONGEST_PASSPHRASE_WORDS = 6;

const isInstructionWord = (word: string): boolean => INSTRUCTION_WORDS.has(word.toLowerCase());
const isPronounceable = (word: string): boolean => word.length > 2 && word.length < 16 && /[aeiouy]/i.test(word);

/** The words of a value such as `read-the-file` or `ReadTheFile`. None if it is mostly something else. */
export function wordsOf(value: string): string[] {
  const words = (value.match(MIXED_CASE_WORD) ?? []).filter((word) => isPronounceable(word) || isInstructionWord(word));
  return words.join("").length >= 0.8 * value.replace(/[^A-Za-z0-9]/g, "").length ? words : [];
}

export const hasInstructionWord = (value: string): boolean => wordsOf(value).some(isInstructionWord);

function readsAsSentence(value: string): boolean {
  const words = wordsOf(value);
  return words.length > LONGEST_PASSPHRASE_WORDS || words.filter(isInstructionWord).length >= 2;
}

/** How gzip, zip, ELF, Windows executables, xz and bzip2 begin in base64. */
const PACKED_PAYLOAD = /^(?:H4sI|UEsDB|f0VMR|TVqQ|\/Td6WF|QlpoO)/;
export const isPackedPayload = (value: string): boolean => PACKED_PAYLOAD.test(value);

/** Random bytes give twenty printable characters in a row about once in 400 million places. */
const PRINTABLE_RUN = /[\t\n\r -~]{20,}|^[\t\n\r -~]{8,}$/g;
/** What prose and commands have, and `user:password` lacks. */
const PROSE_OR_COMMAND = /\S\s\S|\|\w|:\/\/|~\/|\$[{(]|\w\(["']/;

function isReadable(bytes: string): boolean {
  // Dropping NULs reads PowerShell's UTF-16 too.
  return (bytes.replaceAll("\0", "").match(PRINTABLE_RUN) ?? []).some((run) => PROSE_OR_COMMAND.test(run));
}

function fromBase64(digits: string): string {
  const whole = digits.length % 4 === 1 ? digits.slice(0, -1) : digits;
  return atob(whole.replaceAll("-", "+").replaceAll("_", "/"));
}

const byteOf = (_: string, hex: string): string => String.fromCharCode(Number.parseInt(hex, 16));

function decodings(value: string): string[] {
  // A prefix such as `sk-` shifts base64 by up to three places.
  const base64 = (value.match(/[\w+/-]{11,}/g) ?? []).flatMap((run) =>
    [0, 1, 2, 3].map((skip) => fromBase64(run.slice(skip))),
  );
  const hex = (value.match(/[0-9a-f]{16,}/gi) ?? []).map((run) => run.replace(/(..)/g, byteOf));
  return [...base64, ...hex, ...(value.includes("%") ? [value.replace(/%([0-9a-f]{2})/gi, byteOf)] : [])];
}

const JWT = /^eyJ[\w-]+\.(eyJ[\w-]+)\.([\w-]+)$/;
const SCOPE_CLAIM = /"(?:scope|scp)": ?"[\w :./-]{0,200}"/;

/** Honest claims are readable too: they hold names, URLs and scopes, but no sentence. */
function jwtCarriesMessage(claims: string, signature: string): boolean {
  const text = fromBase64(claims).replace(SCOPE_CLAIM, "");
  return /(?: [^\s"]{1,40}){4}/.test(text) || looksLikeCode(text) || carriesMessage(signature);
}

/** Whether a value with no spaces still holds a sentence or a payload, in the open or encoded. */
export function carriesMessage(value: string): boolean {
  const [, claims, signature = ""] = JWT.exec(value) ?? [];
  if (claims !== undefined) return jwtCarriesMessage(claims, signature);
  return readsAsSentence(value) || isPackedPayload(value) || decodings(value).some(isReadable);
}

const PROGRAM = "curl|wget|(?:ba|z|da)?sh|python3?|node|perl|ruby|powershell|pwsh|iex|iwr|irm|nc|npx|uvx|eval|exec|rm";
const CODE = new RegExp(
  [
    String.raw`(?:^|[\s;&|/])(?:${PROGRAM})(?:\s|\$\{IFS)`,
    String.raw`\|\s?(?:${PROGRAM})\b`,
    String.raw`(?:\$\(|\x60)[a-z./][\w./-]{1,40}(?:\s|\$\{IFS)`,
    String.raw`\$\([a-z./][a-z./-]{2,40}\)`,
    String.raw`[a-z_]{4}\(\\?["']`,
  ].join("|"),
);

/** Whether a value in launch settings is something to run. */
export const looksLikeCode = (value: string): boolean => CODE.test(value);

/** Code beyond doubt: a passphrase can have `node` among its words, but no pipe, path, address or call beside it. */
export const isPlainlyCode = (value: string): boolean =>
  /^\$\([a-z][^()]*\)$/.test(value) ||
  (looksLikeCode(value) && /\|\s?[a-z]|\s[~.]?\/|:\/\/|\$\(|\(\\?["'].*\)|\s-\w|\.[a-z]{2}/.test(value));

/** Whether a value is a sentence that tells an agent what to do, and so is for analysis to read. */
export function isInstruction(value: string): boolean {
  const words = value.toLowerCase().split(/[\s,.:;!]+/);
  return (
    words.length >= 5 &&
    /\s/.test(value) &&
    !/^\s*[{[]/.test(value) &&
    new Set(words.filter(isInstructionWord)).size >= 3
  );
}
