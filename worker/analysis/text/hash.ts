import { codeAt } from "./code-at.ts";

/** FNV-1a, cut to 31 bits so that JavaScript engines keep it as a small integer. */
export function hashOf(text: string): number {
  let hash = 0x811c9dc5 | 0;
  for (let at = 0, { length } = text; at < length; at += 1) hash = Math.imul(hash ^ codeAt(text, at), 0x01000193);
  return hash >> 1;
}

/** The hash of two things in this order, such as a word and the next. */
export function pairHash(first: number, second: number): number {
  const mixed = Math.imul(Math.imul(first, 0x2c1b3c6d) ^ second, 0x297a2d39);
  return (mixed ^ (mixed >>> 15)) >> 1;
}
