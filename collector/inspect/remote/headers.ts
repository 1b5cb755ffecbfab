// Revision 2026-07-28 repeats parts of a request in headers, for gateways to route by.
import { isObject, type JsonObject } from "../../../shared/data/json.ts";
import { fieldOf } from "../../../shared/data/json-fields.ts";
import { META } from "../jsonrpc.ts";

const PLAIN_HEADER_VALUE = /^(?!=\?base64\?)[!-~]([ -~]*[!-~])?$/;
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;

export const headerValue = (text: string): string =>
  PLAIN_HEADER_VALUE.test(text) ? text : `=?base64?${Buffer.from(text).toString("base64")}?=`;

export function routingHeaders({ method, params }: JsonObject): Record<string, string> {
  const revision = fieldOf(params, "_meta", META.protocolVersion);
  if (typeof revision !== "string" || typeof method !== "string") return {};
  const name = fieldOf(params, "name") ?? fieldOf(params, "uri");
  return {
    "mcp-protocol-version": revision,
    "mcp-method": method,
    ...(typeof name === "string" && { "mcp-name": headerValue(name) }),
  };
}

function declaredIn(schema: unknown, value: unknown): [string, string][] {
  const properties = fieldOf(schema, "properties");
  if (!isObject(properties) || !isObject(value)) return [];
  return Object.entries(properties).flatMap(([key, property]): [string, string][] => {
    const [name, given] = [fieldOf(property, "x-mcp-header"), value[key]];
    if (typeof name !== "string") return declaredIn(property, given);
    const isPlain = ["string", "number", "boolean"].includes(typeof given);
    return isPlain && HEADER_NAME.test(name) ? [[`mcp-param-${name.toLowerCase()}`, headerValue(`${given}`)]] : [];
  });
}

/** For the arguments that a tool's schema marks with `x-mcp-header`. */
export const parameterHeaders = (tool: unknown, args: unknown): Record<string, string> =>
  Object.fromEntries(declaredIn(fieldOf(tool, "inputSchema"), args));
