import type { Command } from "commander";
import { parse, type SchemaOptions } from "yaml";
import * as z from "zod";
import { visible } from "../../shared/text/visible.ts";
import { syntaxError } from "../discovery/formats/document.ts";
import { readBytes } from "../machine/disk.ts";
import { decodeText, NOT_TEXT } from "../machine/text.ts";

const FILE_BYTES = 1024 * 1024;

/** YAML values are read as text, so that the id `007` is not 7. Each flag then parses its own value. */
const AS_TYPED: SchemaOptions = { schema: "failsafe", customTags: ["null"], merge: true };

const Many = z.union([z.string(), z.array(z.string())]).transform((value) => [value].flat());
const Headers = z.union([
  Many,
  z.record(z.string(), z.string()).transform((map) => Object.entries(map).map((header) => header.join(": "))),
]);
const Blocks = z.array(z.object({ url: z.string(), identifier: z.string().nullish(), headers: Headers.nullish() }));

const blockArguments = (blocks: z.infer<typeof Blocks>): string[] =>
  blocks.flatMap(({ url, identifier, headers }) => [
    `--control-server=${url}`,
    ...(headers ?? []).map((header) => `--control-server-H=${header}`),
    ...(identifier ? [`--control-identifier=${identifier}`] : []),
  ]);

/** The arguments that a setting stands for: none if the flag was typed too, undefined if it is unknown. */
function argumentsFor(command: Command, name: string, value: unknown): string[] | undefined {
  const named = (flag: string): string | undefined => command.options.find(({ long }) => long === `--${flag}`)?.long;
  const flag = name === "control-servers" ? "--control-server" : (named(name) ?? named(`no-${name}`));
  const option = command.options.find(({ long }) => long === flag);
  if (option === undefined) return undefined;
  if (command.getOptionValueSource(option.attributeName()) === "cli" || value === null) return [];
  if (name === "control-servers") return blockArguments(Blocks.parse(value));
  if (option.required) {
    return (name.endsWith("-H") ? Headers.parse(value) : [Many.parse(value).join(",")]).map((one) => `${flag}=${one}`);
  }
  const typed = z.stringbool().parse(value) ? named(name) : named(`no-${name}`);
  return typed === undefined ? [] : [typed];
}

function settingsIn(command: Command, file: string): Record<string, unknown> {
  const bytes = readBytes(file, FILE_BYTES);
  if (!bytes.ok) return command.error(`error: ${visible(file)}: ${visible(bytes.failure.message)}`);
  const text = decodeText(bytes.value);
  if (text === undefined) return command.error(`error: ${visible(file)} ${NOT_TEXT}. Save it as UTF-8.`);
  try {
    return z.record(z.string(), z.unknown()).parse(parse(text, { ...AS_TYPED, logLevel: "error" }) ?? {});
  } catch (error) {
    // The parser's own message quotes the line, which may hold a key.
    const line = (error as { linePos?: { line: number }[] }).linePos?.[0]?.line;
    const explained = syntaxError("YAML", text, line);
    const place = `${visible(file)}${line ? `:${line}` : ""}`;
    const hint = explained.ok ? "" : explained.failure.next;
    return command.error(`error: ${place} is not a YAML mapping of flags' names to their values. ${hint}`);
  }
}

/** Gives `command` the file's settings, as if they had been typed before its own. */
export function applyConfigFile(command: Command, file: string): void {
  const typed = Object.entries(settingsIn(command, file)).flatMap(([key, value]) => {
    try {
      if (key === "files") {
        if (command.args.length === 0) command.processedArgs[0] = Many.parse(value ?? []);
        return [];
      }
      const words = argumentsFor(command, key.replaceAll("_", "-"), value);
      if (words === undefined)
        process.stderr.write(`warning: ${visible(file)}: there is no flag called ${visible(key)}\n`);
      return words ?? [];
    } catch {
      return command.error(`error: ${visible(file)}: ${visible(key)} has the wrong kind of value`);
    }
  });
  command.parseOptions(typed);
}
