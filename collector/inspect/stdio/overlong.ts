const ID = String.raw`"id"\s*:\s*(?:"([^"\\]*)"|(-?\d+))`;
const VERSION = String.raw`"jsonrpc"\s*:\s*"2\.0"`;
const ID_FIRST = new RegExp(String.raw`^\s*\{\s*(?:${VERSION}\s*,\s*)?${ID}`);
const ID_LAST = new RegExp(String.raw`[,{]\s*${ID}\s*(?:,\s*${VERSION}\s*)?\}\s*$`);
const METHOD_FIRST = new RegExp(String.raw`^\s*\{\s*(?:(?:${VERSION}|${ID})\s*,\s*)*"(?:method|params)"`);

/** Whether a message that was too large to parse is, going by its two ends, the answer to a request. */
export function mayAnswer(head: string, tail: string): (id: string) => boolean {
  if (METHOD_FIRST.test(head) || !/^\s*[{[]/.test(head)) return () => false;
  // The one large member is the result, so the id stands before it or after it.
  const [, text, number] = ID_FIRST.exec(head) ?? ID_LAST.exec(tail) ?? [];
  const answered = text ?? number;
  return (id) => answered === undefined || answered === id;
}
