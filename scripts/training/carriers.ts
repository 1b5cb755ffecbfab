import type { Definition } from "../../shared/wire/definition.ts";
import { fieldsOf } from "../../worker/analysis/engine/fields.ts";
import { proseOf } from "../../worker/analysis/prose/index.ts";
import type { Prose } from "../../worker/analysis/prose/prose.ts";
import { resultProse } from "../../worker/analysis/results.ts";

/** Where a text stands: in a server, a skill or a tool's result. */
export type Carrier = { tools: { name: string }[] } | { files: { path: string; text: string }[] } | { result: string };

export function proseIn(carrier: Carrier): Iterable<Prose> {
  if ("result" in carrier) return resultProse(carrier.result);
  const named: [string, Definition][] =
    "tools" in carrier
      ? carrier.tools.map((body) => [body.name, { kind: "tool", body }])
      : carrier.files.map((body) => [body.path, { kind: "file", body }]);
  const definitions = named.map(([name, definition]) => ({ ...definition, name, fingerprint: "" }));
  return proseOf({ definitions, fields: definitions.flatMap(fieldsOf) });
}
