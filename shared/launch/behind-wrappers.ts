// What an entry really runs or talks to, behind its shells, wrappers and bridges.
import type { Launch } from "../wire/definition.ts";
import { packageRunBy } from "./package-ref.ts";
import { type Command, parseLaunch } from "./parse.ts";
import { BRIDGES } from "./programs.ts";

export type Server = {
  /** Of a bridge: the address behind it. */
  url?: string;
  command?: Command;
  /** The commands that come before it, outermost first. */
  around: Command[];
};

/** Flags of a bridge whose value may be a URL, but not the server's. */
const OTHER_ADDRESS =
  /^--?(?:h|headers?|resource|base-?url|cors|allow-origin|\w*proxy|.*(?:auth|issuer|callback|redirect).*)$/i;

export const commandWords = ({ program, options, target, args }: Command): string[] =>
  [program ?? [], options, target?.word ?? [], args].flat().map(({ text }) => text);

const isBridge = (command: Command): boolean => BRIDGES.has(packageRunBy(command)?.name ?? command.name);

function addressIn({ args }: Command): string | undefined {
  const words = args.flatMap(({ text }) => /^(--[\w-]+)=(.*)$/s.exec(text)?.slice(1) ?? text);
  return words.find((word, at) => /^(?:https?|wss?):\/\//i.test(word) && !OTHER_ADDRESS.test(words[at - 1] ?? ""));
}

export function behindWrappers(launch: Pick<Launch, "command" | "args">): Server {
  const { commands, server } = parseLaunch(launch);
  let command = server;
  while (command && isBridge(command)) {
    const url = addressIn(command);
    if (url !== undefined) return { url, around: commands };
    // The other kind of bridge is given a command to run.
    const bridged = commands
      .slice(commands.indexOf(command) + 1)
      .find(({ role, name }) => role === "side" && name !== "");
    if (bridged === undefined) break;
    command = bridged;
  }
  return { command, around: commands.slice(0, command ? commands.indexOf(command) : 0) };
}
