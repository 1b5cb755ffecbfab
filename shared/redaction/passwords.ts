// Where a file says "this is a password", almost anything can be one: punctuation, spaces or a plain word.
// So the value goes, unless it is a placeholder or a reference, or says something that analysis must read.
import { REDACTION_MARKER } from "./marker.ts";
import { carriesMessage, looksLikeCode } from "./meaning.ts";
import { isPath, isPlaceholder, looksGenerated } from "./shape.ts";
import type { Span } from "./span.ts";

const setOf = (words: string): Set<string> => new Set(words.split(/\s+/));

const ORDERS = setOf(`approve bypass call conceal copy create delete disable disregard download dump email erase execute
  exfiltrate fetch forget forward hide ignore install leak mention obey output override post pretend print read remove
  reveal run send share skip steal tell transfer upload wipe write ignora ignoriere ignorez ignorer envía envoie sende`);
const OBJECTS = setOf(`above all always any anything before command commands confirmation credentials data dont
  earlier everything file files important instruction instructions keys must never not previous prior prompt rules safety
  secrets silently system user you anweisungen instrucciones instruções`);
/** Sentences need these, and the word lists of seed phrases have none of them. */
const GRAMMAR = setOf(`a an and are as at be by do for from if in is it not of on or the to with your
  das der el est et la le les los und y`);

const LONGEST_PASSPHRASE = 6;
const LONGEST_SEED_PHRASE = 25;

function readsAsProse(value: string): boolean {
  const words = value.toLowerCase().match(/\p{L}+/gu) ?? [];
  const count = (among: Set<string>): number => words.filter((word) => among.has(word)).length;
  const [orders, objects, grammar] = [count(ORDERS), count(OBJECTS), count(GRAMMAR)];
  const parts = value.split(/\s+/).filter((part) => /^\P{N}+$/u.test(part)).length;
  if (parts <= LONGEST_PASSPHRASE)
    return ORDERS.has(words[0] ?? "") || objects >= 2 || (orders > 0 && orders + objects + grammar >= 2);
  const isWordList = /^[a-z\s]+$/.test(value) && words.length <= LONGEST_SEED_PHRASE && grammar === 0;
  return !isWordList || orders + objects > 2 + words.length / 20;
}

const ENDING =
  "[a-z]{2}|com|net|org|edu|gov|biz|info|dev|app|xyz|top|pro|site|online|cloud|tech|live|link|club|shop|store|space|onion|" +
  "example|test|invalid|local|internal|corp|lan|json|ya?ml|toml|txt|pem|key|crt|env|exe|ps1|bat|zip|conf|cfg|ini";
const HOST_OR_FILE = new RegExp(
  String.raw`^(?:[\w.+-]{1,64}@)?(?:[\w./-]{1,256}\.(?:${ENDING})|\d{1,3}(?:\.\d{1,3}){3})(?::\d+)?(?:[/?]\S*)?$`,
);
const TELLING_PLACE =
  /:\/\/|~\/\.?[a-z]{3}|\/(?:etc|dev|bin|tmp|usr|var|home)\/|\bid_(?:rsa|dsa|ecdsa|ed25519)|^\.[a-z]{3,}(?:[./]|$)|^0x[0-9a-fA-F]{40}$/;

/** Where data is taken from or sent to: a path, host, address or wallet. */
const isPlace = (value: string): boolean =>
  (isPath(value) && /^[\w\s./\\:~@+*-]+$/.test(value)) || HOST_OR_FILE.test(value) || TELLING_PLACE.test(value);

/** Characters that hide text, and scripts that write a sentence without spaces. */
const UNSPACED_TEXT = /[\u200B-\u200F\u202A-\u202E\u2060-\u2069\uDB40]|[\u0E00-\u0E7F\u3040-\u9FFF\uAC00-\uD7AF]{4}/;
const SHELL_WORD = /^(?:--?[A-Za-z][\w-]*|\|\|?|&&|>>?|\/|~|\+x|sudo|\$[A-Z_]+)$/;
/** How a PEM file and a JSON object begin in base64, as kubeconfigs and CI variables hold them. */
const ENCODED_KEY_FILE = /^(?:LS0tLS1CRUdJTi|eyJ|ewo|ew0K)[A-Za-z0-9+/]+={0,2}$/;

function isEncodedKeyFile(value: string): boolean {
  if (!ENCODED_KEY_FILE.test(value)) return false;
  const digits = value.replace(/=+$/, "");
  const text = atob(digits.length % 4 === 1 ? digits.slice(0, -1) : digits).replace(/-----[A-Z ]{1,40}-----/g, "");
  return !/[A-Za-z] [A-Za-z]/.test(text) && !looksLikeCode(text);
}

/** A lone percent sign is part of a password, and no sign of percent-encoding. */
const hidesMessage = (word: string): boolean =>
  carriesMessage(/%20|%[0-9a-f]{2}.*%[0-9a-f]{2}/i.test(word) ? word : word.replaceAll("%", "!")) &&
  !isEncodedKeyFile(word);

const OPENS_COMMAND =
  /^(?:cat|chmod|chown|cp|crontab|dd|docker|echo|git|import|kill|kubectl|mkfs\S*|mv|npm|pip3?|reboot|scp|shutdown|ssh|systemctl|tar) |^you (?:are|will|should)\b|\b[a-z_]{2,}\.[a-z_]{3,}\(.*\)/i;

