// The agent's side of the proxy: JSON-RPC over standard input and output.

import { randomUUID } from "node:crypto";
import type { Readable } from "node:stream";
import { isNestedDeeperThan, isObject, type JsonObject } from "../../shared/data/json.ts";
import { inMib } from "../../shared/limits.ts";
import { parseExactly, stringifyExactly } from "../inspect/exact-json.ts";
import { isRequest, type Reply, replyOf } from "../inspect/jsonrpc.ts";
import { STREAM_LIMITS } from "../inspect/limits.ts";
import { readLines } from "../inspect/stdio/lines.ts";
import { type Call, callOf, ERROR, errorReply, MESSAGE_DEPTH, type Request, responseTo } from "./messages.ts";

export type Agent = {
  send(message: JsonObject): void;
  /** Whether so much waits for the agent to read it that more would only use up the memory. */
  isBehind(): boolean;
  /** Puts a request of the proxy's own to the agent. Gives nothing once `signal` has withdrawn it. */
  ask(method: string, params: JsonObject, signal: AbortSignal): Promise<Reply | undefined>;
  /** Starts reading, and resolves when the agent has closed its end. */
  listen(handlers: AgentHandlers): Promise<void>;
};

export type AgentHandlers = {
  /** Gives nothing for a request that was cancelled. */
  onRequest(request: Request): Promise<Reply | undefined>;
  onNotification(notification: Call): void;
  onResponse(response: JsonObject): void;
};

const invalid = (id: unknown, why: string): JsonObject =>
  responseTo(
    typeof id === "string" || typeof id === "number" ? id : null,
    errorReply(ERROR.invalidRequest, `Invalid request: ${why}.`),
  );

export type AgentStreams = {
  input: Readable;
  write(text: string): void;
  /** How much has been written and not yet read. */
  backlog?(): number;
};

export function connectAgent({ input, write, backlog = () => 0 }: AgentStreams): Agent {
  const questions = new Map<unknown, (reply: Reply) => void>();
  const ownPrefix = `${randomUUID()}-`;
  let asked = 0;
  const send = (message: JsonObject | JsonObject[]): void => write(`${stringifyExactly(message)}\n`);

  async function take(message: unknown, handlers: AgentHandlers): Promise<JsonObject | undefined> {
    if (!isObject(message) || message.jsonrpc !== "2.0") {
      return invalid(isObject(message) ? message.id : null, "it is not a JSON-RPC 2.0 message");
    }
    const { id, method } = message;
    const isResponse = method === undefined && ("result" in message || "error" in message);
    if (isNestedDeeperThan(message, MESSAGE_DEPTH)) {
      return invalid(isResponse ? null : id, `it is nested over ${MESSAGE_DEPTH} levels deep`);
    }
    if (isResponse) {
      if (typeof id === "string" && id.startsWith(ownPrefix)) questions.get(id)?.(replyOf(message));
      else handlers.onResponse(responseTo(id, replyOf(message)));
      return undefined;
    }
    if (typeof method !== "string") return invalid(id, "it has no method");
    if (id === undefined) return void handlers.onNotification(callOf(message));
    if (!isRequest(message)) return invalid(null, "its id is neither a number nor text");
    const reply = await handlers.onRequest(callOf(message) as Request);
    return reply && responseTo(id, reply);
  }

  async function onLine(line: string, handlers: AgentHandlers): Promise<void> {
    if (line.trim() === "") return;
    const parsed = parseExactly(line);
    if (parsed === undefined) return send(responseTo(null, errorReply(ERROR.parse, "Parse error")));
    if (!Array.isArray(parsed)) {
      const response = await take(parsed, handlers);
      return response && send(response);
    }
    // Revision 2025-03-26 has batches. Each member is checked and passed on by itself.
    if (parsed.length === 0) return send(invalid(null, "the batch is empty"));
    const responses = (await Promise.all(parsed.map((each) => take(each, handlers)))).filter(isObject);
    if (responses.length > 0) send(responses);
  }

  return {
    send,
    isBehind: () => backlog() > STREAM_LIMITS.messageBytes,
    ask(method, params, signal) {
      const id = ownPrefix + ++asked;
      return new Promise<Reply | undefined>((resolve) => {
        questions.set(id, resolve);
        signal.addEventListener("abort", () => {
          if (questions.has(id)) send({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: id } });
          resolve(undefined);
        });
        send({ jsonrpc: "2.0", id, method, params });
      }).finally(() => questions.delete(id));
    },
    listen(handlers) {
      const { messageBytes } = STREAM_LIMITS;
      readLines(input, {
        maxBytes: messageBytes,
        onLine: (line) => void onLine(line, handlers),
        onOverlong: () => send(invalid(null, `it is over the limit of ${inMib(messageBytes)}`)),
      });
      return new Promise((resolve) => {
        for (const event of ["end", "close", "error"]) input.on(event, () => resolve());
      });
    },
  };
}
