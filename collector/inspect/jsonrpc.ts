import { isObject, type JsonObject } from "../../shared/data/json.ts";
import { fieldOf } from "../../shared/data/json-fields.ts";
import { parseExactly } from "./exact-json.ts";
import { excerpt } from "./limits.ts";

export const METHOD_NOT_FOUND = -32601;

/** Where a request of revision 2026-07-28, which has no handshake, says what a handshake would have said. */
export const META = {
  protocolVersion: "io.modelcontextprotocol/protocolVersion",
  clientInfo: "io.modelcontextprotocol/clientInfo",
  clientCapabilities: "io.modelcontextprotocol/clientCapabilities",
  serverInfo: "io.modelcontextprotocol/serverInfo",
} as const;

export type RpcError = { code?: number; message: string; data?: unknown };
export type Reply = { result: unknown; error?: undefined } | { result?: undefined; error: RpcError };

const isMessage = (value: unknown): value is JsonObject => fieldOf(value, "jsonrpc") === "2.0";

/** The JSON-RPC messages in a text: one, a batch, or none. Nothing more is checked, so that nothing is dropped. */
export function parseMessages(text: string): JsonObject[] {
  const json = text.trimStart();
  // A thrown error is slow, and a chatty server's log lines come by the thousand.
  if (!json.startsWith("{") && !json.startsWith("[")) return [];
  return [parseExactly(json)].flat().filter(isMessage);
}

export const isRequest = (message: JsonObject): boolean => typeof message.method === "string" && idOf(message) !== "";

/** As text, because some servers send the number 1 back as "1". Empty if the message has no usable id. */
export const idOf = ({ id }: JsonObject): string => (typeof id === "string" || typeof id === "number" ? `${id}` : "");

export const isReplyTo = (request: JsonObject, message: JsonObject): boolean =>
  message.method === undefined && idOf(message) === idOf(request);

export function replyOf({ result, error }: JsonObject): Reply {
  if (error === undefined || error === null) return { result };
  const { code, message, data } = isObject(error) ? error : { code: undefined, message: error, data: undefined };
  return {
    error: {
      code: typeof code === "number" ? code : undefined,
      message: typeof message === "string" ? message : "no reason given",
      data,
    },
  };
}

export const describeError = ({ code, message }: RpcError): string =>
  code === undefined ? excerpt(message) : `${excerpt(message)} (error ${code})`;
