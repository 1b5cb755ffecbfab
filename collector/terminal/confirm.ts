import { createInterface } from "node:readline/promises";

/** Anything but yes is no, and so are Ctrl-C and Ctrl-D. */
export async function confirm(question: string): Promise<boolean> {
  const prompt = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new Promise<undefined>((resolve) => prompt.once("close", resolve));
  const answer = await Promise.race([prompt.question(`${question} [y/N] `).catch(() => undefined), closed]);
  prompt.close();
  if (answer === undefined) process.stderr.write("\n");
  return /^y(es)?$/i.test(answer?.trim() ?? "");
}
