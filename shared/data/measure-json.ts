// Measures JSON text without parsing it, since parsing is what would use up the memory.
import type { JsonObject } from "./json.ts";

const [QUOTE, BACKSLASH, SLASH, COMMA, COLON] = [0x22, 0x5c, 0x2f, 0x2c, 0x3a];
const [OPEN_BRACKET, CLOSE_BRACKET, OPEN_BRACE, CLOSE_BRACE] = [0x5b, 0x5d, 0x7b, 0x7d];

/** Where the string that opens at `start` closes: at the first quote after an even number of backslashes. */
function endOfString(text: string, start: number): number {
  for (let at = text.indexOf('"', start + 1); at !== -1; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(at - 1 - backslashes) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}

function endOfComment(text: string, start: number): number {
  const end = text[start + 1] === "*" ? text.indexOf("*/", start + 2) : text.indexOf("\n", start);
  if (end === -1) return text.length;
  return text[end] === "*" ? end + 1 : end;
}

/** `containers` are arrays and objects, and `values` those and the commas between members. The text may have comments. */
export function measureJson(text: string): { values: number; containers: number; depth: number } {
  let [commas, containers, level, depth] = [0, 0, 0, 0];
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) at = endOfString(text, at);
    else if (code === SLASH) at = endOfComment(text, at);
    else if (code === COMMA) commas++;
    else if (code === CLOSE_BRACKET || code === CLOSE_BRACE) level--;
    else if (code === OPEN_BRACKET || code === OPEN_BRACE) {
      containers++;
      depth = Math.max(depth, ++level);
    }
  }
  return { values: commas + containers, containers, depth };
}

/** An object with more members is kept as a table, whose further names cost no more than any string. */
const LARGEST_SHAPE = 128;

/**
 * V8 keeps some 400 bytes for each distinct run of member names that an object starts with, which is its shape. Adds
 * those of `text` to `known`, stops once that has over `most`, and says whether it has.
 */
export function hasMoreShapesThan(text: string, most: number, known = new Map<string, number>()): boolean {
  const open: { shape: number; members: number }[] = [];
  let [start, end] = [0, 0];
  for (let at = 0; at < text.length && known.size <= most; at++) {
    const code = text.charCodeAt(at);
    const object = open[open.length - 1];
    if (code === QUOTE) {
      [start, end] = [at, endOfString(text, at)];
      at = end;
    } else if (code === OPEN_BRACE) open.push({ shape: -1, members: 0 });
    else if (code === CLOSE_BRACE) open.pop();
    else if (code === COLON && object !== undefined && object.members++ < LARGEST_SHAPE) {
      const run = object.shape + text.slice(start, end);
      object.shape = known.get(run) ?? known.size;
      known.set(run, object.shape);
    }
  }
  return known.size > most;
}

/** A parsed value costs up to 30 times its text, so a size limit alone lets `[{},{},…]` use up the memory. */
export const MOST_JSON_VALUES = 1_000_000;

export const hasMoreValuesThan = (text: string, most: number, { onlyContainers = false } = {}): boolean =>
  text.length > most && measureJson(text)[onlyContainers ? "containers" : "values"] > most;

/** What each value costs in later stages, however short it is. */
const BYTES_PER_VALUE = 16;

/** Stops as soon as it knows, so it is quick on a value that shares its parts many times over. */
export function isLargerThan(value: unknown, bytes: number): boolean {
  let room = bytes;
  const overflows = (each: unknown): boolean => {
    room -= BYTES_PER_VALUE + (typeof each === "string" ? each.length : 0);
    if (room < 0 || typeof each !== "object" || each === null) return room < 0;
    if (Array.isArray(each)) return each.some(overflows);
    for (const key in each) if (overflows(key) || overflows((each as JsonObject)[key])) return true;
    return false;
  };
  return overflows(value);
}

/**
 * Cuts out each array that is written as `"name":[` in an object `depth` levels down, and leaves its number among
 * `arrays` in its place. The text is JSON if and only if `rest` and all of `arrays` are.
 */
export function cutArrays(text: string, name: string, depth: number): { rest: string; arrays: string[] } {
  const opening = `"${name}":[`;
  const arrays: string[] = [];
  let [rest, copied, level, start] = ["", 0, 0, -1];
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) {
      if (level === depth && text.startsWith(opening, at)) start = at + opening.length - 1;
      at = endOfString(text, at);
    } else if (code === OPEN_BRACKET || code === OPEN_BRACE) level++;
    else if ((code === CLOSE_BRACKET || code === CLOSE_BRACE) && --level === depth && start !== -1) {
      // The space keeps the number apart from whatever follows.
      rest += `${text.slice(copied, start)}${arrays.push(text.slice(start, at + 1)) - 1} `;
      [copied, start] = [at + 1, -1];
    }
  }
  return { rest: rest + text.slice(copied), arrays };
}
