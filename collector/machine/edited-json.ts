// defwatch's own JSON files that people edit or merge. A fault names its place and never quotes text, which may be a key.

import type * as z from "zod";
import { TO_THE_FIRST_FAULT } from "../../shared/checking.ts";
import { hasMoreValuesThan, MOST_JSON_VALUES } from "../../shared/data/measure-json.ts";
import { encodingOf } from "./text.ts";

/** `fault` is a clause, such as "it holds a merge conflict". */
export type Checked<T> = { ok: true; value: T } | { ok: false; fault: string };

const faulty = (fault: string): Checked<never> => ({ ok: false, fault });

/** Mistakes that are hard to see. Those with a remedy are mistakes in agents' configs too, which allow the others. */
export const MISTAKES: [pattern: RegExp, name: string, remedy?: string][] = [
  [/^(<{7}|={7}|>{7})/m, "a merge conflict", "Resolve the merge conflict."],
  [/^```/m, "a Markdown fence", "Remove the Markdown fence around the text."],
  [/^[ \t]*\/[/*]/m, "a comment"],
  [/,\s*[\]}]/, "a comma before a closing bracket"],
  [/[\u00a0\u200b]/, "a no-break or zero-width space", "The line has a no-break or zero-width space; type it again."],
  [/[\u2018\u2019\u201c\u201d]/, "curly quotes", "The line has curly quotes; use straight ones."],
  [/\b[A-Za-z]:\\[^\\]/, "a Windows path", "In a Windows path, write each backslash twice."],
];

const LONGEST_SEARCHED = 1024 * 1024;

function syntaxFault(text: string, error: unknown): string {
  if (/^<{7} /m.test(text)) return "it holds a merge conflict";
  if (text.trim() === "") return "it is empty";
  if (text.length > LONGEST_SEARCHED) return "it is not valid JSON";
  const lineOf = (offset: number): number => text.slice(0, offset).split("\n").length;
  const outsideStrings = text.replace(/"(?:[^"\\\n]|\\.)*"?/g, (string) => "x".repeat(string.length));
  for (const [pattern, mistake] of MISTAKES) {
    const at = outsideStrings.search(pattern);
    if (at !== -1) return `it is not valid JSON (line ${lineOf(at)} has ${mistake})`;
  }
  const [, position] = / in JSON at position (\d+)/.exec(String(error)) ?? [];
  return `it is not valid JSON${position === undefined ? "" : ` (at line ${lineOf(Number(position))})`}`;
}

export function parseEditedJson(bytes: Buffer): Checked<unknown> {
  // JSON takes any line ends, and converting millions of them would use up the memory.
  const text = new TextDecoder(encodingOf(bytes)).decode(bytes);
  if (hasMoreValuesThan(text, MOST_JSON_VALUES)) return faulty(`it is over the limit of ${MOST_JSON_VALUES} values`);
  try {
    return { ok: true, value: JSON.parse(text) };
  } catch (error) {
    return faulty(syntaxFault(text, error));
  }
}

export function checkedBy<T>(schema: z.ZodType<T>, value: unknown): Checked<T> {
  const parsed = schema.safeParse(value, TO_THE_FIRST_FAULT);
  if (parsed.success) return { ok: true, value: parsed.data };
  const [issue] = parsed.error.issues;
  return faulty(`${issue?.path.join(".") || "its top level"} is wrong (${issue?.message})`);
}
