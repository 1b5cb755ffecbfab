// The allow-list: what a value must look like, given its name, to leave the machine as written.
import { isDescriptiveName, namesAddress, namesQuantity } from "./names.ts";
import { isPath, looksGenerated } from "./shape.ts";

/** Switches, modes and subcommands. Nobody's secret is safer for one of these being withheld. */
const COMMON_WORDS = new Set(
  `true false yes no on off none null auto all default always never enabled disabled required optional read write readonly
  readwrite ro rw only full basic bearer oauth oauth2 apikey token strict safe unsafe restricted unrestricted allow deny
  trace debug info warn warning error fatal silent quiet verbose production prod development dev staging sandbox live local
  remote cloud public private latest stable beta stdio sse http https streamable streamablehttp ws tcp json yaml text xml
  csv markdown utf8 mcp server serve start run stop init exec proxy client gateway bridge connect launch daemon agent
  tool tools api cli app main compose up container headless chrome chromium firefox webkit msedge docker node python
  postgres postgresql mysql sqlite redis mongodb github gitlab aws azure gcp openai anthropic ollama google install
  experimental studio extension config project workspace watch list core first last lazy manual host`.split(/\s+/),
);

export const isCommonWord = (value: string): boolean =>
  value.length < 64 && value.split(/[-_:]/).every((word) => COMMON_WORDS.has(word.toLowerCase()));

export const isSwitch = (value: string): boolean => /^(?:true|false|yes|no|on|off|none|null|[01])$/i.test(value);

const isWord = (run: string): boolean =>
  run.length <= 5 || (run.length <= 24 && /[aeiouy]/i.test(run) && !/[^aeiouy]{6}/i.test(run));

/** `notes`, `ClientWork`, `Projects2025`, `HTTPServer`: words as people join them, and then perhaps a number. */
function isWritten(piece: string): boolean {
  const [, letters] = /^([A-Za-z]{0,60})\d{0,8}$/.exec(piece) ?? [];
  if (letters === undefined) return /^v\d{1,2}(?:alpha|beta)\d?$/.test(piece);
  const words = letters.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g) ?? [];
  const short = words.filter((word) => word.length < 3).length;
  return words.length <= 1
    ? words.every(isWord)
    : words.every(isWord) && short <= 1 && letters.length / words.length >= 3;
}

/** Whether it reads as a name that a person chose, such as `eu-west-1` or `Qwen/Qwen3-Coder-30B`, and not as a key. */
export function isNameLike(value: string): boolean {
  if (value.length > 512 || !/^[\p{L}\p{N}_.:/\\@*+, -]*$/u.test(value) || looksGenerated(value, 8)) return false;
  const pieces = value.split(/[^A-Za-z0-9]+/).filter(Boolean);
  const odd = pieces.filter((piece) => !isWritten(piece));
  return odd.every((piece) => piece.length <= 4) && odd.length <= Math.max(1, pieces.length / 2);
}

const IP_ADDRESS = /^(?:\d{1,3}(?:\.\d{1,3}){3}(?:\/\d{1,2})?|\[[\da-f:]{2,45}\]|::1?|localhost)$/;
const DOMAIN = /^(?:\*?\.)?(?:[a-z\d_-]{1,63}\.){1,10}[a-z]{2,24}$/;
const USUAL_ENDING =
  /\.(?:[a-z]{2}|com|net|org|edu|gov|mil|int|info|biz|dev|app|cloud|tech|site|online|xyz|top|run|live|link|page|shop|store|space|tools|systems|services|network|email|onion|example|test|invalid|local|localhost|internal|intranet|corp|lan|home|svc)$/;

/** A host, with or without a user, a port and a path of plain words. */
function isAddress(value: string, isExpected: boolean): boolean {
  const [, user = "", host = "", path = ""] =
    /^(?:([\w.+-]{1,64})@)?(\[[^\]]*\]|::1?|[^\s:/@]+)(?:[:,]\d{1,5})?([:/][\w./~-]*)?$/.exec(value) ?? [];
  if (!isNameLike(path) || (path.startsWith(":") && !/[/.]/.test(path)) || looksGenerated(user, 12)) return false;
  if (IP_ADDRESS.test(host)) return true;
  const domain = isExpected ? host.toLowerCase() : host;
  if (!DOMAIN.test(domain)) return false;
  // Hosting services put generated labels in front of their own name, while a key with a dot in it has no such name.
  return isExpected || (USUAL_ENDING.test(domain) && isNameLike(domain.split(".").at(-2) ?? ""));
}

const NUMBER = /^[-+:]?\d{1,5}(?:\.\d{1,4})?(?:ms|[smhd%]|[kmg]i?b?)?$|^\d{1,5}(?:[:x,-]\d{1,5}){1,2}$/i;
const VERSION = /^[v^~]?\d{1,4}(?:\.\d{1,4}){1,3}(?:-[a-z]+\.?\d{0,4})?$|^\d{4}-\d\d-\d\d(?:-preview)?$/;
const WALLET = /^0x[0-9a-fA-F]{40}$/;
const REGION = /^[a-z]{2}(?:-gov)?-(?:north|south|east|west|central){1,2}-\d$/;
const FILE_NAME =
  /\.(?:[cm]?[jt]sx?|py[cwz]?|rb|php|pl|go|sh|ps1|bat|cmd|exe|dll|jar|csproj|jsonc?|ya?ml|toml|ini|conf|cfg|xml|env|txt|md|csv|log|db|sqlite3?|duckdb|sql|pem|crt|sock|html|zip|tgz|gz|whl)$|^\.[a-z]+(?:[./]|$)|^\.\.?$|^~$/;
const PACKAGE = /^@[\w.-]+\/|^[\w.-]+(?:@|==)(?:\d+\.|latest$)|(?:^|[-_./])(?:mcp|server)(?:$|[-_.:@])|^\w[\w.-]*\/\w/;
const REVISION_NAME = /(?:sha\d*|digest|checksum|commit|rev|revision|ref|tag|version)$/i;

function isHarmlessItem(name: string, value: string): boolean {
  if (value === "" || value === "*" || isCommonWord(value) || isPath(value) || isAddress(value, namesAddress(name)))
    return true;
  if ([NUMBER, VERSION, WALLET, REGION].some((shape) => shape.test(value))) return true;
  if (/^\d{1,15}$/.test(value)) return namesQuantity(name);
  if (/^(?:sha256:)?[0-9a-f]{7,64}$/.test(value) && REVISION_NAME.test(name)) return true;
  return (
    isNameLike(value) &&
    (isDescriptiveName(name) || (!value.includes(" ") && (FILE_NAME.test(value) || PACKAGE.test(value))))
  );
}

/** `name` is the value's variable, header, flag or key, which must not name a credential. It is empty for a bare value. */
export const isHarmless = (name: string, value: string): boolean =>
  isHarmlessItem(name, value) || value.split(/[,;] ?/).every((item) => isHarmlessItem(name, item));
