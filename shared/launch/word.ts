/** A stretch of text, in UTF-16 offsets. */
export type Stretch = { start: number; end: number };

/** One word of a command, as its program receives it: without quotes, but with variables left unexpanded. */
export type Word = {
  text: string;
  /** The setting that it is written in, such as `command`, `args[2]` or `helpers.headersHelper`. */
  field: string;
  /** Where a stretch of `text` is written in that setting. Quotes in the middle of a word split it. */
  locate(stretch: Stretch): Stretch[];
};

export const wholeField = (field: string, text: string): Word => ({ text, field, locate: (stretch) => [stretch] });

export const sliceOf = (word: Word, from: number, to: number = word.text.length): Word => ({
  text: word.text.slice(from, to),
  field: word.field,
  locate: ({ start, end }) => word.locate({ start: start + from, end: end + from }),
});

/** `npx` for `C:\\nodejs\\NPX.cmd`. */
export const programName = (command: string): string =>
  (command.split(/[\\/]/).at(-1) ?? "").toLowerCase().replace(/\.(cmd|exe|bat|ps1)$/, "");

/** The variables that a text reads, in the syntax of a shell, PowerShell, cmd or Node. */
export const variablesReadBy = (text: string): string[] =>
  Array.from(text.matchAll(/(?:\$\{?(?:env:)?|%|env\.)(\w{1,128})/g), (match) => match[1] ?? "");
