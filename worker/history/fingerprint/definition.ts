import { sha256 } from "../../../shared/data/digest.ts";
import { canonicalJson, isObject, type JsonObject } from "../../../shared/data/json.ts";
import { type Definition, itemName } from "../../../shared/wire/definition.ts";
import type { Fingerprinted } from "../../analysis/engine/types.ts";

/** Part of what is hashed, so that fingerprints of different schemes can never be equal. */
export const FINGERPRINT_SCHEME = 1;

function asSet(values: unknown[]): unknown[] {
  if (values.length < 2) return values;
  const keyed = values.map((element) => ({ element, key: canonicalJson(element) }));
  return keyed.sort((a, b) => (a.key < b.key ? -1 : Number(a.key > b.key))).map(({ element }) => element);
}

const SETS = new Set(["required", "enum", "type"]);
const MAPS_OF_SCHEMAS = new Set(["properties", "patternProperties", "$defs", "definitions", "dependentSchemas"]);
const SCHEMAS = new Set(
  `items prefixItems additionalItems unevaluatedItems contains additionalProperties unevaluatedProperties
   propertyNames anyOf oneOf allOf not if then else`.split(/\s+/),
);

/** What a value is to MCP and JSON Schema, which decides whether the order of an array in it means anything. */
type Role = "body" | "annotations" | "schema" | "mapOfSchemas" | "mapOfSets" | "set" | "data";

// Only keywords lead further down: inside `default` or `examples`, an array called "required" is data.
function roleOfMember(parent: Role, key: string): Role {
  switch (parent) {
    case "schema":
      if (SETS.has(key)) return "set";
      if (MAPS_OF_SCHEMAS.has(key)) return "mapOfSchemas";
      if (key === "dependentRequired") return "mapOfSets";
      return SCHEMAS.has(key) ? "schema" : "data";
    case "mapOfSchemas":
      return "schema";
    case "mapOfSets":
      return "set";
    case "body":
      if (key === "inputSchema" || key === "outputSchema") return "schema";
      return key === "annotations" ? "annotations" : "data";
    case "annotations":
      return key === "audience" ? "set" : "data";
    default:
      return "data";
  }
}

/** Most objects have a few keys, which the built-in sort takes longer to set up for than to sort. */
function sortedKeys(value: object): string[] {
  const keys = Object.keys(value);
  if (keys.length > 16) return keys.sort();
  for (let next = 1; next < keys.length; next += 1) {
    const key = keys[next] as string;
    let at = next;
    for (; at > 0 && (keys[at - 1] as string) > key; at -= 1) keys[at] = keys[at - 1] as string;
    keys[at] = key;
  }
  return keys;
}

/** A copy of `body` with its keys and its sets in order, as if parsed from `json`, which is its canonical text. */
function canonical(body: unknown): { body: unknown; json: string } {
  // An object lists keys such as "10" first and by number, whatever order they were added in.
  let hasNumberKey = false;
  const copyOf = (value: unknown, role: Role): unknown => {
    if (typeof value === "number") return Number.isFinite(value) ? value + 0 : null;
    if (Array.isArray(value)) {
      const items = value.map((item) => copyOf(item, role === "schema" ? role : "data"));
      return role === "set" ? asSet(items) : items;
    }
    if (!isObject(value)) return value ?? null;
    let copy: JsonObject = {};
    for (const key of sortedKeys(value)) {
      const given = value[key];
      if (given === undefined) continue;
      const member = typeof given === "string" ? given : copyOf(given, roleOfMember(role, key));
      hasNumberKey ||= key.charCodeAt(0) >= 48 && key.charCodeAt(0) <= 57;
      // Assigning this one key would set the prototype, and lose the member.
      if (key === "__proto__") copy = { ...copy, [key]: member };
      else copy[key] = member;
    }
    return copy;
  };
  const copy = copyOf(body, "body");
  return { body: copy, json: hasNumberKey ? canonicalJson(copy) : JSON.stringify(copy) };
}

/** The body comes back in canonical order, so that one fingerprint always has the same findings. */
export async function fingerprinted(definition: Definition): Promise<Fingerprinted> {
  const { kind } = definition;
  const { body, json } = canonical(definition.body);
  const fingerprint = await sha256(`{"body":${json},"kind":"${kind}","scheme":${FINGERPRINT_SCHEME}}`);
  return { kind, body, name: itemName(definition), fingerprint } as Fingerprinted;
}
