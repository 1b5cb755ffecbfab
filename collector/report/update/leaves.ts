import { childField, isObject } from "../../../shared/data/json.ts";
import type { FieldDiff } from "../../../shared/wire/change.ts";

/** One value of a definition. `parameter` is empty for the tool's own, and `key` for a parameter that has no values. */
export type Leaf = { parameter: string; key: string; before?: unknown; after?: unknown };

/** Words of JSON Schema that only lead from a parameter to its parts. */
const PASSAGE = /^(?:inputSchema|items|(?:any|one|all)Of\[\d+\])$/;

function placeOf(field: string): Pick<Leaf, "parameter" | "key"> {
  const [names, keys]: [string[], string[]] = [[], []];
  let isName = false;
  for (const word of field.split(".")) {
    if (isName) names.push(...keys.splice(0), word);
    else if (word !== "properties" && !PASSAGE.test(word)) keys.push(word);
    isName = !isName && word === "properties";
  }
  return { parameter: names.join("."), key: keys.join(".") };
}

const hasParts = (value: unknown): value is object =>
  Array.isArray(value) ? value.some((member) => isObject(member)) : isObject(value) && Object.keys(value).length > 0;

function* valuesIn(field: string, value: unknown): Generator<[string, unknown]> {
  if (hasParts(value)) {
    for (const [key, child] of Object.entries(value)) {
      yield* valuesIn(childField(field, Array.isArray(value) ? Number(key) : key), child);
    }
  } else if (value !== undefined) yield [field, value];
}

/** The values that differ, however deep in an object or a list that came or went. */
export function leavesOf(diff: FieldDiff[]): Leaf[] {
  const sideOf = (side: "before" | "after"): Map<string, unknown> =>
    new Map(diff.flatMap((entry) => [...valuesIn(entry.field, entry[side])]));
  const [was, is] = [sideOf("before"), sideOf("after")];
  return [...new Set([...is.keys(), ...was.keys()])]
    .filter((field) => JSON.stringify(was.get(field)) !== JSON.stringify(is.get(field)))
    .map((field) => ({ ...placeOf(field), before: was.get(field), after: is.get(field) }));
}

/** The parameters that came, or went, as a whole. */
export function wholeParameters(diff: FieldDiff[], side: "before" | "after"): Set<string> {
  const entries = diff.filter((entry) => entry[side === "after" ? "before" : "after"] === undefined);
  return new Set(
    entries.flatMap((entry) => {
      const { parameter: holder, key } = placeOf(entry.field);
      const inside = leavesOf([entry]).map(({ parameter }) => parameter);
      const isItself = key === "" && /(?:^|\.)properties\.[^.]+$/.test(entry.field);
      return inside.filter((parameter) => parameter !== "" && (isItself || parameter !== holder));
    }),
  );
}
