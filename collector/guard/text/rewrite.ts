// Changes a value in a config's text by the smallest splices, so that comments and layout stay. The caller parses
// the result to see that it means what was wanted.
import { isObject } from "../../../shared/data/json.ts";
import type { EntryPath } from "../../discovery/formats/document.ts";
import type { Format } from "../../discovery/formats/index.ts";
import { type Member, startsWith } from "./member.ts";
import { membersByTokens } from "./tokens.ts";
import { yamlMembers } from "./yaml.ts";

/** Parsers differ in their objects' prototypes, which `isDeepStrictEqual` would count. */
export function isSame(a: unknown, b: unknown): boolean {
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((each, at) => isSame(each, b[at]));
  if (!isObject(a) || !isObject(b)) return Object.is(a ?? null, b ?? null);
  return (
    Object.keys(a).every((key) => isSame(a[key], b[key])) &&
    Object.keys(b).every((key) => key in a || b[key] === undefined)
  );
}

/** How many items two lists, or characters two texts, share at their start and then at their end. */
export function sharedEnds(a: ArrayLike<unknown>, b: ArrayLike<unknown>): [head: number, tail: number] {
  const shortest = Math.min(a.length, b.length);
  const matches = (x: unknown, y: unknown): boolean => x === y || isSame(x, y);
  let [head, tail] = [0, 0];
  while (head < shortest && matches(a[head], b[head])) head++;
  while (head + tail < shortest && matches(a[a.length - 1 - tail], b[b.length - 1 - tail])) tail++;
  return [head, tail];
}

const keyText = (key: string, format: Format): string =>
  format !== "json" && /^[A-Za-z_][\w-]*$/.test(key) ? key : JSON.stringify(key);

const pairText = (key: string, value: string, format: Format): string =>
  `${keyText(key, format)}${format === "toml" ? " =" : ":"} ${value}`;

function inline(value: unknown, format: Format): string {
  if (Array.isArray(value)) return `[${value.map((each) => inline(each, format)).join(", ")}]`;
  if (!isObject(value)) return JSON.stringify(value);
  const pairs = Object.entries(value).map(([key, each]) => pairText(key, inline(each, format), format));
  return pairs.length === 0 ? "{}" : `{ ${pairs.join(", ")} }`;
}

