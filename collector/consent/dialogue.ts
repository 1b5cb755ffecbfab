import { createInterface } from "node:readline";
import type { Terminal } from "../terminal/streams.ts";

export type Answer = "yes" | "no" | "always" | "never";

type Dialogue = {
  /** Asks until `read` understands the answer. Nothing, once the input has ended. */
  ask<T>(description: string, question: string, read: (typed: string) => T | undefined): Promise<T | undefined>;
  close(): void;
};

export const ANSWERS = new Map<string, Answer>([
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
    async ask(description, question, read) {
      if (!isOver) output.write(`\n${description}`);
      while (!isOver) {
        output.write(`${question}: `);
        // A terminal that hangs up gives an error, which is as final as the end of input.
        const line = await lines.next().catch(() => undefined);
        isOver = line?.done !== false;
        if (isOver) output.write("\n");
        const answer = isOver ? undefined : read(String(line?.value).trim().toLowerCase());
        if (answer !== undefined) return answer;
      }
      return undefined;
    },
    close: () => reader.close(),
  };
}
