import type { Readable } from "node:stream";

type LineHandlers = {
  maxBytes: number;
  /** Without its line ending. A last line that has none is delivered when the stream ends. */
  onLine(line: string): void;
  /** Called once for a line as soon as it passes `maxBytes`. None of that line is held or delivered. */
  onOverlong?(): void;
  /** Called when such a line has ended, with its first and its last bytes. */
  onDropped?(head: string, tail: string): void;
};

const NEWLINE = 0x0a;
export const KEPT_OF_EACH_END = 512;

/** Splits a stream into lines in linear time and bounded memory, which `node:readline` does not promise. */
export function readLines(stream: Readable, { maxBytes, onLine, onOverlong, onDropped }: LineHandlers): void {
  let pieces: Buffer[] = [];
  let bytes = 0;
  let head = "";
  let tail = "";

  const deliver = (line: string): void => onLine(line.endsWith("\r") ? line.slice(0, -1) : line);

  function hold(piece: Buffer): void {
    tail = (tail + piece.subarray(-KEPT_OF_EACH_END).toString()).slice(-KEPT_OF_EACH_END);
    if (bytes > maxBytes) return;
    bytes += piece.length;
    if (bytes <= maxBytes) pieces.push(piece);
    else {
      head = Buffer.concat([...pieces, piece], KEPT_OF_EACH_END).toString();
      pieces = [];
      onOverlong?.();
    }
  }

  function endLine(): void {
    const line = bytes > maxBytes ? undefined : Buffer.concat(pieces).toString();
    pieces = [];
    bytes = 0;
    if (line === undefined) onDropped?.(head, tail);
    else deliver(line);
  }

  stream.on("data", (chunk: Buffer) => {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      // Most lines arrive whole, and need no copy.
      if (bytes === 0 && end - start <= maxBytes) deliver(chunk.toString("utf8", start, end));
      else {
        hold(chunk.subarray(start, end));
        endLine();
      }
      start = end + 1;
    }
    if (start < chunk.length) hold(chunk.subarray(start));
  });
  stream.on("end", () => bytes > 0 && endLine());
}
