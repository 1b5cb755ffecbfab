import { type Command, InvalidArgumentError, Option } from "commander";
import { ALERT_KINDS } from "../../../shared/alert-kinds.ts";
import { numberFrom } from "../../settings/flags.ts";
import { withGrantFlags } from "../../settings/sandbox-flags.ts";
import type { Commands, Run } from "../command.ts";
import { deviceOption, expiresOption, parseFingerprint, parsePast, reasonOption, workerCommand } from "../options.ts";

// Written out, because the schemas that hold them are too heavy for `--help`. The worker checks them again.
const ROLES = ["reader", "admin", "device"];
const STATES = ["open", "approved", "blocked", "reverted", "all"];

/** Adds a command that prints rows. */
const listCommand = (parent: Command, name: string): Command =>
  workerCommand(parent, name).addOption(
    new Option("--format <name>", "how to print the rows").choices(["text", "json", "ndjson", "csv"]).conflicts("json"),
  );

const limitOption = (): Option =>
  new Option("--limit <count>", "how many (default: 100 as text, otherwise all)").argParser(numberFrom(1, 1_000));

function parseSwitch(text: string): boolean {
  if (text === "on" || text === "off") return text === "on";
  throw new InvalidArgumentError("It must be on or off.");
}

const parseList = (text: string): string[] => (text === "none" ? [] : text.split(",").map((each) => each.trim()));

function accessCommands(admin: Command, run: Run): void {
  const load = (): Promise<typeof import("../actions/admin/access.ts")> => import("../actions/admin/access.ts");
  admin.commandsGroup("Access:");

  const token = admin.command("token").helpCommand(false).description("create, list and revoke tokens");
  workerCommand(token, "create")
    .description("create a token, and print its secret once")
    .argument("<name>", "who or what will hold it")
    .addOption(new Option("--role <role>", "what it may do").choices(ROLES).makeOptionMandatory())
    .addOption(expiresOption())
    .option("--device <id>", "with --role device, an existing device to speak for")
    .action(run(async () => (await load()).createToken));
  listCommand(token, "list")
    .description("list tokens")
    .addOption(new Option("--role <role>", "only this role").choices(ROLES))
    .option("--device <id>", "only this device's")
    .action(run(async () => (await load()).listTokens));
  workerCommand(token, "revoke")
    .description("revoke a token")
    .argument("<id>", "as `token list` shows it")
    .action(run(async () => (await load()).revokeToken));

  const key = admin.command("key").helpCommand(false).description("create, list and revoke enrolment keys");
  workerCommand(key, "create")
    .description("create an enrolment key, and print its secret once; it lasts 7 days by default")
    .argument("<name>", "which machines it is for")
    .addOption(expiresOption())
    .option("--max-uses <count>", "how many devices may enrol with it", numberFrom(1, 1_000_000))
    .option("--no-remote-servers", "enrolling does not cover contacting remote servers")
    .action(run(async () => (await load()).createKey));
  listCommand(key, "list")
    .description("list enrolment keys")
    .action(run(async () => (await load()).listKeys));
  workerCommand(key, "revoke")
    .description("revoke a key; enrolled devices keep their tokens")
    .argument("<id>", "as `key list` shows it")
    .action(run(async () => (await load()).revokeKey));

  workerCommand(admin, "policy")
    .description("show the fleet's policy, or change it")
    .option("--contact-remote-servers <on|off>", "whether enrolment covers contacting remote servers", parseSwitch)
    .option("--approve-wording-only <on|off>", "approve rewordings that brought no finding", parseSwitch)
    .option(
      "--approve-harmless-updates <subjects|none>",
      "approve updates of these that bring no finding, power or destination, as in npm:@acme/*,skill:tidy",
      parseList,
    )
    .option(
      "--skip-components <list|none>",
      "kinds or paths that devices do not send, as in rules,~/clients/*",
      parseList,
    )
    .option("--silent-after-hours <count>", "when a device counts as silent; 0 is never", numberFrom(0, 87_600))
    .option("--unread-after-hours <count>", "when an unread server is an alert; 0 is never", numberFrom(0, 87_600))
    .option("--retention-days <count>", "how long bookkeeping is kept; 0 is for ever", numberFrom(0, 36_500))
    .action(run(async () => (await load()).policy));
  listCommand(admin, "audit")
    .description("show who decided or changed what, newest first")
    .option("--action <name>", "only this action, such as decision.approve")
    .addOption(limitOption())
    .action(run(async () => (await load()).audit));
}

