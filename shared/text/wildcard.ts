/** `*` stands for any text. Taking each piece at its first place keeps the time linear. */
export function matchesPattern(name: string, pattern: string): boolean {
  const pieces = pattern.split("*");
  const [first, last] = [pieces.shift() ?? "", pieces.pop()];
  if (last === undefined) return name === first;
  let at = name.startsWith(first) ? first.length : -1;
  for (const piece of pieces) {
    const found = at < 0 ? -1 : name.indexOf(piece, at);
    at = found < 0 ? -1 : found + piece.length;
  }
  return at >= 0 && name.endsWith(last) && name.length - last.length >= at;
}
