// What Agent Scan's flags mean for one run of ours.
import { statSync } from "node:fs";
import { extname, resolve } from "node:path";
import { fail, failure, ok, type Result } from "../../shared/failure.ts";
import { withHome } from "../../shared/redaction/home.ts";
import { Policy } from "../../shared/wire/access.ts";
import type { CollectOptions } from "../collect/collect.ts";
import type { Context } from "../context.ts";
import { fleetConsent } from "../fleet/coverage.ts";
import { withWorker } from "../send/connection.ts";
import type { WorkerFlags } from "../settings/flags.ts";
import { loadSettings } from "../settings/settings.ts";
import { chooseWorker } from "../settings/worker-choice.ts";
import type { AgentScanFlags } from "./flags.ts";
import { unknownIgnores } from "./verdict.ts";

export type Flags = AgentScanFlags & CollectOptions & WorkerFlags & { json?: boolean; format?: string; all?: boolean };

const usage = (message: string, next: string): Result<never> => fail(failure("usage", message, next));

/** --storage-file counts only if it names a folder, or a new path with no extension. Agent Scan ignored files. */
function stateFolderOf({ machine, stateFolder }: Context, storageFile: string | undefined): string {
  if (storageFile === undefined) return stateFolder;
  const path = resolve(machine.cwd, withHome(storageFile, machine.home));
  try {
    return statSync(path).isDirectory() ? path : stateFolder;
  } catch {
    return extname(path) === "" ? path : stateFolder;
  }
}

function workerAt(analysisUrl: string): Result<string> {
  const url = URL.canParse(analysisUrl) ? new URL(analysisUrl) : undefined;
  if (url !== undefined && !/(^|\.)snyk\.io$/.test(url.hostname))
    return ok(url.origin + url.pathname.replace(/\/hidden\/.*/, ""));
  return usage("--analysis-url must be the URL of a defwatch worker.", "Leave it out to analyse on this machine.");
}

function checkUsage(flags: Flags): Result<void> {
  const hasIgnores = [flags.ignoreRisks, flags.ignoreIssuesCodes, flags.ignoreFailureCodes].some(Boolean);
  if (flags.compat && hasIgnores && !flags.ci) return usage("Under --compat, an ignore list needs --ci.", "Add --ci.");
  if (flags.controlServer?.some(({ identifier }) => identifier === undefined)) {
    const next = "Give one after each --control-server.";
    return fail(failure("settings-invalid", "A control server has no --control-identifier.", next));
  }
  return ok(undefined);
}

const pushKeyOf = ({ pushKey, controlServer = [] }: Flags): string | undefined =>
  pushKey ??
  controlServer.flatMap(({ headers }) => Object.entries(headers)).find(([name]) => name.includes("x-client-id"))?.[1];

/** A push key gives the consent of an enrolment: to user and system remote servers, if the policy allows it. */
async function coveredByPushKey(context: Context, flags: Flags): Promise<Flags["preConsented"]> {
  const policy = await withWorker(context, flags, (client) => client.get("/v1/policy", Policy));
  return fleetConsent(loadSettings(context, flags), policy.ok && policy.value.contactRemoteServers);
}

export type Run<Input> = { context: Context; input: Input; isUnattended: boolean };

/** `mayPush` is false for `inspect`, which contacts no worker. */
export async function prepareRun<Input extends Flags>(
  given: Context,
  flags: Input,
  mayPush: boolean,
): Promise<Result<Run<Input>>> {
  const checked = checkUsage(flags);
  if (!checked.ok) return checked;
  const worker = flags.analysisUrl === undefined ? ok(flags.worker) : workerAt(flags.analysisUrl);
  if (!worker.ok) return worker;
  for (const name of unknownIgnores(flags)) {
    given.stderr.write(`warning: ${JSON.stringify(name)} in an ignore list is not one of Agent Scan's names.\n`);
  }

  const { env, hostname } = given.machine;
  const pushKey = mayPush ? pushKeyOf(flags) : undefined;
  const isUnattended = pushKey !== undefined;
  const token = pushKey ?? (env.DEFWATCH_TOKEN || (flags.analysisUrl === undefined ? undefined : env.SNYK_TOKEN));
  const context: Context = {
    ...given,
    machine: { ...given.machine, env: { ...env, DEFWATCH_TOKEN: token } },
    stateFolder: stateFolderOf(given, flags.storageFile),
    terminal: flags.ci || isUnattended ? undefined : given.terminal,
  };
  // Many machines may share one push key.
  const machineId = flags.machineId ?? flags.controlServer?.[0]?.identifier ?? (isUnattended ? hostname : undefined);
  const chosen = chooseWorker(context, { ...flags, worker: worker.value });
  const isTokenShared = chosen.ok && chosen.value.kind === "remote" && !chosen.value.isEnrolled;
  const isQuiet = flags.suppressMcpserverIo ?? (flags.compat && isUnattended);
  const input: Input = {
    ...flags,
    worker: worker.value,
    workerHeaders: flags.verificationH,
    // Only a shared token needs a machine id. Elsewhere an id would split one machine's history in two.
    machineId: isTokenShared ? machineId : undefined,
    all: flags.all || flags.printFullDescriptions,
    relayStderr: isQuiet === undefined ? undefined : !isQuiet,
  };
  if (isUnattended) input.preConsented = await coveredByPushKey(context, input);
  return ok({ context, input, isUnattended });
}
