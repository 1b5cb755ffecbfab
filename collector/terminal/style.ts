import { styleText } from "node:util";
import type { Severity } from "../../shared/severity.ts";
import type { Environment } from "../machine/machine.ts";

export type Ink = Parameters<typeof styleText>[0];

/** How text may be laid out on one stream. Colour only repeats what the words say. */
export type Style = {
  width: number;
  /** Whether rows of a table may be wrapped. In a pipe each stays one line, for `grep`. */
  isScreen: boolean;
  paint: (ink: Ink, text: string) => string;
};

const WIDTH = { least: 60, unknown: 120, most: 140 };

export function styleFor(stream: { isTTY?: boolean; columns?: number }, env: Environment): Style {
  const isForced = env.FORCE_COLOR !== undefined && !["0", "false"].includes(env.FORCE_COLOR);
  const isSuited = stream.isTTY === true && env.TERM !== "dumb" && env.FORCE_COLOR === undefined;
  const hasColour = !env.NO_COLOR && (isForced || isSuited);
  return {
    width: Math.min(Math.max(stream.columns || WIDTH.unknown, WIDTH.least), WIDTH.most),
    isScreen: stream.isTTY === true,
    paint: (ink, text) => (hasColour && text !== "" ? styleText(ink, text, { validateStream: false }) : text),
  };
}

export const SEVERITY_INK: Record<Severity, Ink> = {
  critical: ["bold", "magenta"],
  high: ["bold", "red"],
  medium: "yellow",
  low: "cyan",
};
