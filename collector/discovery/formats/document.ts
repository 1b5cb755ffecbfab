import { type Failure, failure, overLimit } from "../../../shared/failure.ts";
import { inMib } from "../../../shared/limits.ts";
import { MISTAKES } from "../../machine/edited-json.ts";
import { DISCOVERY_LIMITS } from "../limits.ts";

export type EntryPath = (string | number)[];

export type Document = {
  value: unknown;
  /** The line of each path's last key, in one pass over the file. */
  linesOf: (paths: EntryPath[]) => Promise<(number | undefined)[]>;
};

export type Parsed = { ok: true; value: Document } | { ok: false; failure: Failure; line?: number };

function hintFor(format: string, line: string): string | undefined {
  if (format === "JSON" && /(?:^|[{[,:])\s?(?:'|[\w$]+ ?:)/.test(line.replace(/"[^"]*"/g, '""').replace(/\s+/g, " ")))
    return "Put keys and texts in double quotes.";
  if (format === "YAML" && /^ *\t/.test(line)) return "Indent with spaces, not tabs.";
  return MISTAKES.find(([pattern, , remedy]) => remedy && pattern.test(line))?.[2];
}

const lineAt = (text: string, line: number): string => text.split("\n", line).at(-1) ?? "";

/** Parsers' own messages quote the text, which may be a secret, so only the position is passed on. */
export function syntaxError(format: string, text: string, line?: number, column?: number): Parsed {
  const hint = hintFor(format, line === undefined ? "" : lineAt(text, line));
  const where = line === undefined ? "" : ` at line ${line}${column ? `, column ${column}` : ""}`;
  const message = `The file is not valid ${format}${where}, so nothing in it was checked.`;
  return { ok: false, failure: failure("config-invalid", message, hint ?? "Correct the file, then scan again."), line };
}

export const TOO_DEEP: Parsed = {
  ok: false,
  failure: overLimit(
    `The file is nested over the limit of ${DISCOVERY_LIMITS.configDepth} levels, so it was not read.`,
  ),
};

export const tooLargeFor = (format: string): Parsed => ({
  ok: false,
  failure: overLimit(
    `The file is over the limit of ${inMib(DISCOVERY_LIMITS.slowFormatBytes)} for ${format}, so it was not read.`,
  ),
});

/** For parsers that keep no positions: finds each key in turn, as a key, outside comment lines. */
export function linesByKeys(text: string, paths: EntryPath[]): (number | undefined)[] {
  const linesWith = new Map<string, number[]>();
  text.split("\n").forEach((line, index) => {
    if (/^\s*(#|\/\/)/.test(line)) return;
    for (const [, double, single, bare, isKey] of line.matchAll(
      /(?:"([^"]*)"|'([^']*)'|([\p{L}\p{N}_$-]+))(\s*[:=.\]])?/gu,
    )) {
      const key = double ?? single ?? bare ?? "";
      if (isKey && linesWith.get(key)?.push(index + 1) === undefined) linesWith.set(key, [index + 1]);
    }
  });
  const lineAfter = (from: number | undefined, key: string | number): number | undefined =>
    linesWith.get(String(key))?.find((line) => line >= (from ?? 1)) ?? from;
  return paths.map((path) => path.reduce<number | undefined>(lineAfter, undefined));
}
