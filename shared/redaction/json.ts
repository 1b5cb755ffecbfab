import { isObject } from "../data/json.ts";
import { redactionMarker } from "./marker.ts";
import { kindOfField } from "./text.ts";

/** JSON Schema keywords that give a value of the property that they describe. */
const VALUE_KEYWORDS = new Set(["default", "const", "example", "examples"]);

/** Maps an object's entries. Keys that redaction made equal are numbered, so that no value is lost. */
export function mapEntries<A, B>(
  object: Record<string, A>,
  mapKey: (key: string) => string,
  mapValue: (value: A, key: string) => B,
): Record<string, B> {
  const result = new Map<string, B>();
  let copies = 1;
  for (const [key, value] of Object.entries(object)) {
    const mapped = mapKey(key);
    let unique = mapped;
    while (result.has(unique)) unique = `${mapped} (${++copies})`;
    result.set(unique, mapValue(value, key));
  }
  return Object.fromEntries(result);
}

/** Applies `redact` to every string and key, and removes credentials in secret-like fields. The caller bounds depth. */
export function redactJson(value: unknown, redact: (text: string) => string, field = ""): unknown {
  if (typeof value === "string") {
    const kind = kindOfField(field, value);
    return kind === undefined ? redact(value) : redactionMarker(kind);
  }
  if (Array.isArray(value)) return value.map((item) => redactJson(item, redact, field));
  if (!isObject(value)) return value;
  return mapEntries(value, redact, (child, key) => redactJson(child, redact, VALUE_KEYWORDS.has(key) ? field : key));
}
