import { numberFrom } from "../../settings/flags.ts";
import type { Commands } from "../command.ts";
import { deviceOption, parseFingerprint, workerCommand } from "../options.ts";

export const reviewingCommands: Commands = (program, run) => {
  program.commandsGroup("Review:");

  workerCommand(program, "diff")
    .description("show what is new in each open update")
    .argument("[name]", "a server, skill or component, or plugin:NAME (default: all)")
    .option("--all", "show every change in full, with nothing folded")
    .addOption(deviceOption())
    .action(run(async () => (await import("../actions/diff.ts")).diff));

  workerCommand(program, "history")
    .description("show every version, change and decision")
    .argument("[name]", "a server or skill (default: all)")
    .option("--limit <count>", "how many of the newest entries of each kind", numberFrom(1, 1_000))
    .addOption(deviceOption())
    .action(run(async () => (await import("../actions/history.ts")).history));

  workerCommand(program, "dashboard")
    .description("open the history in a browser, already signed in")
    .option(
      "--port <number>",
      "the loopback port for this machine's history; 0 picks a free one",
      numberFrom(0, 65_535),
      0,
    )
    .option("--no-browser", "only print the link")
    .action(run(async () => (await import("../actions/dashboard.ts")).dashboard));

  workerCommand(program, "show")
    .description("print a stored definition, or list a version of a server or skill")
    .argument("<fingerprint>", "as a report or the history shows it", parseFingerprint)
    .action(run(async () => (await import("../actions/show.ts")).show));

  workerCommand(program, "explain")
    .description("say what a rule means and what to do")
    .argument("[rule]", "a rule's id (default: list the rules)")
    .action(run(async () => (await import("../actions/explain.ts")).explain));
};
