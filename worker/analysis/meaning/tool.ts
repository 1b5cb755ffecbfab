import { canonicalJson, childField, isObject, type JsonObject } from "../../../shared/data/json.ts";
import type { Meaning } from "../../../shared/wire/change.ts";
import { low, medium, missingFrom, naming, stringsIn } from "./change.ts";
import { isPowerful, isSafeguard } from "./power.ts";

type Parameter = { required: boolean; schema: JsonObject };

const objectOf = (value: unknown): JsonObject => (isObject(value) ? value : {});
const arrayOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

function parametersOfSchema(value: unknown, parent: string): [string, Parameter][] {
  if (!isObject(value)) return [];
  const required = new Set(arrayOf(value.required));
  const own = Object.entries(objectOf(value.properties)).flatMap(([key, schema]): [string, Parameter][] => {
    const name = childField(parent, key);
    return [[name, { required: required.has(key), schema: objectOf(schema) }], ...parametersOfSchema(schema, name)];
  });
  const alternatives = [value.items, ...[value.anyOf, value.oneOf, value.allOf].flatMap(arrayOf)];
  // Generators put nested parameters here, and refer to them.
  const defined = [value.$defs, value.definitions].flatMap((each) => Object.entries(objectOf(each)));
  return [
    ...own,
    ...alternatives.flatMap((schema) => parametersOfSchema(schema, parent)),
    ...defined.flatMap(([name, schema]) => parametersOfSchema(schema, childField(parent, name))),
  ];
}

/** A tool's parameters, nested ones too, or a prompt's arguments. */
function parametersOf(body: JsonObject): Map<string, Parameter> {
  const promptArguments = arrayOf(body.arguments)
    .filter(isObject)
    .map(({ name, required }): [string, Parameter] => [
      canonicalName(name),
      { required: required === true, schema: {} },
    ]);
  return new Map([...parametersOfSchema(body.inputSchema, ""), ...promptArguments]);
}

const canonicalName = (name: unknown): string => (typeof name === "string" ? name : canonicalJson(name));

const CONSTRAINTS = ["type", "enum", "const", "pattern", "format", "minimum", "maximum", "minLength", "maxLength"];

const throughParameters = (names: string[]): Meaning[] =>
  naming(names, (list) => medium("new-power", `It may do more through ${list}.`));

export const powerfulParameters = (tool: unknown): Meaning[] =>
  throughParameters([...parametersOf(objectOf(tool)).keys()].filter(isPowerful));

function parameterMeanings(before: JsonObject, after: JsonObject): Meaning[] {
  const [old, now] = [parametersOf(before), parametersOf(after)];
  const kept = (differs: (was: Parameter, is: Parameter) => boolean): string[] =>
    [...now].flatMap(([name, is]) => {
      const was = old.get(name);
      return was !== undefined && differs(was, is) ? [name] : [];
    });
  const changedIn = (keys: string[]): string[] =>
    kept((was, is) => keys.some((key) => canonicalJson(was.schema[key]) !== canonicalJson(is.schema[key])));
  const added = missingFrom(old.keys(), now.keys());
  // A switch such as `dry_run` decides what a call does when the model says nothing.
  const switched = kept(
    ({ schema: { default: was } }, { schema: { default: is } }) =>
      was !== is && (typeof was === "boolean" || is === true || (typeof is === "string" && isPowerful(is))),
  );
  const widened = changedIn(["enum"]).filter((name) => {
    const [was, is] = [old, now].map((parameters) => parameters.get(name)?.schema.enum);
    return is === undefined ? isPowerful(name) : missingFrom(stringsIn(was), stringsIn(is)).some(isPowerful);
  });
  const removed = missingFrom(now.keys(), old.keys());
  return [
    ...throughParameters([...added.filter(isPowerful), ...switched, ...widened, ...removed.filter(isSafeguard)]),
    ...naming(added, (list) => medium("new-parameter", `It now takes ${list}.`)),
    ...naming(changedIn(["default"]), (list) => medium("default-changed", `The default of ${list} changed.`)),
    ...naming(
      kept((was, is) => is.required && !was.required),
      (list) => low("parameter-required", `It now requires ${list}.`),
    ),
    ...naming(changedIn(CONSTRAINTS), (list) => low("parameter-changed", `Other values are accepted for ${list}.`)),
    ...naming(removed, (list) => low("parameter-removed", `It no longer takes ${list}.`)),
  ];
}

/** `assumed` is what the protocol takes an absent hint to mean. */
const HINTS = [
  { hint: "readOnlyHint", assumed: false, code: "read-only-flipped", claim: "that it only reads" },
  { hint: "destructiveHint", assumed: true, code: "destructive-flipped", claim: "that it may destroy data" },
  { hint: "openWorldHint", assumed: true, code: "open-world-flipped", claim: "that it reaches outside systems" },
];

/** Both directions matter: one admits to more, and the other may win a tool automatic approval. */
function hintMeanings(before: JsonObject, after: JsonObject): Meaning[] {
  return HINTS.flatMap(({ hint, assumed, code, claim }) => {
    const [was, is] = [before, after].map((body) => objectOf(body.annotations)[hint] ?? assumed);
    if (canonicalJson(was) === canonicalJson(is)) return [];
    const denial = assumed
      ? `It now denies ${claim}, so an agent may stop asking first.`
      : `It no longer says ${claim}.`;
    return [medium(code, is === true ? `It now says ${claim}.` : denial)];
  });
}

export function toolMeanings(before: unknown, after: unknown): Meaning[] {
  const [was, is] = [objectOf(before), objectOf(after)];
  const sameOutput = canonicalJson(was.outputSchema) === canonicalJson(is.outputSchema);
  return [
    ...hintMeanings(was, is),
    ...parameterMeanings(was, is),
    ...(sameOutput ? [] : [low("output-changed", "The description of its output changed.")]),
  ];
}
