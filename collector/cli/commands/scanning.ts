import { type Command, Option } from "commander";
import { SEVERITIES } from "../../../shared/severity.ts";
import { usesAgentScanFlags, withAgentScanFlags } from "../../compat/flags.ts";
import { FORMATS } from "../../report/formats/index.ts";
import { numberFrom, skipSslVerifyOption, workerOption } from "../../settings/flags.ts";
import { withSandboxFlags } from "../../settings/sandbox-flags.ts";
import type { Commands } from "../command.ts";
import { jsonOption, parseCapabilities, workerCommand } from "../options.ts";

const TARGETS =
  "config files, skills, folders, archives, saved tools/list results, URLs, or npm:NAME, pypi:NAME, oci:IMAGE (default: this machine)";

/** The flags of `CollectOptions`, for every command that reads servers and skills. */
const withCollectOptions = (command: Command): Command =>
  withSandboxFlags(command)
    .optionsGroup("What is read:")
    .option("--no-connect", "read files only; start and contact no server")
    .option("--dangerously-run-mcp-servers", "start or contact every server without asking")
    .option("--no-skills", "leave out skills")
    .option("--scan-all-users", "also read other users' files; their servers are never started")
    .optionsGroup("How servers are reached:")
    .option(
      "--server-timeout <seconds>",
      "how long each server has to answer (default: 30)",
      numberFrom(0.1, 86_400, "number"),
    )
    .option("--client-name <name>", "the client to pose as (default: the server's own agent)")
    .option("--client-capabilities <list>", "the capabilities to declare, such as roots,sampling", parseCapabilities)
    .option("--mcp-oauth-tokens-path <file>", "a JSON file of OAuth tokens for remote servers")
    .addOption(skipSslVerifyOption())
    .option("--verbose", "log each step on stderr");

const failOnOption = (): Option =>
  new Option("--fail-on <severity>", "the least severity that exits 1").choices(SEVERITIES).default("high");

const compatActions = (): Promise<typeof import("../actions/agent-scan.ts")> => import("../actions/agent-scan.ts");

export const scanningCommands: Commands = (program, run) => {
  program.commandsGroup("Scan:");

  const scan = program
    .command("scan")
    .description("analyse servers and skills, and show what changed")
    .argument("[targets...]", TARGETS)
    .addOption(jsonOption().conflicts("format"))
    .addOption(new Option("--format <name>", "the report's format").choices(Object.keys(FORMATS)).default("text"))
    .addOption(failOnOption())
    .option("--all", "show every finding and diff in full, low-confidence ones too")
    .addOption(workerOption())
    .optionsGroup("In a repository:")
    .addOption(
      new Option(
        "--base <git-ref>",
        "report only what was added or altered since this branch; reads files only",
      ).conflicts(["locked", "dangerouslyRunMcpServers"]),
    )
    .option("--locked", "fail on any difference from defwatch.lock")
    .option("--no-history", "analyse without reading or keeping history");
  withAgentScanFlags(withCollectOptions(scan)).action(
    run(async () => (await (usesAgentScanFlags(scan.opts()) ? compatActions() : import("../actions/scan.ts"))).scan),
  );

  workerCommand(program, "check")
    .description("judge a package, repository or archive before you install it; runs none of it")
    .argument(
      "<target>",
      "npm:NAME[@VERSION], pypi:NAME[@VERSION], a git URL, a folder, or a .tgz, .zip, .skill or .mcpb",
    )
    .option("--against <version>", "the version or target to compare with (default: the installed or previous one)")
    .option("--no-dependencies", "ask no registry about its dependencies; match only the ranges that it declares")
    .addOption(failOnOption())
    .option("--all", "show every finding, and where each power, host and tool stands")
    .action(run(async () => (await import("../actions/check.ts")).check));

  const inspect = program
    .command("inspect")
    .description("list what they offer, without analysis or history")
    .argument("[targets...]", TARGETS)
    .option("--json", "print, redacted, everything that a scan could send")
    .option("--all", "show descriptions in full");
  withAgentScanFlags(withCollectOptions(inspect)).action(
    run(
      async () =>
        (await (usesAgentScanFlags(inspect.opts()) ? compatActions() : import("../actions/inspect.ts"))).inspect,
    ),
  );

  const lock = program
    .command("lock")
    .addOption(jsonOption())
    .addOption(workerOption())
    .description("write a repository's definitions to defwatch.lock, for `scan --locked`")
    .argument("[folder]", "the folder to lock, which gets the file", ".")
    .option("--allow-unread", "write the file even if something could not be read");
  withCollectOptions(lock).action(run(async () => (await import("../actions/lock.ts")).lock));

  program
    .command("evo", { hidden: true })
    .allowUnknownOption()
    .allowExcessArguments()
    .action(() =>
      program.error("error: `evo` uploads to Snyk, and defwatch does not. To join a fleet: defwatch enroll"),
    );
};