function fleetCommands(admin: Command, run: Run): void {
  const load = (): Promise<typeof import("../actions/admin/fleet.ts")> => import("../actions/admin/fleet.ts");
  admin.commandsGroup("Devices and changes:");

  listCommand(admin, "devices")
    .description("list the devices")
    .option("--all", "in JSON and CSV too, list those that enrolled and have never reported")
    .action(run(async () => (await load()).devices));
  workerCommand(admin, "retire")
    .description("revoke a device's tokens and stop expecting it")
    .argument("<device>", "its id")
    .action(run(async () => (await load()).retire));
  listCommand(admin, "reviews")
    .description("list distinct changes, riskiest first, or show one")
    .argument("[review]", "a review's id")
    .addOption(new Option("--state <state>", "which to list").choices(STATES).default("open"))
    .addOption(limitOption())
    .action(run(async () => (await load()).reviews));
  for (const action of ["approve", "block"] as const) {
    workerCommand(admin, action)
      .description(`${action} one reviewed change on every device`)
      .argument("<review>", "a review's id")
      .addOption(reasonOption())
      .addOption(expiresOption())
      .action(run(async () => (await load()).decideReview(action)));
  }

  admin.commandsGroup("Incidents:");
  listCommand(admin, "find")
    .description("show which devices have or ever had something")
    .option("--fingerprint <hex>", "a definition, server or skill", parseFingerprint)
    .option("--package <name>", "such as left-pad, npm:left-pad or left-pad@1.3.0")
    .option("--advisory <id>", "what an advisory names, such as MAL-2025-47604 or a CVE")
    .option("--url <part>", "a host or URL in any definition, or part of a server's URL")
    .option("--text <text>", "text anywhere in a definition")
    .option("--subject <id>", "such as npm:left-pad or skill:tidy")
    .option("--device <device>", "only this device, by its id or hostname")
    .action(run(async () => (await load()).find));
  listCommand(admin, "state")
    .description("show what a device had at a given time")
    .argument("<device>", "its id or hostname")
    .option("--at <when>", "12h, 30d or 2w ago, or an ISO date or time (default: now)", parsePast)
    .action(run(async () => (await load()).state));
}

function alertCommands(admin: Command, run: Run): void {
  const load = (): Promise<typeof import("../actions/admin/alerts.ts")> => import("../actions/admin/alerts.ts");
  admin.commandsGroup("Alerts:");

  listCommand(admin, "alerts")
    .description("list alerts, newest first")
    .addOption(new Option("--kind <kind>", "only this kind").choices(ALERT_KINDS))
    .addOption(limitOption())
    .action(run(async () => (await load()).alerts));
  listCommand(admin, "refusals")
    .description("list the calls that proxies refused, newest first")
    .addOption(deviceOption())
    .addOption(limitOption())
    .action(run(async () => (await load()).refusals));

  const webhook = admin.command("webhook").helpCommand(false).description("add, list, test, retry and remove webhooks");
  workerCommand(webhook, "add")
    .description("send alerts to a URL, and print the signing secret once")
    .argument("<name>", "what to call it")
    .argument("<url>", "the receiver, or - to read it from standard input")
    .option("--slack", "send Slack messages")
    .addOption(new Option("--kinds <kind...>", "only these kinds of alert").choices(ALERT_KINDS))
    .action(run(async () => (await load()).addWebhook));
  listCommand(webhook, "list")
    .description("list webhooks, and how their deliveries stand")
    .action(run(async () => (await load()).listWebhooks));
  for (const [name, description] of [
    ["test", "send a test alert now"],
    ["retry", "make waiting and failed deliveries due now"],
    ["remove", "remove a webhook"],
  ] as const) {
    workerCommand(webhook, name)
      .description(description)
      .argument("<id>", "as `webhook list` shows it")
      .action(run(async () => (await load())[`${name}Webhook`]));
  }

  workerCommand(admin, "maintain")
    .description("run the worker's scheduled work now")
    .action(run(async () => (await load()).maintain));
}

function profileCommands(admin: Command, run: Run): void {
  const load = (): Promise<typeof import("../actions/admin/profiles.ts")> => import("../actions/admin/profiles.ts");
  admin.commandsGroup("Containment:");
  const profile = admin.command("profile").helpCommand(false).description("confine a server on every guarded device");
  const subject = ["<subject>", "such as npm:@acme/notes"] as const;

  listCommand(profile, "list")
    .description("list the subjects that have a profile")
    .action(run(async () => (await load()).list));
  const set = workerCommand(profile, "set")
    .description("let a subject use these hosts and folders, and no others")
    .argument(...subject);
  withGrantFlags(set).action(run(async () => (await load()).set));
  workerCommand(profile, "remove")
    .description("leave a subject to each device's own entry")
    .argument(...subject)
    .action(run(async () => (await load()).remove));
  listCommand(profile, "unconfined")
    .description("list the local servers that run outside a sandbox, or outside their profile")
    .argument("[subject]", "only this one")
    .action(run(async () => (await load()).unconfined));
}

export const administeringCommands: Commands = (program, run) => {
  program.commandsGroup("Run a fleet:");
  const admin = program
    .command("admin")
    .helpCommand(false)
    .description("tokens, policy, reviews, incidents and alerts");
  for (const register of [accessCommands, fleetCommands, profileCommands, alertCommands]) register(admin, run);
  for (const command of admin.commands) {
    for (const each of [command, ...command.commands]) {
      const path = each === command ? each.name() : `${command.name()} ${each.name()}`;
      each.showHelpAfterError(`See \`defwatch admin ${path} --help\`.`);
    }
  }
};
