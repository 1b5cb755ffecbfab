// Messages are rebuilt from the members that were checked, so that no other reading of the same bytes gets through.
import type { JsonObject } from "../../shared/data/json.ts";
import { fieldOf } from "../../shared/data/json-fields.ts";
import { META, type Reply } from "../inspect/jsonrpc.ts";

/** A request or a notification. */
export type Call = { jsonrpc: "2.0"; id?: string | number; method: string; params?: unknown };
export type Request = Call & { id: string | number };

export const ERROR = { parse: -32700, invalidRequest: -32600, invalidParams: -32602, internal: -32603 } as const;

/** Far beyond honest use, and well short of overflowing the stack when a message is written out. */
export const MESSAGE_DEPTH = 512;

export const SUBSCRIPTION_ID = "io.modelcontextprotocol/subscriptionId";

export const errorReply = (code: number, message: string): Reply => ({ error: { code, message } });

export const callOf = ({ id, method, params }: JsonObject): Call => ({
  jsonrpc: "2.0",
  ...((typeof id === "string" || typeof id === "number") && { id }),
  method: String(method),
  ...(params !== undefined && { params }),
});

export function responseTo(id: unknown, { result = null, error }: Reply): JsonObject {
  if (!error) return { jsonrpc: "2.0", id, result };
  return { jsonrpc: "2.0", id, error: { ...error, code: error.code ?? ERROR.internal } };
}

/** Whether a request is of revision 2026-07-28 or later, where each one says what a handshake would have said. */
export const isModern = ({ params }: Call): boolean =>
  typeof fieldOf(params, "_meta", META.protocolVersion) === "string";

/** A result of the proxy's own making, in the form that the request's revision asks for. */
export const resultFor = (request: Call, result: JsonObject): Reply => ({
  result: isModern(request) ? { resultType: "complete", ...result } : result,
});
