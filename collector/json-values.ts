/** A parsed value costs up to 30 times its text, so a size limit alone lets `[{},{},…]` use up the memory. */
export const MOST_JSON_VALUES = 1_000_000;

/** The end of the string that starts at `start`, or of the text. */
function endOfString(text: string, start: number): number {
  for (let at = start + 1; at < text.length; at++) {
    if (text[at] === "\\") at++;
    else if (text[at] === '"') return at;
  }
  return text.length;
}

function endOfComment(text: string, start: number): number {
  const end = text[start + 1] === "*" ? text.indexOf("*/", start + 2) : text.indexOf("\n", start);
  if (end === -1) return text.length;
  return text[end] === "*" ? end + 1 : end;
}

/** Counts the commas and opening brackets of JSON, which may have comments, without parsing it. It stops past `most`. */
export function countValues(text: string, { most = MOST_JSON_VALUES, onlyContainers = false } = {}): number {
  let count = 0;
  for (let at = 0; at < text.length && count <= most; at++) {
    const character = text[at];
    if (character === '"') at = endOfString(text, at);
    else if (character === "/") at = endOfComment(text, at);
    else if (character === "[" || character === "{" || (character === "," && !onlyContainers)) count++;
  }
  return count;
}

export const hasMoreValuesThan = (text: string, most: number, { onlyContainers = false } = {}): boolean =>
  text.length > most && countValues(text, { most, onlyContainers }) > most;
