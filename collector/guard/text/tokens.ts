// The parsers of JSON5 and TOML keep no positions. This finds them in text that one of those has already accepted.
import json5 from "json5";
import type { EntryPath } from "../../discovery/formats/document.ts";
import { type Member, startsWith } from "./member.ts";

type Token = { text: string; start: number; end: number };

const TOKENS = {
  json: /\/\/[^\r\n]*|\/\*[\s\S]*?\*\/|("[^"\\]*(?:\\[\s\S][^"\\]*)*"|'[^'\\]*(?:\\[\s\S][^'\\]*)*'|[{}[\],:]|[^\s{}[\],:/]+)/g,
  toml: /#[^\r\n]*|("""[^\\]*?(?:\\[\s\S][^\\]*?)*?"{3,5}|'''[\s\S]*?'{3,5}|"[^"\\]*(?:\\.[^"\\]*)*"|'[^']*'|[{}[\],=.]|[^\s{}[\],=.#]+)/g,
};

/** Matches brackets, strings and comments. A comment includes its line end, so only brackets end in a bracket. */
const JSON_BRACKETS =
  /\/\/[^\r\n]*[\r\n]|\/\*[\s\S]*?\*\/|"[^"\\]*(?:\\[\s\S][^"\\]*)*"|'[^'\\]*(?:\\[\s\S][^'\\]*)*'|[{}[\]]/g;

/** The members at and below `within`. */
export function membersByTokens(text: string, format: "json" | "toml", within: EntryPath): Member[] {
  const tokens = new RegExp(TOKENS[format]);
  let isRead = false;
  const members: Member[] = [];
  let end = 0;
  let ahead = read();

  function read(): Token {
    for (let match = isRead ? null : tokens.exec(text); match; match = tokens.exec(text)) {
      if (match[1]) return { text: match[1], start: match.index, end: match.index + match[1].length };
    }
    isRead = true;
    return { text: "", start: text.length, end: text.length };
  }

  function take(): Token {
    const token = ahead;
    [end, ahead] = [token.end, read()];
    return token;
  }

  const isNext = (...texts: string[]): boolean => texts.includes(ahead.text);

  function key(): { keys: string[]; keyStart: number } {
    const { text: word, start } = take();
    const isEscaped = word.includes("\\") && (format === "json" || word[0] === '"');
    const name = /^["']/.test(word) ? (isEscaped ? json5.parse<string>(word) : word.slice(1, -1)) : word;
    if (!isNext(".")) return { keys: [name], keyStart: start };
    take();
    const rest = key();
    return { ...rest, keys: [name, ...rest.keys] };
  }

  /** Most of a large file is of no interest, and is passed over without making a token of each word. */
  function skipJson(): void {
    const brackets = new RegExp(JSON_BRACKETS);
    brackets.lastIndex = ahead.start;
    for (let depth = 0; brackets.test(text); ) {
      const last = text[brackets.lastIndex - 1];
      if (last === "{" || last === "[") depth++;
      else if ((last === "}" || last === "]") && --depth === 0) break;
    }
    tokens.lastIndex = end = brackets.lastIndex || text.length;
    ahead = read();
  }

  function value(path: EntryPath): void {
    if (format === "json" && isNext("{", "[") && !startsWith(path, within) && !startsWith(within, path)) {
      skipJson();
      return;
    }
    const opening = take().text;
    if (opening === "{" || opening === "[") {
      for (let index = 0; !isNext("}", "]", ""); index++) member(path, "flow", opening === "[" ? index : undefined);
      take();
      return;
    }
    // A TOML number or date is several tokens.
    while (!isNext(",", "}", "]", "") && /^[ \t]*$/.test(text.slice(end, ahead.start))) take();
  }

  function member(parent: EntryPath, layout: Member["layout"], index?: number): void {
    const { start } = ahead;
    const { keys, keyStart } = index === undefined ? key() : { keys: [index], keyStart: start };
    if (index === undefined) take();
    const [path, valueStart] = [[...parent, ...keys], ahead.start];
    value(path);
    const found = { path, layout, start, keyStart, valueStart, end, comma: isNext(",") ? take().start : undefined };
    if (startsWith(path, within)) members.push(found);
  }

  function header(): EntryPath {
    const { start } = take();
    const isList = isNext("[") && take();
    const { keys, keyStart } = key();
    take();
    if (isList) take();
    const path = isList ? [...keys, -1] : keys;
    if (startsWith(path, within)) members.push({ path, layout: "header", start, keyStart, valueStart: end, end });
    return path;
  }

  if (format === "json") {
    const { start } = ahead;
    value([]);
    if (within.length === 0) members.push({ path: [], layout: "flow", start, keyStart: start, valueStart: start, end });
  }
  for (let table: EntryPath = []; !isNext(""); ) {
    if (isNext("[")) table = header();
    else member(table, "line");
  }
  return members;
}