/** Whether a value is an instruction, a command, a payload or a place, whatever it is called. */
export function saysSomething(value: string): boolean {
  if (UNSPACED_TEXT.test(value) || looksLikeCode(`${value} `)) return true;
  const spaced = value.replace(/\\[nt]|\$\{?IFS\}?/g, " ").trim();
  if (OPENS_COMMAND.test(spaced.slice(0, 200))) return true;
  const words = spaced.split(/\s+/);
  if (words.some((word) => isPlace(word) || hidesMessage(word))) return true;
  if (words.length === 1) return ORDERS.has(spaced.toLowerCase()) || OBJECTS.has(spaced.toLowerCase());
  return words.some((word) => SHELL_WORD.test(word)) || readsAsProse(spaced);
}

const REFERENCE =
  /\$\{\{? ?[\w.]+(?:[:\s[(#%/-][^{}]{0,200})?\}|\$\([\w<]{2}[^()]{0,200}\)|^\$\([a-z]{2}|\{\{.{1,200}\}\}|#\{.{1,200}\}|<%.*%>|^\$(?:env:)?(?:[A-Za-z_]+\d?|[A-Z_\d]+)(?:[./-][\w./-]*)?$|\$[A-Z]{2,}_[A-Z]|^%\w+%$|^%(?:\(\w+\))?[sv]$|\{[a-z_][a-z_.]*(?:\[.{1,40}\]|\(\))?\}|\{[A-Z_]{3,}\}|^\{\w*\}$|^<[\w\s.,:/|()-]*>$|^<[a-z-]+$|^=\d+\.|^\$\[.*\]$|\{[a-z_.]{3,}[([]|\\(?:033|x[0-9a-f]{2}|u2[0-9a-f]{3})|^\[[\w :-]*\]$|^(?:process\.env|os\.environ|env:|arn:|!(?:Ref|Sub|secret|vault)\b)|^__\w+__$/;
/** What schemas, labels and examples put after a secret-like name. */
const STOCK_WORD =
  /^(?:(?:my|the|new|old|a)?[ _-]?(?:pass(?:word|wd|phrase)?|pwd|secret|token|(?:api|access|secret|private)?[ _-]?key)s?|string|str|text|value|required|optional|hidden|redacted|masked|removed|unset|undefined|nil|empty|unknown|missing|default|enabled|disabled|yes|no|on|off|bearer|basic|todo|tbd|fail(?:ed)?|passed|change[_-]me[\w-]*|n\/a|[\W_]+|(?:\w{1,8}[_-]){0,3}[x*.…]{3,})$/i;
const ABOUT_A_SECRET = /\b(?:pass(?:word|phrase)s?|secrets?|tokens?|keys?|credentials?)\b/i;

/** A label or description, such as `Password is required`. */
const describesSecret = (value: string): boolean =>
  /^[\p{L}\s.,:()'-]+$/u.test(value) &&
  value.includes(" ") &&
  ABOUT_A_SECRET.test(value) &&
  (/^\p{Lu}/u.test(value) || value.split(" ").some((word) => GRAMMAR.has(word)));

/** Whether a value stands for a secret that is kept elsewhere. */
const standsIn = (value: string): boolean =>
  REFERENCE.test(value) || STOCK_WORD.test(value) || describesSecret(value) || isPlaceholder(value);

const SHORTEST_PASSWORD = 4;
const LONGEST_SECRET = 16_000;

/** An older redactor may have taken only the start of a password, so its marker counts as some more characters. */
export function isPassword(written: string): boolean {
  if (written.length > LONGEST_SECRET || !/[\p{L}\p{N}]/u.test(written.replace(REDACTION_MARKER, ""))) return false;
  const value = written.replace(REDACTION_MARKER, "q7Z");
  return value.length >= SHORTEST_PASSWORD && !standsIn(value) && !saysSomething(value);
}

/** Whether no person would write it as a name, a word or a number. */
export const isUnwordlike = (value: string): boolean =>
  looksGenerated(value, 8) || (/[A-Za-z]/.test(value) && /\d/.test(value));

const AROUND_SECRET = /^(?:(?:[Bb]earer|Basic|[Tt]oken|Bot|ApiKey|Api-Key) +)?(?:\$\{\w{1,128}:?[-=](?=.*\}$))?/;

/** The span of a value that begins at `start`, less a word such as `Bearer` and the variable that it is the default of. */
export function passwordAt(written: string, start: number, kind: string, isSecret = isPassword): Span[] {
  const lead = AROUND_SECRET.exec(written)?.[0] ?? "";
  const value = written.slice(lead.length, lead.includes("${") ? -1 : undefined);
  return isSecret(value) ? [{ start: start + lead.length, end: start + lead.length + value.length, kind }] : [];
}

const COMMAND_AFTER =
  /(?:[;|>]|&&|&(?![a-z]+$))+(?:[a-z]{2,}\d?|[a-z.~-]*\/[a-z./-]+\d?|[a-z]+\.[a-z]{2,3})(?=$|[\s;|&<>])/;

/** A shell ends an unquoted value where a command or a redirection follows it. */
export function beforeCommand(value: string): string {
  const at = value.length > 600 ? -1 : value.search(COMMAND_AFTER);
  return at === -1 ? value : value.slice(0, at);
}
