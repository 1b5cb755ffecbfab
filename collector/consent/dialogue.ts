import { createInterface } from "node:readline";
import type { Terminal } from "../terminal/streams.ts";

export type Answer = "yes" | "no" | "always" | "never";
type Dialogue = { ask(description: string, question: string): Promise<Answer>; close(): void };

const ANSWERS = new Map<string, Answer>([
  ["", "no"],
  ["n", "no"],
  ["no", "no"],
  ["y", "yes"],
  ["yes", "yes"],
  ["a", "always"],
  ["always", "always"],
  ["never", "never"],
]);

/** One reader serves every question, so answers that arrive together are not lost between questions. */
export function openDialogue({ input, output }: Terminal): Dialogue {
  const reader = createInterface({ input, terminal: false });
  const lines = reader[Symbol.asyncIterator]();
  let isOver = !input.readable;
  return {
    async ask(description, question) {
      if (!isOver) output.write(`\n${description}`);
      while (!isOver) {
        output.write(`${question} [y]es, [N]o, [a]lways, never: `);
        // A terminal that hangs up gives an error, which is as final as the end of input.
        const line = await lines.next().catch(() => undefined);
        isOver = line?.done !== false;
        const answer = ANSWERS.get(isOver ? "" : String(line?.value).trim().toLowerCase());
        if (isOver) output.write("\n");
        if (answer !== undefined) return answer;
      }
      return "no";
    },
    close: () => reader.close(),
  };
}
