// Agent Scan's flags on `scan` and `inspect`. Like everything that `--help` loads, this imports nothing heavy.
import { type Command, Option } from "commander";

export type Line = "0.5" | "0.6";
type ControlServer = { url: string; identifier?: string; headers: Record<string, string> };

export type AgentScanFlags = {
  compat?: Line;
  ci?: boolean;
  ignoreRisks?: string[];
  ignoreIssuesCodes?: string[];
  ignoreFailureCodes?: string[];
  storageFile?: string;
  printFullDescriptions?: boolean;
  showFullDiscovery?: boolean;
  suppressMcpserverIo?: boolean;
  analysisUrl?: string;
  verificationH?: Record<string, string>;
  pushKey?: string;
  machineId?: string;
  controlServer?: ControlServer[];
};

const list = (text: string): string[] =>
  text
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);

function declare(command: Command): Option[] {
  const header = (text: string, headers?: Record<string, string>): Record<string, string> => {
    const [, name, value] = /^ *([\w!#$%&'*+.^`|~-]+) *:([ -~]*)$/.exec(text) ?? [];
    if (name !== undefined && value !== undefined) return { ...headers, [name.toLowerCase()]: value.trim() };
    // Commander's own message would quote the argument, which may hold a key.
    return command.error('error: a header must be given as "Name: value"');
  };
  /** Headers and an identifier belong to the last `--control-server` before them. */
  const inBlock = (fill: (block: ControlServer, text: string) => void) => (text: string) => {
    const block = (command.getOptionValue("controlServer") as ControlServer[] | undefined)?.at(-1);
    if (block === undefined) return command.error("error: give --control-server before its headers and identifier");
    fill(block, text);
    return true;
  };
  const isLinked = [process.argv0, process.argv[1]].some((path) =>
    /(^|[\\/])snyk-agent-scan(\.\w+)?$/.test(path ?? ""),
  );
  return [
    new Option("--compat <line>", "give --json and the exit codes as that line of Agent Scan does")
      .choices(["0.5", "0.6"])
      .env("DEFWATCH_COMPAT")
      .default(isLinked ? "0.6" : undefined),
    new Option("--ci", "never ask; with --compat, exit 1 on any finding or failure"),
    new Option("--ignore-risks <names>", "leave these risks out").argParser(list),
    new Option("--ignore-issues-codes <codes>", "leave these E and W codes out; X codes no longer fail").argParser(
      list,
    ),
    new Option("--ignore-failure-codes <codes>", "these X codes no longer fail").argParser(list),
    new Option("--config-file <file>", "read flags from this YAML file"),
    new Option("--storage-file <folder>", "keep state in this folder"),
    new Option("--skills", "read skills (the default)"),
    new Option("--print-full-descriptions", "the same as --all"),
    new Option("--show-full-discovery", "also list every tool and file"),
    new Option("--suppress-mcpserver-io <bool>", "false relays servers' stderr").argParser((text) =>
      /^(true|1|t|y|yes)$/i.test(text),
    ),
    new Option("--analysis-url <url>", "the worker, as Agent Scan would be pointed at it"),
    new Option("--verification-H <header>", 'send "Name: value" to the worker').argParser(header),
    new Option("--push-key <key>", "run unattended, with this token for the worker"),
    new Option("--machine-id <id>", "keep this machine's history in the worker under this name"),
    new Option("--control-server <url>", "start a control server's block").argParser(
      (url, blocks: ControlServer[] = []): ControlServer[] => [...blocks, { url, headers: {} }],
    ),
    new Option("--control-server-H <header>", "a header of that block").argParser(
      inBlock((block, text) => Object.assign(block, { headers: header(text, block.headers) })),
    ),
    new Option("--control-identifier <id>", "the machine's name in that block").argParser(
      inBlock((block, identifier) => Object.assign(block, { identifier })),
    ),
    // Errors and results are always shown, and Agent Scan itself does nothing with the last two.
    ...["--print-errors", "--show-analysis-results", "--no-bootstrap", "--checks-per-server <number>"].map((flags) =>
      new Option(flags).hideHelp(),
    ),
  ];
}

/** Call it last, so that the help shows these after the everyday flags. */
export function withAgentScanFlags(command: Command): Command {
  command.optionsGroup("For Agent Scan's scripts:");
  for (const option of declare(command)) command.addOption(option);
  return command.hook("preAction", async () => {
    const file: string | undefined = command.getOptionValue("configFile");
    if (file !== undefined) (await import("./config-file.ts")).applyConfigFile(command, file);
  });
}

const CHANGING_A_RUN: (keyof AgentScanFlags)[] = [
  "compat",
  "ci",
  "ignoreRisks",
  "ignoreIssuesCodes",
  "ignoreFailureCodes",
  "storageFile",
  "printFullDescriptions",
  "showFullDiscovery",
  "suppressMcpserverIo",
  "analysisUrl",
  "verificationH",
  "pushKey",
  "machineId",
  "controlServer",
];

export const usesAgentScanFlags = (flags: AgentScanFlags): boolean =>
  CHANGING_A_RUN.some((name) => flags[name] !== undefined);
