import { canonicalJson, isObject, type JsonObject } from "../../shared/data/json.ts";
import { fieldOf } from "../../shared/data/json-fields.ts";
import type { Definition } from "../../shared/wire/definition.ts";
import { createAllowance } from "./allowance.ts";
import type { Lists } from "./lists.ts";

/** A definition, and what an SDK makes of it in revision 2026-07-28: no `execution`, and no wrapper around a result. */
function formsOf(definition: Definition): unknown[] {
  const { kind, body } = definition;
  if (kind !== "tool" || !isObject(body)) return [definition];
  const { execution: _, ...rest } = body as JsonObject;
  const outputSchema = fieldOf(rest, "outputSchema", "properties", "result");
  return [definition, { kind, body: rest }, ...(outputSchema ? [{ kind, body: { ...rest, outputSchema } }] : [])];
}

/** Adds what `more` holds and `first` does not, within one server's limits. A kind is complete if it is in both. */
export function joinLists(first: Lists, more: Pick<Lists, "definitions" | "failures" | "complete">): Lists {
  if (more.definitions.length + more.failures.length === 0) return first;
  const admit = createAllowance();
  for (const definition of first.definitions) admit(definition);
  const known = new Set(first.definitions.flatMap(formsOf).map((form) => canonicalJson(form)));
  const definitions = [...first.definitions];
  const failures = new Map([...first.failures, ...more.failures].map((each) => [each.message, each]));
  let complete = first.complete.filter((kind) => more.complete.includes(kind));
  for (const definition of more.definitions.filter((each) => !known.has(canonicalJson(each)))) {
    const rejection = admit(definition);
    if (rejection) {
      failures.set(rejection.failure.message, rejection.failure);
      complete = [];
      break;
    }
    definitions.push(definition);
  }
  const status = failures.size === 0 ? "inspected" : "partial";
  return { ...first, status, definitions, complete, failures: [...failures.values()] };
}
