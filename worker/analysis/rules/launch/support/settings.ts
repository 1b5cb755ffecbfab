import type { Definition, Launch } from "../../../../../shared/definition.ts";
import { remembering } from "../../../../../shared/memo.ts";
import type { PackageRef } from "../../../../../shared/package-ref.ts";
import type { Severity } from "../../../../../shared/severity.ts";
import type { Field } from "../../../fields.ts";
import { type Hit, hitsIn, type Rule } from "../../../rule.ts";
import { searchFor } from "../../../text/search.ts";
import type { Span } from "../../../text/span.ts";

/** One server's launch settings, with the fields that evidence can point at. */
export type Settings = {
  launch: Launch;
  values: Field[];
  /** The command and its arguments. */
  words: Field[];
  variables: { name: string; field: Field }[];
};

export const inSettings =
  (find: (settings: Settings) => Hit[]): Rule["find"] =>
  ({ definitions, fields }) =>
    definitions.flatMap((definition) => {
      if (definition.kind !== "launch") return [];
      const values = fields.filter((field) => field.definition === definition && !field.isKey && field.text !== "");
      return find({
        launch: definition.body,
        values,
        words: values.filter(({ path }) => path === "command" || path.startsWith("args[")).sort(commandFirst),
        variables: values
          .filter(({ path }) => path.startsWith("env."))
          .map((field) => ({ name: field.path.slice("env.".length).toUpperCase(), field })),
      });
    });

const commandFirst = (a: Field, b: Field): number => Number(b.path === "command") - Number(a.path === "command");

export const whole = (field: Field, label: string, severity?: Severity): Hit => ({
  field,
  start: 0,
  end: field.text.length,
  label,
  ...(severity && { severity }),
});

/** The first match in each setting, or failing that, one that is spread over several arguments. */
function commandHits({ values, words }: Settings, firstIn: (text: string) => Span | undefined, label: string): Hit[] {
  const inOne = values.flatMap((field) =>
    hitsIn(field, ({ text }) => {
      const span = firstIn(text);
      return span === undefined ? [] : [{ ...span, label }];
    }),
  );
  if (inOne.length > 0) return inOne;
  let offset = firstIn(words.map(({ text }) => text).join(" "))?.start;
  if (offset === undefined) return [];
  for (const field of words) {
    if (offset < field.text.length) return [whole(field, label)];
    offset -= field.text.length + 1;
  }
  return [];
}

/** Makes a search of launch settings for each of `patterns`, with the label of its hits. */
export function commandsThat(...patterns: [pattern: RegExp, label: string][]): (settings: Settings) => Hit[] {
  const searchIn = searchFor(patterns.map(([pattern]) => pattern));
  return (settings) => {
    const searchOf = remembering(searchIn);
    return patterns.flatMap(([pattern, label]) => commandHits(settings, (text) => searchOf(text)(pattern, 0), label));
  };
}

const lettersOf = (text: string): string => text.toLowerCase().replace(/[-_.]/g, "");

/** Points at the argument that names a package, however it spells the name. */
export function packageHit({ words }: Settings, { name }: PackageRef, label: string): Hit[] {
  const field = words.find(({ text }) => lettersOf(text).includes(lettersOf(name))) ?? words[0];
  return field === undefined ? [] : [whole(field, label)];
}

/** A server with these settings, for a rule's examples. */
export const server = (settings: Partial<Launch>): Definition[] => [
  { kind: "launch", body: { transport: settings.url === undefined ? "stdio" : "http", ...settings } },
];
