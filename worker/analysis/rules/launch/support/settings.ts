import { remembering } from "../../../../../shared/data/memo.ts";
import { type Command, type ParsedLaunch, parseLaunch } from "../../../../../shared/launch/parse.ts";
import type { Word } from "../../../../../shared/launch/word.ts";
import type { Severity } from "../../../../../shared/severity.ts";
import type { Definition, Launch } from "../../../../../shared/wire/definition.ts";
import type { Field } from "../../../engine/fields.ts";
import { type Hit, hitsIn, type Rule } from "../../../engine/rule.ts";
import { searchFor } from "../../../text/search.ts";
import type { Span } from "../../../text/span.ts";

/** One server's launch settings, with the fields that evidence can point at. */
export type Settings = {
  launch: Launch;
  values: Field[];
  /** The command and its arguments. */
  words: Field[];
  /** Every command that it runs, behind whatever shells and wrappers, and the one that is the server. */
  commands: Command[];
  server?: Command;
  fieldOf(word: Word): Field | undefined;
  /** Those of `env`, and those that a command sets for the next. */
  variables: { name: string; value: string; field: Field }[];
};

/** Every launch rule asks for the same commands. */
const parsed = new WeakMap<Launch, ParsedLaunch>();

function parsedOnce(launch: Launch): ParsedLaunch {
  const result = parsed.get(launch) ?? parseLaunch(launch);
  parsed.set(launch, result);
  return result;
}

export const inSettings =
  (find: (settings: Settings) => Hit[]): Rule["find"] =>
  ({ definitions, fields }) =>
    definitions.flatMap((definition) => {
      if (definition.kind !== "launch") return [];
      const values = fields.filter((field) => field.definition === definition && !field.isKey && field.text !== "");
      const byPath = new Map(values.map((field) => [field.path, field]));
      const fieldOf = (word: Word): Field | undefined => byPath.get(word.field);
      const { commands, server } = parsedOnce(definition.body);
      const ofEnv = values
        .filter(({ path }) => path.startsWith("env."))
        .map((field) => ({ name: field.path.slice("env.".length).toUpperCase(), value: field.text, field }));
      const ofCommands = commands
        .flatMap(({ name, variables, args }) => (name === "export" ? args : variables))
        .flatMap((word) => {
          const [field, equals] = [fieldOf(word), word.text.indexOf("=")];
          if (field === undefined || equals === -1) return [];
          return [{ name: word.text.slice(0, equals).toUpperCase(), value: word.text.slice(equals + 1), field }];
        });
      return find({
        launch: definition.body,
        values,
        words: values.filter(({ path }) => path === "command" || path.startsWith("args[")).sort(commandFirst),
        commands,
        server,
        fieldOf,
        variables: [...ofEnv, ...ofCommands],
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

/** Points at the setting in which a command names its package. */
export function packageHit({ fieldOf }: Settings, { target }: Command, label: string): Hit[] {
  const field = target && fieldOf(target.word);
  return field === undefined ? [] : [whole(field, label)];
}

/** A server with these settings, for a rule's examples. */
export const server = (settings: Partial<Launch>): Definition[] => [
  { kind: "launch", body: { transport: settings.url === undefined ? "stdio" : "http", ...settings } },
];
