/** UTF-16 offsets; `end` is exclusive. */
export type Span = { start: number; end: number };

export const spanOf = (match: RegExpExecArray): Span => ({ start: match.index, end: match.index + match[0].length });

/** `pattern` must be global, and every repetition in it bounded or unambiguous, so that time stays linear. */
export const spansOf = (text: string, pattern: RegExp): Span[] => Array.from(text.matchAll(pattern), spanOf);

export const overlaps = (a: Span, b: Span): boolean => a.start < b.end && b.start < a.end;

/** How many of the ascending `offsets` are at or before `offset`. */
export function countUpTo(offsets: ArrayLike<number>, offset: number): number {
  let [low, high] = [0, offsets.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((offsets[middle] as number) <= offset) low = middle + 1;
    else high = middle;
  }
  return low;
}
