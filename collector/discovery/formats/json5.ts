import json5 from "json5";
import { ok } from "../../../shared/failure.ts";
import { DISCOVERY_LIMITS } from "../limits.ts";
import { linesByKeys, type Parsed, syntaxError, tooLargeFor } from "./document.ts";

export function parseJson5(text: string): Parsed {
  if (text.length > DISCOVERY_LIMITS.slowFormatBytes) return tooLargeFor("JSON5");
  // JSON5 would read "C:\Users" as "C:Users", a program that the entry does not mean.
  const windowsPath = text.split("\n").findIndex((line) => /^(?!\s*\/\/).*["'][A-Za-z]:\\[^\\]/.test(line));
  if (windowsPath !== -1) return syntaxError("JSON5", text, windowsPath + 1);
  try {
    // The parser warns on the console about these two, and their escapes mean the same.
    const value = json5.parse(text.replaceAll("\u2028", "\\u2028").replaceAll("\u2029", "\\u2029"));
    return ok({ value, linesOf: async (paths) => linesByKeys(text, paths) });
  } catch (error) {
    const { lineNumber, columnNumber } = error as { lineNumber?: number; columnNumber?: number };
    return syntaxError("JSON5", text, lineNumber, columnNumber);
  }
}
