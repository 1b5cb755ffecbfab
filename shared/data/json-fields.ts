// For JSON whose shape nobody has promised, as a server's messages and other programs' configs.
import { isObject, type JsonObject } from "./json.ts";

/** The value at a path of keys, if the path exists. */
export const fieldOf = (value: unknown, ...path: string[]): unknown =>
  path.reduce((parent, key) => (isObject(parent) ? parent[key] : undefined), value);

/** The object at a path of keys, or an empty one. */
export function objectAt(value: unknown, ...path: string[]): JsonObject {
  const found = fieldOf(value, ...path);
  return isObject(found) ? found : {};
}

/** Calls `map` on every string in a value, but not on its keys. */
export function mapStrings(value: unknown, map: (text: string) => string): unknown {
  if (typeof value === "string") return map(value);
  if (Array.isArray(value)) return value.map((each) => mapStrings(each, map));
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, mapStrings(child, map)]));
}
