import type { JsonObject } from "../../shared/data/json.ts";
import { hasMoreValuesThan, MOST_JSON_VALUES } from "../../shared/data/measure-json.ts";
import { fail, ok, type Result } from "../../shared/failure.ts";
import { inMib } from "../../shared/limits.ts";
import { parseMessages } from "./jsonrpc.ts";
import { limitExceeded, STREAM_LIMITS } from "./limits.ts";

/** Turns the lines, events or bodies of one connection into messages, within the limits. */
export type Reader = {
  read(text: string): Result<JsonObject[]>;
  /** How many texts were neither blank nor JSON-RPC. */
  skipped(): number;
};

const tooNoisy = (limit: string): Result<never> =>
  fail(limitExceeded(`The server wrote more than the limit of ${limit} of output that is not JSON-RPC.`));

/**
 * The proxy's connection is long-lived and carries tool results, which can be long tables. So for it only lists and
 * objects, which cost the most memory, count against the limit, and output that is not JSON-RPC is not totalled.
 */
export function createReader(isLongLived = false): Reader {
  const noise = { lines: 0, blankLines: 0, bytes: 0 };
  const { noiseBytes, noiseLines } = STREAM_LIMITS;
  return {
    skipped: () => noise.lines,
    read(text) {
      if (hasMoreValuesThan(text, MOST_JSON_VALUES, { onlyContainers: isLongLived })) {
        const counted = isLongLived ? "lists and objects" : "values";
        return fail(limitExceeded(`The server sent a message over the limit of ${MOST_JSON_VALUES} ${counted}.`));
      }
      const messages = parseMessages(text);
      if (messages.length > 0 || isLongLived) return ok(messages);
      noise[text.trim() === "" ? "blankLines" : "lines"] += 1;
      noise.bytes += Buffer.byteLength(text) + 1;
      if (noise.bytes > noiseBytes) return tooNoisy(inMib(noiseBytes));
      return noise.lines + noise.blankLines > noiseLines ? tooNoisy(`${noiseLines} lines`) : ok([]);
    },
  };
}
