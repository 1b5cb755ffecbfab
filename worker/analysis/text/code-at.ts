/**
 * For loops over characters. Once `text.charCodeAt` has met five of V8's kinds of string (sliced, joined, two-byte and so
 * on), it looks the method up for every character, and takes seven times as long. So does `text.length`: read it once.
 */
export const codeAt = (text: string, at: number): number => String.prototype.charCodeAt.call(text, at);
