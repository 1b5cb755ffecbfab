import type { Machine } from "../machine/machine.ts";
import { type Style, styleFor } from "./style.ts";

export type Terminal = { input: NodeJS.ReadableStream; output: NodeJS.WritableStream };

export type Output = { style: Style; isTerminal: boolean; columns: number; write(text: string): void };

export const outputTo = (stream: NodeJS.WriteStream, { env }: Machine): Output => ({
  style: styleFor(stream, env),
  isTerminal: stream.isTTY === true && env.TERM !== "dumb",
  columns: stream.columns || 80,
  write: (text) => void stream.write(text),
});
