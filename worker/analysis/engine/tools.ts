import { isObject } from "../../../shared/data/json.ts";
import type { Fingerprinted } from "./types.ts";

export function argumentNames(tool: unknown): string[] {
  const schema = isObject(tool) ? tool.inputSchema : undefined;
  return isObject(schema) && isObject(schema.properties) ? Object.keys(schema.properties) : [];
}

export const toolsAmong = (definitions: Fingerprinted[]): Fingerprinted[] =>
  definitions.filter(({ kind }) => kind === "tool");
