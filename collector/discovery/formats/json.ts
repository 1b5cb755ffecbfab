import { type JSONVisitor, visit } from "jsonc-parser";
import type { JsonObject } from "../../../shared/data/json.ts";
import { hasMoreValuesThan, MOST_JSON_VALUES } from "../../../shared/data/measure-json.ts";
import { ok, overLimit } from "../../../shared/failure.ts";
import { type EntryPath, type Parsed, syntaxError } from "./document.ts";

function linesIn(text: string, paths: EntryPath[]): (number | undefined)[] {
  const lastKeys = new Set(paths.map((path) => path.at(-1)));
  const lines = new Map<string, number>();
  const hasLists = paths.some((path) => typeof path.at(-1) === "number");
  // Of two equal keys the later one counts, as it does for the value.
  visit(
    text,
    {
      onObjectProperty(key, _offset, _length, line, _column, parent) {
        if (lastKeys.has(key)) lines.set(JSON.stringify([...parent(), key]), line + 1);
      },
      onObjectBegin(_offset, _length, line, _column, path) {
        if (hasLists && typeof path().at(-1) === "number") lines.set(JSON.stringify(path()), line + 1);
      },
    },
    { allowTrailingComma: true },
  );
  return paths.map((path) => lines.get(JSON.stringify(path)));
}

class Mistake {
  constructor(
    readonly line: number,
    readonly column: number,
  ) {}
}

/** The library's own `parse` carries on past a mistake, guessing, and loses a key called `__proto__`. */
function valueIn(text: string): unknown {
  const top: unknown[] = [];
  const open: object[] = [top];
  let key = "";
  const add = (value: unknown): void => {
    const parent = open.at(-1);
    if (Array.isArray(parent)) parent.push(value);
    else if (key !== "__proto__") (parent as JsonObject)[key] = value;
    else Object.defineProperty(parent, key, { value, enumerable: true, writable: true, configurable: true });
  };
  const begin = (value: object): void => {
    add(value);
    open.push(value);
  };
  const visitor: JSONVisitor = {
    onObjectBegin: () => begin({}),
    onArrayBegin: () => begin([]),
    onObjectEnd: () => void open.pop(),
    onArrayEnd: () => void open.pop(),
    onLiteralValue: add,
    onObjectProperty(name) {
      key = name;
    },
    onError(_code, _offset, _length, line, column) {
      throw new Mistake(line + 1, column + 1);
    },
  };
  visit(text, visitor, { allowTrailingComma: true, allowEmptyContent: true });
  return top[0];
}

const TOO_MANY_VALUES: Parsed = {
  ok: false,
  failure: overLimit(`The file has over the limit of ${MOST_JSON_VALUES} values, so it was not read.`),
};

/** JSON, with comments and trailing commas. */
export function parseJson(text: string): Parsed {
  if (hasMoreValuesThan(text, MOST_JSON_VALUES)) return TOO_MANY_VALUES;
  try {
    return ok({ value: valueIn(text), linesOf: async (paths) => linesIn(text, paths) });
  } catch (error) {
    if (error instanceof Mistake) return syntaxError("JSON", text, error.line, error.column);
    throw error;
  }
}
