// Starts a server from a profile: stand-ins for its credentials, a view of the disk, a gateway, and walls around them.
import { type Failure, ok, type Result } from "../../shared/failure.ts";
import { writeHostRule } from "../../shared/http/host-rule.ts";
import type { Command, Confined, Sandbox } from "../inspect/types.ts";
import type { Environment, Machine } from "../machine/machine.ts";
import { someOf } from "../terminal/words.ts";
import { type Credential, credentialsFor, withStandIns } from "./broker/stand-ins.ts";
import { createAuthority } from "./gateway/authority.ts";
import { type ConnectionReport, createGate, type GateOptions } from "./gateway/gate.ts";
import { createGateway } from "./gateway/index.ts";
import { grantsOf } from "./grants.ts";
import { kitFor } from "./kit.ts";
import { portsFor } from "./ports.ts";
import { runnerRemover } from "./runner/index.ts";
import { rebuildCommand, runToEnd } from "./runner/install.ts";
import { wallsOf } from "./systems.ts";
import { type View, viewFor } from "./view.ts";
import type { WayOut } from "./walls.ts";

export type Where = { machine: Machine; stateFolder: string };

export type Confinement = GateOptions & {
  /** The machine's whole network, in place of the profile's hosts. */
  hasWholeNetwork?: boolean;
  /** Variables that get a stand-in though no host is to have their value. */
  withheld?: string[];
  /** Where a brokered variable is looked for if the entry does not set it. */
  inherited?: Environment;
  /** The files that configure the server, which may hold its credentials. */
  configs?: string[];
  /** A runner's package is fetched as the registry has it now. */
  isFresh?: boolean;
  /** Nobody asked for it, so a failure also says how to do without it. */
  isDefault?: boolean;
};

const MOST_REMEMBERED = 20;

function wayOutOf({ env }: Machine, command: Command, how: GateOptions, credentials: Credential[]): WayOut {
  const gate = createGate(how, credentials);
  const ports = portsFor(command, how, gate);
  const readsTls = credentials.length > 0 && ports.length > 0;
  const authority = readsTls ? createAuthority() : undefined;
  return {
    ports,
    kit: kitFor(ports.length > 0 ? env : {}, authority?.certificate),
    open: (password) => createGateway({ gate, env, password, certificateFor: authority?.certificateFor }),
  };
}

function explained(reason: Failure, refused: string[], isDefault = false): Failure {
  const [first] = refused;
  const message = `It ran confined${first ? `, and was refused ${someOf(refused, 3)}` : ""}. ${reason.message}`;
  const grant = `If it needs more, grant that with --allow-host ${first ?? "HOST"}, --sandbox-read or --sandbox-write.`;
  return { ...reason, message, next: isDefault ? `${grant} If you trust it, pass --no-sandbox.` : grant };
}

export async function confine(where: Where, how: Confinement): Promise<Result<Sandbox>> {
  const { machine, stateFolder } = where;
  const { profile, withheld = [], inherited = {}, configs = [] } = how;
  const [checked, found] = [grantsOf(profile, machine, how.mode === "learn"), await wallsOf(machine, stateFolder)];
  if (!checked.ok) return checked;
  if (!found.ok) return found;
  const [grants, walls] = [checked.value, found.value];
  const seen = { home: machine.home, stateFolder, configs };

  async function enclose(command: Command, view: View, credentials: Credential[]): Promise<Result<Confined>> {
    const refused = new Set<string>();
    function onConnection(report: ConnectionReport): void {
      if (report.outcome !== "allowed" && refused.size < MOST_REMEMBERED) refused.add(writeHostRule(report));
      how.onConnection?.(report);
    }
    const wayOut = how.hasWholeNetwork ? undefined : wayOutOf(machine, command, { ...how, onConnection }, credentials);
    const enclosed = await walls(command, view, wayOut);
    if (!enclosed.ok) return enclosed;
    // The server's own error would only speak of a read-only file system.
    for (const folder of machine.platform === "linux" ? view.sealed : []) {
      how.onProblem?.(`${folder} is a project, so the server can add, rename and remove files only in its subfolders.`);
    }
    return ok({
      ...enclosed.value,
      secrets: credentials.flatMap(({ real, standIn }) => [real, standIn]),
      explain: (reason) => explained(reason, [...refused], how.isDefault),
      diagnostics: () => (refused.size > 0 ? [`The sandbox refused connections to ${someOf([...refused], 10)}.`] : []),
    });
  }

  /** Install scripts get the server's hosts, and none of its folders or variables. Many servers run though one fails. */
  async function rebuild(copy: string): Promise<void> {
    const command = rebuildCommand(copy, machine);
    if (!command.ok) return;
    const view = viewFor(command.value, { ...seen, grants: { read: [], write: [], named: [] }, values: [] });
    const confined = await enclose(command.value, { ...view, own: [view.cwd], isOwnWritable: true }, []);
    if (!confined.ok) return;
    const complaint = await runToEnd(confined.value.command, confined.value.attach).finally(confined.value.close);
    if (complaint !== undefined) how.onProblem?.(`The package's install scripts failed in the sandbox.${complaint}`);
  }

  const withoutRunner = runnerRemover({ ...where, isFresh: how.isFresh, rebuild });
  return ok(async (asked) => {
    const brokered = profile.broker.map(({ variable }) => [variable, inherited[variable] ?? ""]);
    const env: Command["env"] = { ...Object.fromEntries(brokered), ...asked.env };
    const masked = withheld.flatMap((variable) => (env[variable] ? { variable } : []));
    const credentials = credentialsFor([...profile.broker, ...masked], (variable) => env[variable]);
    if (!credentials.ok) return credentials;
    const direct = await withoutRunner({ ...asked, env });
    // With the whole network, a runner can still fetch and build the package by itself.
    if (!direct.ok && !how.hasWholeNetwork) return direct;
    const command = withStandIns(direct.ok ? direct.value : { ...asked, env }, credentials.value);
    const values = credentials.value.map(({ real }) => real);
    const opened = how.mode === "learn" ? undefined : machine.cwd;
    return enclose(command, viewFor(command, { ...seen, grants, opened, values }), credentials.value);
  });
}
