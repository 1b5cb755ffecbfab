import { Option } from "commander";
import { INTERVALS, SCHEDULER_NAMES } from "../../fleet/intervals.ts";
import { numberFrom, skipSslVerifyOption } from "../../settings/flags.ts";
import type { Commands } from "../command.ts";
import { jsonOption } from "../options.ts";

const WORKER = "the fleet's worker (or set DEFWATCH_WORKER_URL)";
const seconds = numberFrom(0, 3_600);

export const joiningCommands: Commands = (program, run) => {
  program.commandsGroup("Report to a fleet:");

  program
    .command("enroll")
    .description("join a fleet: trade an enrolment key for this device's own token")
    .option("--worker <url>", WORKER)
    .option("--key <key>", "the enrolment key, or - to read it from stdin (or set DEFWATCH_ENROLL_KEY)")
    .option("--upload-history", "upload this machine's local history without asking")
    .option("--no-upload-history", "do not offer to")
    .option("--force", "enrol although this machine is enrolled, as a new device")
    .addOption(
      new Option("--leave", "forget the token and leave the fleet").conflicts(["key", "force", "uploadHistory"]),
    )
    .addOption(jsonOption())
    .addOption(skipSslVerifyOption())
    .action(run(async () => (await import("../actions/enroll.ts")).enroll));

  program
    .command("push")
    .description("read this machine and report to its fleet, without asking or printing anything")
    .option("--worker <url>", WORKER)
    .option("--server-timeout <seconds>", "how long each server has to answer", numberFrom(0.1, 86_400, "number"))
    .option("--scheduled", "run as the periodic job: back off from a failing worker, and complain once a day at most")
    .option("--jitter <seconds>", "first wait a random time, up to this long", seconds)
    .option("--state-folder <folder>", "in place of DEFWATCH_HOME")
    .option("--verbose", "log each step on stderr")
    .addOption(jsonOption())
    .addOption(skipSslVerifyOption())
    .action(run(async () => (await import("../actions/push.ts")).push));

  program
    .command("schedule")
    .description("install, print or remove the job that runs push")
    .addOption(new Option("--every <interval>", "how often").choices(Object.keys(INTERVALS)).default("1h"))
    .option("--jitter <seconds>", "the longest random delay of a run (default: 600, or 300 every 15m)", seconds)
    .addOption(new Option("--scheduler <name>", "the platform's own by default").choices(SCHEDULER_NAMES))
    .option("--print", "print the job, and install nothing")
    .addOption(new Option("--remove", "remove the job").conflicts("print"))
    .addOption(jsonOption())
    .action(run(async () => (await import("../actions/schedule.ts")).schedule));
};
