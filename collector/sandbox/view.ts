// What a confined server sees of the disk, whichever system then enforces it. Every path in it is real.
import { existsSync, lstatSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Command } from "../inspect/types.ts";
import { isWithin, namesIn, readBytes } from "../machine/disk.ts";
import { codeOf } from "./code.ts";
import { type Grants, type Link, linksTo, real } from "./grants.ts";
import { NOTHING_OBEYED, type Obeyed, obeyedIn } from "./obeyed.ts";
import { packagesIn } from "./runner/installed.ts";

export type View = Obeyed & {
  home: string;
  cwd: string;
  /** The state folder, of which only `own` is shown. */
  state: string;
  /** A package that defwatch installed for the server. */
  own: string[];
  /** While its install scripts run. */
  isOwnWritable?: boolean;
  read: string[];
  write: string[];
  /** Within the server's code, but shown as empty. */
  covered: string[];
  /** Files that hold a brokered value. They must stay out of sight even when an editor replaces them. */
  secret: string[];
  links: Link[];
};

type ViewOptions = {
  home: string;
  stateFolder: string;
  grants: Grants;
  /** The folder that the agent is working in. Without it, as while learning, what agents obey can be changed. */
  opened?: string;
  /** The real values that are brokered, and the files that configure the server. */
  values: string[];
  configs: string[];
};

/** Secrets and settings at the top of a project. */
const PRIVATE = /^\.(env(\..*|rc)?|git|npmrc|pypirc|netrc|mcp\.json|claude|codex|cursor|gemini|vscode)$/;
const LARGEST_CONFIG = 32 * 2 ** 20;

export const isBelowAny = (path: string, folders: string[]): boolean => folders.some((each) => isWithin(path, each));

const pathsIn = (folder: string, names = /./): string[] =>
  namesIn(folder).flatMap((name) => (names.test(name) ? join(folder, name) : []));

const isItself = (path: string): boolean => existsSync(path) && real(path) === path;

function holdsAny(file: string, values: string[]): boolean {
  const bytes = readBytes(file, LARGEST_CONFIG);
  return bytes.ok && values.some((value) => bytes.value.includes(value) || bytes.value.includes(value, 0, "utf16le"));
}

/** The server's configs, and the settings files and backups near them or at the top of a shown folder that repeat a value. */
function secretFiles(shown: string[], { values, configs }: ViewOptions): string[] {
  if (values.length === 0) return [];
  const isShown = (path: string): boolean => isBelowAny(path, shown) && isItself(path) && lstatSync(path).isFile();
  const own = configs.map(real);
  const nearby = [
    ...own.flatMap((file) => (isBelowAny(file, shown) ? pathsIn(dirname(file)) : [])),
    ...shown.flatMap((folder) => [folder, ...pathsIn(folder, /^\.|\.(env|json|ya?ml|toml)$/)]),
    ...shown.flatMap((folder) => pathsIn(folder, PRIVATE).flatMap((inner) => pathsIn(inner))),
  ];
  return [...new Set([...own.filter(isShown), ...nearby.filter((file) => isShown(file) && holdsAny(file, values))])];
}

export function viewFor(command: Command, options: ViewOptions): View {
  const { read, write, named } = options.grants;
  const [home, state] = [real(options.home), real(options.stateFolder)];
  const code = codeOf(command, home);
  const outermost = code.paths.filter((path) => !code.paths.some((other) => other !== path && isWithin(path, other)));
  const programs = outermost.filter((path) => !isWithin(path, state) && !isBelowAny(path, [...read, ...write]));
  const covered = programs
    .flatMap((folder) => pathsIn(folder, PRIVATE))
    .filter((path) => isItself(path) && !isBelowAny(path, [...read, ...write]));
  const libraries = code.paths.filter((path) => /(^|\/)(node_modules|\.?venv)$/.test(path) && isBelowAny(path, write));
  const obeyed = options.opened === undefined ? NOTHING_OBEYED : obeyedIn(write, real(options.opened));
  const links = [options.home, command.cwd, ...named, ...code.named].flatMap(linksTo);
  return {
    home,
    state,
    cwd: real(command.cwd),
    own: outermost.filter((path) => isWithin(path, packagesIn(state))),
    read: [...programs, ...read],
    write,
    ...obeyed,
    frozen: [...obeyed.frozen, ...libraries.filter((path) => isItself(path) && !write.includes(path))],
    covered,
    secret: secretFiles([...programs, ...read, ...write], options).filter(
      (file) => !isWithin(file, state) && !isBelowAny(dirname(file), covered),
    ),
    links: [...new Map(links)],
  };
}
