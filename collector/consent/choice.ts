import type { Answer } from "./dialogue.ts";

const VERBS = new Map<string, Answer>([
  ["y", "yes"],
  ["yes", "yes"],
  ["a", "always"],
  ["always", "always"],
  ["never", "never"],
]);

/** Reads `all`, `1 3-5`, `always 2` and the like into an answer for each of `count` servers. Nothing, if it is unclear. */
export function readChoice(typed: string, count: number): Answer[] | undefined {
  const words = typed.split(/[\s,]+/).filter((word) => word !== "");
  const answers = new Array<Answer>(count).fill("no");
  if (words.length === 0 || ["n", "no", "none"].includes(typed)) return answers;
  let answer: Answer = "yes";
  for (const [index, word] of words.entries()) {
    const verb = VERBS.get(word);
    answer = verb ?? answer;
    if (verb && index < words.length - 1) continue;
    // A verb by itself is for all of them.
    const isAll = word === "all" || (verb !== undefined && words.length === 1);
    const [, first = "0", last = first] = /^(\d+)(?:-(\d+))?$/.exec(isAll ? `1-${count}` : word) ?? [];
    const [from, to] = [Number(first), Number(last)];
    if (from < 1 || to < from || to > count) return undefined;
    answers.fill(answer, from - 1, to);
  }
  return answers;
}
