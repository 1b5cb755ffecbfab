import { lazy } from "../data/memo.ts";

/** A separator as written in a path, inside one or two levels of JSON, or in a URL. */
const SEPARATOR = String.raw`(?:\\?/|\\{1,4}|%2[Ff]|%5[Cc])`;
/** Not the tail of a longer path, a URL's host or a closing tag, though it may follow an escape such as `\n`. */
const PATH_START = String.raw`(?:(?<![\p{L}\p{N}_.~<*-]|:/)|(?<=\\[nrt]|%[0-9A-F]{2}|(?:^|\s)-[A-Za-z]))`;
const SEGMENT_END = String.raw`(?![\p{L}\p{N}_-]|\.[\p{L}\p{N}])`;

const escaped = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
const spellings = (segment: string): string => `(?:${escaped(segment)}|${escaped(encodeURI(segment.toWellFormed()))})`;

/** Turns `home` into `~` wherever it is a whole path or the start of one. */
export function homeHider(home: string): (text: string) => string {
  const drive = /^([A-Za-z]):/.exec(home)?.[1];
  const segments = home
    .slice(drive === undefined ? 0 : 2)
    .split(/[\\/]/)
    .filter(Boolean);
  if (segments.length === 0) return (text) => text;

  const path = segments.map((segment) => SEPARATOR + spellings(segment)).join("");
  // Git Bash and WSL write `C:` as `/c` and `/mnt/c`.
  const root = drive === undefined ? "" : `(?:${drive}(?::|%3A)|(?:/mnt)?/${drive})`;
  const flags = drive === undefined ? "u" : "iu";
  const mention = new RegExp(spellings(segments.at(-1) ?? ""), flags);
  const pattern = lazy(() => new RegExp(PATH_START + root + path + SEGMENT_END, `g${flags}`));
  const plainStart = drive === undefined ? `/${segments.join("/")}/` : undefined;
  return (text) => {
    // Most mentions are a plain path, and the pattern's classes of letters take milliseconds to compile.
    const rest = plainStart !== undefined && text.startsWith(plainStart) ? text.slice(plainStart.length) : undefined;
    if (rest !== undefined && !mention.test(rest)) return `~/${rest}`;
    return mention.test(text) ? text.replace(pattern(), "~") : text;
  };
}

/** The way back, for a path that starts with `~`. */
export const withHome = (path: string, home: string): string => path.replace(/^~(?=$|[\\/])/, () => home);
