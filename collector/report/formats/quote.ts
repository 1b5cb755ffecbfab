import { visible } from "../../../shared/text/visible.ts";

/** Backticks that no run of them in `text` can close. */
const fenceFor = (text: string, least: number): string =>
  "`".repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));

/** One line of scanned text as a code span, where Markdown makes no link, image, mention or markup. */
export function codeSpan(text: string): string {
  const fence = fenceFor(text, 1);
  const padding = /^$|^[` ]|[` ]$/.test(text) ? " " : "";
  return fence + padding + visible(text) + padding + fence;
}

/** `lines` are already made visible. */
export function codeBlock(lines: string[]): string {
  const text = lines.join("\n");
  const fence = fenceFor(text, 3);
  return `${fence}text\n${text}\n${fence}`;
}
