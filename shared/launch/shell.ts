// Splits a shell script into its simple commands, and keeps track of where each character was written.
import { type CommandArgument, forEachChild, parse, type SyntaxNode, type WordPart } from "unbash";
import type { Stretch, Word } from "./word.ts";

/** cmd and PowerShell quote and chain commands much as a POSIX shell does, but a backslash escapes nothing. */
export type Dialect = "posix" | "windows";

/** For a line that names no shell. */
export const dialectOf = (text: string): Dialect => (/\b[A-Za-z]:\\|[%~.]\\\w/.test(text) ? "windows" : "posix");

/** `words` begin with any `NAME=value`. `isSubstituted` is set inside `$(…)`. */
type SimpleCommand = { words: Word[]; isSubstituted: boolean };

/** A stretch of the script, and the text that it stands for. */
type Piece = Stretch & { value: string };

/** Takes the place of a Windows backslash while the script is parsed. It is as long, so offsets hold. */
const PLAIN_BACKSLASH = "\uE05C";

/** Linux passes no longer argument to a program, so a longer script cannot run. */
const LONGEST_SCRIPT = 128 * 1024;
/** The parser reads a substitution's text again at each level. */
const DEEPEST_SUBSTITUTION = 4;

function unescaped(source: string, { start, end }: Stretch, escapable: RegExp): Piece[] {
  const pieces: Piece[] = [];
  let from = start;
  for (const { 0: sequence, index } of source.slice(start, end).matchAll(escapable)) {
    const at = start + index;
    pieces.push({ start: from, end: at, value: source.slice(from, at) });
    from = at + sequence.length;
    pieces.push({ start: at, end: from, value: sequence === "\\\n" ? "" : sequence.slice(1) });
  }
  return [...pieces, { start: from, end, value: source.slice(from, end) }];
}

function piecesOfPart(source: string, part: WordPart, isQuoted: boolean): Piece[] {
  const { pos: start, end } = part;
  const inQuotes = (opening: number): Piece[] => {
    const last = end - start > opening && source[end - 1] === "'" ? end - 1 : end;
    return [{ start: start + opening, end: last, value: source.slice(start + opening, last) }];
  };
  switch (part.type) {
    case "Literal":
      return unescaped(source, { start, end }, isQuoted ? /\\[$`"\\\n]/g : /\\./gs);
    case "SingleQuoted":
      return inQuotes(1);
    case "AnsiCQuoted":
      return inQuotes(2);
    case "DoubleQuoted":
    case "LocaleString":
      return part.parts.flatMap((child) => piecesOfPart(source, child, true));
    default:
      return [{ start, end, value: source.slice(start, end) }];
  }
}

function piecesOf(source: string, node: CommandArgument): Piece[] {
  const { pos: start, end } = node;
  if (node.type === "Word") {
    return (
      node.parts?.flatMap((part) => piecesOfPart(source, part, false)) ?? unescaped(source, { start, end }, /\\./gs)
    );
  }
  const { value } = node;
  if (value.type !== "Word") return [{ start, end, value: source.slice(start, end) }];
  return [{ start, end: value.pos, value: source.slice(start, value.pos) }, ...piecesOf(source, value)];
}

function wordOf(script: Word, pieces: Piece[]): Word {
  let length = 0;
  const ends = pieces.map(({ value }) => (length += value.length));
  const firstEndingAfter = (offset: number): number => {
    let [low, high] = [0, ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((ends[middle] ?? 0) > offset) high = middle;
      else low = middle + 1;
    }
    return low;
  };
  const locate = ({ start, end }: Stretch): Stretch[] => {
    const written: Stretch[] = [];
    for (const [step, piece] of pieces.slice(firstEndingAfter(start), firstEndingAfter(end - 1) + 1).entries()) {
      const offset = (ends[firstEndingAfter(start) + step] ?? 0) - piece.value.length;
      const from = piece.start + Math.max(0, start - offset);
      const to = piece.end - Math.max(0, offset + piece.value.length - end);
      const last = written.at(-1);
      if (last?.end === from) last.end = to;
      else if (to > from) written.push({ start: from, end: to });
    }
    return written.flatMap(script.locate);
  };
  const text = pieces.map(({ value }) => value).join("");
  return { text: text.replaceAll(PLAIN_BACKSLASH, "\\"), field: script.field, locate };
}

/** In the order written. A script that does not parse gives the commands that could be made out. */
export function simpleCommands(script: Word, dialect: Dialect): SimpleCommand[] {
  if (script.text.length > LONGEST_SCRIPT) return [];
  const source = dialect === "windows" ? script.text.replaceAll("\\", PLAIN_BACKSLASH) : script.text;
  const commands: SimpleCommand[] = [];
  const pending: [node: SyntaxNode, depth: number][] = [[parse(source), 0]];
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    const [node, depth] = next;
    // The offsets of a script in nested backticks are not those of the source.
    if (node.type === "Script" && node.source !== undefined) continue;
    if (node.type === "Command") {
      const assignments = node.prefix.filter((each) => each.type === "Assignment");
      const nodes = [...assignments, ...(node.name ? [node.name] : []), ...node.args];
      commands.push({ words: nodes.map((each) => wordOf(script, piecesOf(source, each))), isSubstituted: depth > 0 });
    }
    const inner = depth + Number(node.type === "CommandExpansion" || node.type === "ProcessSubstitution");
    if (inner > DEEPEST_SUBSTITUTION) continue;
    const children: SyntaxNode[] = [];
    forEachChild(node, (child) => void children.push(child));
    for (const child of children.reverse()) pending.push([child, inner]);
  }
  return commands;
}
