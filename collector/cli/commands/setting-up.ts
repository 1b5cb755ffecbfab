import { Option } from "commander";
import { numberFrom, skipSslVerifyOption } from "../../settings/flags.ts";
import type { Commands } from "../command.ts";
import { jsonOption, workerCommand } from "../options.ts";

const SERVER = "a server's name";
const TARGETS = "where it is configured (default: this machine)";

export const settingUpCommands: Commands = (program, run) => {
  program.commandsGroup("Set up:");

  workerCommand(program, "doctor")
    .description("show where defwatch looks, what it cannot read, and whether the worker answers")
    .option("--all", "list empty locations too")
    .option("--scan-all-users", "also look at other users' files")
    .option("--resend", "send the uploads that were set aside again")
    .addOption(new Option("--accept-loss", "go on without the history or uploads that were lost").conflicts("resend"))
    .action(run(async () => (await import("../actions/doctor.ts")).doctor));

  const consent = program.command("consent").description("manage which servers a scan may start or contact");
  consent
    .command("list", { isDefault: true })
    .description("list the remembered answers")
    .addOption(jsonOption())
    .action(run(async () => (await import("../actions/consent.ts")).listConsent));
  consent
    .command("allow")
    .description("always start or contact a server, until its entry changes")
    .argument("<name>", SERVER)
    .argument("[targets...]", TARGETS)
    .addOption(jsonOption())
    .action(run(async () => (await import("../actions/consent.ts")).allowConsent));
  consent
    .command("revoke")
    .description("forget the answer for a server")
    .argument("[name]", SERVER)
    .option("--all", "forget every answer")
    .addOption(jsonOption())
    .action(run(async () => (await import("../actions/consent.ts")).revokeConsent));

  program
    .command("login")
    .description("sign in to a remote server with OAuth")
    .argument("<name>", `${SERVER}, or its URL`)
    .argument("[targets...]", TARGETS)
    .addOption(jsonOption())
    .option("--no-browser", "only print the page to open")
    .option("--client-id <id>", "a registered client (secret: DEFWATCH_CLIENT_SECRET), or its metadata document's URL")
    .option("--callback-port <number>", "the loopback port in that client's redirect URL", numberFrom(1, 65_535))
    .option("--forget", "delete the stored sign-in instead")
    .addOption(skipSslVerifyOption())
    .action(run(async () => (await import("../actions/login.ts")).login));

  program
    .command("serve")
    .description("run the worker and its dashboard for a team")
    .option("--port <number>", "0 picks a free one", numberFrom(0, 65_535), 8787)
    .option("--host <address>", "the address to listen on", "127.0.0.1")
    .option("--db <file-or-url>", "a SQLite file or a Postgres URL (default: DEFWATCH_DB, or this machine's history)")
    .addOption(jsonOption())
    .action(run(async () => (await import("../actions/serve.ts")).serve));

  program.helpCommand("help [command]", "show a command's flags");
};