export function rewrite(original: string, format: Format, root: EntryPath, before: unknown, after: unknown): string {
  let text = original;
  const eol = /\r\n|\n|\r/.exec(text)?.[0] ?? "\n";
  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";

  // A file can be megabytes long, so it is read again only after a splice.
  let members: Member[] | undefined;
  function below(path: EntryPath): Member[] {
    members ??= format === "yaml" ? yamlMembers(text, root) : membersByTokens(text, format, root);
    return members.filter((member) => startsWith(member.path, path));
  }
  const memberAt = (path: EntryPath): Member | undefined => below(path).findLast((m) => m.path.length === path.length);
  const childrenOf = (path: EntryPath): Member[] =>
    below(path).filter((m) => m.path.length === path.length + 1 && m.layout !== "header");
  const splice = (start: number, end: number, insert = ""): void => {
    text = text.slice(0, start) + insert + text.slice(end);
    members = undefined;
  };
  const lineStart = (at: number): number => Math.max(...["\n", "\r"].map((end) => text.lastIndexOf(end, at - 1))) + 1;
  const lineEnd = (at: number): number => at + text.slice(at).search(/[\r\n]|$/);
  const leadOf = ({ start }: Member): string => text.slice(lineStart(start), start);
  const isOnOwnLine = (member: Member): boolean => /^[ \t]*$/.test(leadOf(member));

  /** JSON's maps are spread over lines where their neighbours are. */
  function valueText(value: unknown, beside: Member): string {
    const isSpread = format === "json" && isOnOwnLine(beside) && [value].flat().some(isObject);
    return isSpread ? JSON.stringify(value, null, step).replaceAll("\n", eol + leadOf(beside)) : inline(value, format);
  }

  /** What goes before a new neighbour: in YAML that is an item's dash, but not the dash that a map's first key follows. */
  function gapBefore(member: Member): string {
    if (member.layout === "flow") return isOnOwnLine(member) ? eol + leadOf(member) : " ";
    const lead = typeof member.path.at(-1) === "number" ? leadOf(member) : leadOf(member).replace(/[^\t]/g, " ");
    return eol + lead;
  }

  function addAfter(member: Member, added: string): void {
    const [end, addition] = [lineEnd(member.end), gapBefore(member) + added];
    const closesLine = isOnOwnLine(member) && /^\s*,?\s*((\/\/|#).*)?$/.test(text.slice(member.end, end));
    if (member.layout === "line") splice(end, end, addition);
    else if (!closesLine || (member.comma ?? 0) > end) splice(member.end, member.end, `,${addition}`);
    else if (member.comma !== undefined) splice(end, end, `${addition},`);
    else splice(member.end, end, `,${text.slice(member.end, end)}${addition}`);
  }

  function removeOne(member: Member): void {
    const { start, end, comma, layout, path } = member;
    const isAlone = layout !== "flow" && (isOnOwnLine(member) || typeof path.at(-1) === "number");
    const previous = childrenOf(path.slice(0, -1)).findLast((each) => each.end <= start);
    const spaceAfter = (at: number): number => at + text.slice(at).search(/\S|$/);
    const lineBefore = text.slice(0, lineStart(start)).replace(/\r?\n$|\r$/, "");
    if (isAlone) splice(lineBefore.length, lineEnd(end));
    else if (layout === "line") splice(start, spaceAfter(lineEnd(end)));
    else if (comma !== undefined) splice(start, spaceAfter(comma + 1));
    else {
      const kept = text.slice(0, start).trimEnd();
      // What follows must not be drawn into a comment.
      const joinsComment = /\/\/|#/.test(text.slice(previous?.end ?? 0, start)) && text.slice(end, lineEnd(end)).trim();
      splice(joinsComment ? start : kept.length, end);
      if (previous?.comma !== undefined) splice(previous.comma, previous.comma + 1);
    }
  }

  function remove(path: EntryPath): void {
    const all = below(path);
    const whole = all.filter((m) => m.path.length === path.length && m.layout !== "header");
    // A TOML table is its heading and each of its lines.
    const parts = whole.length > 0 ? whole : all.filter(({ layout }) => layout !== "flow");
    for (const part of parts.toSorted((a, b) => b.start - a.start)) removeOne(part);
  }

  function replace(path: EntryPath, to: unknown): void {
    const member = memberAt(path);
    const key = String(path.at(-1));
    if (member === undefined || member.layout === "header") {
      // With `command` as its neighbour, `args` lands where a person would write it.
      const neighbours = childrenOf(path.slice(0, -1));
      const beside = neighbours.find((each) => key === "args" && each.path.at(-1) === "command") ?? neighbours.at(-1);
      if (beside === undefined) return;
      addAfter(beside, text.slice(beside.start, beside.keyStart) + pairText(key, valueText(to, beside), format));
    } else if (format === "yaml" && /[\r\n]/.test(text.slice(member.start, member.valueStart))) {
      splice(member.start, member.end, pairText(key, inline(to, format), format));
    } else {
      const space = format === "yaml" && text[member.valueStart - 1] === ":" ? " " : "";
      splice(member.valueStart, member.end, space + valueText(to, member));
    }
  }

  function changeList(path: EntryPath, from: unknown[], to: unknown[]): void {
    const [head, tail] = sharedEnds(from, to);
    const [added, dropped] = [to.slice(head, to.length - tail), from.length - tail - head];
    const [next, last] = [memberAt([...path, head]), childrenOf(path).at(-1)];
    if (next) {
      const gap = (next.layout === "flow" ? "," : "") + gapBefore(next);
      splice(next.start, next.start, added.map((item) => valueText(item, next) + gap).join(""));
    } else if (last) {
      const gap = (last.layout === "flow" ? "," : "") + gapBefore(last);
      addAfter(last, added.map((item) => valueText(item, last)).join(gap));
    }
    for (let count = 0; count < dropped; count++) remove([...path, head + added.length]);
  }

  function change(path: EntryPath, from: unknown, to: unknown): void {
    if (isSame(from, to)) return;
    const hasParts = childrenOf(path).length > 0;
    if (hasParts && Array.isArray(from) && Array.isArray(to) && to.length > 0) changeList(path, from, to);
    else if (hasParts && isObject(from) && isObject(to)) {
      for (const key of Object.keys(to)) change([...path, key], from[key], to[key]);
      for (const key of Object.keys(from)) if (!Object.hasOwn(to, key)) remove([...path, key]);
    } else replace(path, to);
  }

  change(root, before, after);
  return text;
}
