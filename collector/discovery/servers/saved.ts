import { isObject } from "../../../shared/data/json.ts";
import { fail, failure } from "../../../shared/failure.ts";
import type { Definition } from "../../../shared/wire/definition.ts";
import type { Place } from "../../../shared/wire/snapshot.ts";
import type { FoundServer } from "../types.ts";

const LISTS = {
  tools: "tool",
  prompts: "prompt",
  resources: "resource",
  resourceTemplates: "resourceTemplate",
} as const;

const isTool = (value: unknown): boolean => isObject(value) && typeof value.name === "string";

/** The definitions in a list result, in the whole JSON-RPC answer, or in a bare list of tools. */
export function savedDefinitions(value: unknown): Definition[] | undefined {
  if (Array.isArray(value)) return value.some(isTool) ? savedDefinitions({ tools: value }) : undefined;
  if (!isObject(value)) return undefined;
  if (isObject(value.result)) return savedDefinitions(value.result);
  const lists = Object.entries(LISTS).flatMap(([key, kind]) => {
    const list = value[key];
    return Array.isArray(list) ? [list.map((body): Definition => ({ kind, body }))] : [];
  });
  if (lists.length === 0) return undefined;
  const { instructions: text } = value;
  return [...(typeof text === "string" ? [{ kind: "instructions", body: { text } } as const] : []), ...lists.flat()];
}

const NOT_CONTACTED = failure(
  "not-connected",
  "Its definitions were read from a file.",
  "Scan the server itself to see what it lists now.",
);

export const savedServer = (place: Place, home: string, saved: Definition[]): FoundServer => ({
  place,
  home,
  connection: fail(NOT_CONTACTED),
  variables: {},
  saved,
});
