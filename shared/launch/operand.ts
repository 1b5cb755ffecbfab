import { STARTERS, type Starter } from "./programs.ts";
import { programName } from "./word.ts";

/** What a starter is told to start. `from` is where it begins in its word, after a `--flag=`. */
export type Operand = { starter: Starter; index: number; from: number; isInline: boolean; isNamed: boolean };

const FORMS = new Map<string, { starter: Starter; subcommands: string[] }[]>();
for (const starter of STARTERS) {
  for (const [program = "", ...subcommands] of starter.forms.map((form) => form.split(" "))) {
    FORMS.set(program, [...(FORMS.get(program) ?? []), { starter, subcommands }]);
  }
}

const formsOf = (program: string) => FORMS.get(programName(program).replace(/(?<=^python)[\d.]+$/, "")) ?? [];

export const isStarter = (program: string): boolean => formsOf(program).length > 0;

function operandOf(starter: Starter, subcommands: string[], words: string[]): Operand | undefined {
  const { valued, naming, inline, starts } = starter;
  const awaited = [...subcommands];
  let skips = starter.skips ?? 0;
  for (let index = 1; index < words.length; index++) {
    const word = words[index] ?? "";
    const isFlag = word.startsWith("-") || (starter.dialect === "windows" && /^\/[a-z](?::\w+)?$/i.test(word));
    if (isFlag) {
      const flag = word.split("=", 1)[0] ?? "";
      const isInline = inline?.test(flag) === true;
      if (awaited.length === 0 && (isInline || naming?.test(flag))) {
        const at = flag === word ? { index: index + 1, from: 0 } : { index, from: flag.length + 1 };
        return at.index < words.length ? { starter, ...at, isInline, isNamed: !isInline } : undefined;
      }
      if (flag === word && flag !== "--" && valued?.test(flag)) index++;
    } else if (awaited.length > 0) {
      if (word !== awaited.shift()) return undefined;
    } else if (skips > 0) skips--;
    // `mise exec node@22 -- npx` names its tools first.
    else if (!(starts === "command" && /^\w+@[\w.]+$/.test(word))) {
      return { starter, index, from: 0, isInline: false, isNamed: false };
    }
  }
  return undefined;
}

/** What the command `words` starts, if its program is known to start something. */
export function findOperand(words: string[]): Operand | undefined {
  for (const { starter, subcommands } of formsOf(words[0] ?? "")) {
    const operand = operandOf(starter, subcommands, words);
    if (operand !== undefined) return operand;
  }
  return undefined;
}
