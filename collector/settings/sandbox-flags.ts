import { type Command, Option } from "commander";

export type SandboxFlags = { sandbox?: boolean; sandboxNetwork?: boolean; sandboxRead?: string[] };

export const withSandboxFlags = (command: Command): Command =>
  command
    .optionsGroup("The sandbox (Linux, with bubblewrap):")
    .option("--sandbox", "run local servers with an empty home, decoy credentials and no network")
    .addOption(new Option("--sandbox-network", "the same, but with the network").implies({ sandbox: true }))
    .addOption(
      new Option("--sandbox-read <path>", "the same, and let them read this file or folder (repeatable)")
        .argParser((path, earlier: string[] = []) => [...earlier, path])
        .implies({ sandbox: true }),
    );
