// What an entry runs and whom it talks to, apart from versions, options and credentials.
import { hash } from "node:crypto";
import { namesAnotherSource, packageRunBy } from "../../shared/launch/package-ref.ts";
import { type Command, parseLaunch } from "../../shared/launch/parse.ts";
import { loadsCode } from "../../shared/redaction/names.ts";
import type { Launch } from "../../shared/wire/definition.ts";

type Setting = [name: string, value: string];

/** The flags with which a runner or an interpreter brings in more code than its target. */
const CODE_FLAG = /^(?:-[prw]|--(?:package|with(?:-\w+)?|require|import|(?:experimental-)?loader|preload|entrypoint))$/;
const HOST_NAME = /(?:^|[_-])(?:h|\w*host|hostname|server|endpoint|domain|addr|address|registry|proxy|context)$/i;
const URL_HOST = /:\/\/(?:[^\s/?#\\"']*@)?([^\s/?#\\"',;]+)/g;

/** `NAME=value`, `--flag=value` and `--flag value`. */
const settingsIn = (words: string[]): Setting[] =>
  words.flatMap((word, index): Setting[] => {
    const equals = word.indexOf("=");
    if (equals > 0) return [[word.slice(0, equals), word.slice(equals + 1)]];
    return word.startsWith("-") ? [[word, words[index + 1] ?? ""]] : [];
  });

function codeRunBy(command: Command): unknown[] {
  const { name, program, options, target } = command;
  const fetched = packageRunBy(command);
  const source = fetched && namesAnotherSource(fetched) ? fetched.version : undefined;
  const flags = options.map(({ text }) => text);
  // To a container runtime, the short flags mean a port and a folder.
  const added = settingsIn(flags).filter(
    ([flag, value]) => CODE_FLAG.test(flag) && value !== "" && (target?.kind !== "oci" || flag.startsWith("--")),
  );
  const remoteMachine = name === "ssh" ? flags.filter((word) => !word.startsWith("-")) : [];
  return [program?.text, fetched?.name ?? target?.word.text, source, added, remoteMachine];
}

/** Takes redacted launch settings. Two of them have the same target unless a program, package or host was swapped. */
export function launchTarget(launch: Launch): string {
  const { url = "", env = {}, cwd } = launch;
  const { commands, server } = launch.command === undefined ? { commands: [], server: undefined } : parseLaunch(launch);
  const words = commands.flatMap(({ variables, options, args }) => [...variables, ...options, ...args]);
  const texts = words.map(({ text }) => text);
  const settings = [...Object.entries(env), ...settingsIn(texts)];
  const hosts = [
    ...[url, ...texts, ...Object.values(env)].flatMap((text) =>
      Array.from(text.matchAll(URL_HOST), ([, host]) => host),
    ),
    ...settings.flatMap(([name, value]) => (HOST_NAME.test(name) && !value.includes("://") ? value : [])),
    // The whole of a URL may be left to a variable.
    ...(url.includes("://") ? [] : [url]),
  ];
  const loaded = settings.filter(([name]) => loadsCode(name)).sort();
  // A script's name means another file in another folder.
  const folder = server && packageRunBy(server) ? undefined : cwd;
  const distinctHosts = [...new Set(hosts.map((host) => host?.toLowerCase()))].sort();
  return hash("sha256", JSON.stringify([commands.map(codeRunBy), loaded, folder, distinctHosts]));
}
