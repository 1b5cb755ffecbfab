// JSON.parse rounds a whole number of over 53 bits, such as the id of a chat message, and a proxy must not. Such
// numbers are parsed as usual, and their digits are kept on the side for when their parent is written out again.
import { randomUUID } from "node:crypto";

const digitsOf = new WeakMap<object, Map<string, string>>();
let hasSeenAny = false;

/** The mark is random, so that no string in a message can pose as a marked number. */
const MARK = randomUUID();
const MARKED = new RegExp(`"${MARK}(-?\\d+)"`, "g");
const MAY_HOLD_ONE = /[:,[]\s{0,64}-?\d{16}/;
const LONG_INTEGER = /^-?[1-9]\d{15,}$/;

/** Takes valid JSON, and puts each long integer in a marked string. */
function markNumbers(json: string): string {
  let isInString = false;
  return json.replace(/\\.|"|-?\d[\d.eE+-]*/g, (token) => {
    if (token === '"') isInString = !isInString;
    return !isInString && LONG_INTEGER.test(token) ? `"${MARK}${token}"` : token;
  });
}

function unmark(this: object, key: string, value: unknown): unknown {
  if (typeof value !== "string" || !value.startsWith(MARK)) return value;
  const digits = value.slice(MARK.length);
  digitsOf.set(this, (digitsOf.get(this) ?? new Map()).set(key, digits));
  hasSeenAny = true;
  return Number(digits);
}

/** Gives what `JSON.parse` gives, or nothing if the text is not JSON. */
export function parseExactly(text: string): unknown {
  let plain: unknown;
  try {
    plain = JSON.parse(text);
    return MAY_HOLD_ONE.test(text) ? JSON.parse(markNumbers(text), unmark) : plain;
  } catch {
    // A reviver overflows the stack on a depth that parsing alone survives.
    return plain;
  }
}

function mark(this: object, key: string, value: unknown): unknown {
  const digits = typeof value === "number" ? digitsOf.get(this)?.get(key) : undefined;
  return digits !== undefined && Number(digits) === value ? MARK + digits : value;
}

export const stringifyExactly = (value: unknown): string =>
  hasSeenAny ? JSON.stringify(value, mark).replace(MARKED, "$1") : JSON.stringify(value);
