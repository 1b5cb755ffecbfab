// Every package that a definition has fetched or run, and not only the one that is the server.
import {
  type Ecosystem,
  namesAnotherSource,
  type PackageRef,
  packageRunBy,
  parseSpecifier,
} from "../launch/package-ref.ts";
import { type Command, parseCommandLine, parseLaunch } from "../launch/parse.ts";
import type { Stretch } from "../launch/word.ts";
import type { Launch } from "../wire/definition.ts";

const FURTHER_PACKAGE: Partial<Record<Ecosystem, RegExp>> = { npm: /^(?:-p|--package)$/, pypi: /^(?:-w|--with)$/ };

const INSTALLERS: [Ecosystem, RegExp][] = [
  ["npm", /^(?:npm|pnpm|yarn|bun) (?:\S+ )?(?:i|install|add) /],
  ["pypi", /^(?:pip[\d.x]*|uv|python[\d.]*) (?:\S+ ){0,2}(?:install|add) /],
  ["oci", /^(?:docker|podman) pull /],
];

const INSTALLED_PATH = /node_modules[\\/]((?:@[\w.-]+[\\/])?\w[\w.-]*)/g;

/** `notes@npm:other@1` installs `other`. */
export const unaliased = (named: PackageRef): PackageRef =>
  (named.version?.startsWith("npm:") && parseSpecifier("npm", named.version.slice("npm:".length))) || named;

/** An installer's flags whose value is no package, as in `pip install -r requirements.txt`. */
const VALUED_FLAG =
  /^(?:(?:pip|uv|python)\S* -[rcetifp]|npm -[wC]|pnpm -[CF]|\S+ --(?:requirements?|constraints?|editable|target|prefix|root|python|group|extra|index|[\w-]*url|find-links|registry|tag|omit|include|filter|workspace|cwd|[\w-]*dir|platform|(?:no|only)-binary))$/;

/** It is started, or else only installed. */
export type Fetched = PackageRef & { isRun: boolean };

/** `npm create notes` runs `create-notes`, and `npm create @acme` runs `@acme/create`. */
function starterKitOf(name: string, [verb = "", ...rest]: string[]): PackageRef | undefined {
  const kit = rest.find((word) => !word.startsWith("-"));
  if (kit === undefined || !/^(?:npm init|(?:npm|pnpm|yarn|bun) create)$/.test(`${name} ${verb}`)) return undefined;
  const [, scope, own, version = ""] = /^(?:(@[^/@]+)\/?)?([^@]*)(@.*)?$/.exec(kit) ?? [];
  return parseSpecifier("npm", `${scope ? `${scope}/` : ""}create${own ? `-${own}` : ""}${version}`);
}

function packagesOf(command: Command): Fetched[] {
  const { name, program, options, target, args } = command;
  const words = [options, target?.word ?? [], args].flat().map(({ text }) => text);
  const run = packageRunBy(command) ?? starterKitOf(name, words);
  const ecosystem = run?.ecosystem ?? (name === "uv" ? "pypi" : undefined);
  const flags = options.flatMap(({ text: word }) => /^(--\w+)=(.*)$/s.exec(word)?.slice(1) ?? word);
  const further = flags.filter((_, at) => ecosystem && FURTHER_PACKAGE[ecosystem]?.test(flags[at - 1] ?? ""));
  const [installs] = INSTALLERS.find(([, form]) => form.test(`${name} ${words.join(" ")} `)) ?? [];
  const operands = words
    .slice(words.findIndex((word) => /^(?:i|install|add|pull)$/.test(word)) + 1)
    .filter((word, at, all) => !word.startsWith("-") && !VALUED_FLAG.test(`${name} ${all[at - 1]}`));
  const fetched = (isRun: boolean, all: (PackageRef | undefined)[]): Fetched[] =>
    all.flatMap((named) => (named === undefined ? [] : { ...unaliased(named), isRun }));
  return [
    ...fetched(true, [run, ...further.map((word) => ecosystem && parseSpecifier(ecosystem, word))]),
    ...fetched(
      false,
      operands.map((word) => installs && parseSpecifier(installs, word)),
    ),
    ...fetched(
      true,
      [program?.text ?? "", ...words]
        .flatMap((word) => [...word.matchAll(INSTALLED_PATH)])
        .map(([, folder = ""]) => parseSpecifier("npm", folder.replace("\\", "/"))),
    ),
  ];
}

export const packagesOfLaunch = (launch: Launch): PackageRef[] =>
  [parseLaunch(launch), ...Object.entries(launch.helpers ?? {}).map(([field, line]) => parseCommandLine(field, line))]
    .flatMap(({ commands }) => commands)
    .flatMap(packagesOf)
    .map(({ isRun: _, ...named }) => named);

const MANAGER = String.raw`\b(?:p?npx|bunx|uvx|p?npm|yarn|bun|uv|pip[\d.x]{0,6}|docker|podman)(?:\.cmd|\.exe)?`;
const QUOTED = String.raw`(?:"[^"\n]{0,200}"|'[^'\n]{0,200}')`;

/**
 * A command that starts with a package manager, up to the next runner, or the end of its line or of the code span or string
 * that holds it. Or the same as a list of strings, as in `spawn("npx", ["notes"])` and in a hook with `args`.
 */
const COMMAND_IN_TEXT = new RegExp(
  String.raw`${MANAGER}[ \t](?:(?!\b(?:npx|uvx|bunx|pnpm) )(?:\\\r?\n|[^\n\x60"']|(?<=[ =])${QUOTED})){1,1000}|` +
    String.raw`(${MANAGER})["'],\s{0,40}(?:"args":\s{0,40})?\[?((?:\s{0,40}${QUOTED},?){1,40})`,
  "g",
);

/** A sentence's punctuation ends a command, and is no part of the name or version that it follows. */
const withoutPunctuation = (line: string): string =>
  line.replaceAll("\r", "").replace(/(?<=\w)(?:[.,:!?]|\*\*){1,3}(?=[\s)]|$)(?! [<>=!~])/g, ";");

/** In JSON, an escaped line break or quote ends a word. Every offset stays as it was, and other text is left alone. */
export const withoutJsonEscapes = (text: string): string =>
  text.startsWith("{")
    ? text.replace(/\\./g, (pair) => (pair === "\\n" ? "; " : /[rt"]/.test(pair) ? "  " : pair))
    : text;

/** The commands in a hook, a skill or a script that fetch packages, and where each stands. */
export function* commandsInText(text: string): Generator<Stretch & { packages: Fetched[] }> {
  for (const { 0: whole, 1: program, 2: list = "", index } of text.matchAll(COMMAND_IN_TEXT)) {
    const line = program ? [program, ...(list.match(new RegExp(QUOTED, "g")) ?? [])].join(" ") : whole;
    const packages = parseCommandLine("text", withoutPunctuation(line))
      .commands.flatMap(packagesOf)
      .filter((named) => !namesAnotherSource(named));
    if (packages.length > 0) yield { start: index, end: index + whole.length, packages };
  }
}

export const packagesOfText = (text: string): PackageRef[] =>
  [...commandsInText(text)].flatMap(({ packages }) => packages);
