import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ok } from "../../../shared/failure.ts";
import { counted } from "../../../shared/text/words.ts";
import type { Context } from "../../context.ts";
import { checkInstalledJob, readInstalledJob } from "../../fleet/job.ts";
import { fleetWorker } from "../../fleet/join.ts";
import {
  afterDelivery,
  afterFailure,
  heldBack,
  isWorthTelling,
  readLastPush,
  saveLastPush,
} from "../../fleet/pacing.ts";
import { type Pushed, pushOnce } from "../../fleet/push.ts";
import { whileLocked } from "../../machine/state/lock.ts";
import { redactText } from "../../redact/index.ts";
import { EXIT } from "../../report/exit-code.ts";
import { drawError } from "../../report/failures.ts";
import { spoolFolder, waitingIn } from "../../send/spool.ts";
import type { WorkerFlags } from "../../settings/flags.ts";
import { fleetFile } from "../../settings/membership.ts";
import { loadSettings, orNothing } from "../../settings/settings.ts";
import { page } from "../../terminal/layout.ts";
import type { Action, Outcome } from "../command.ts";

type Input = WorkerFlags & {
  scheduled?: boolean;
  jitter?: number;
  stateFolder?: string;
  serverTimeout?: number;
  verbose?: boolean;
  json?: boolean;
};

/** Nobody is asked, and the folder that it was started in makes no difference. */
function unattended(context: Context, input: Input): Context {
  const { machine, stderr } = context;
  const stateFolder = resolve(machine.cwd, input.stateFolder ?? context.stateFolder);
  const env = { ...machine.env, ...(input.scheduled && readInstalledJob(stateFolder)?.env) };
  return {
    ...context,
    stateFolder,
    machine: { ...machine, env, systemRoot: env.DEFWATCH_SYSTEM_ROOT ?? "", cwd: machine.home },
    stderr: { ...stderr, isTerminal: false },
    terminal: undefined,
  };
}

function report(context: Context, input: Input, worker: string, pushed: Pushed, isTold: boolean): Outcome {
  const { collection, stopped, problems } = pushed;
  const failures = [...problems, ...(stopped ? [stopped] : [])].map((problem) => ({
    ...problem,
    message: redactText(problem.message, context.machine),
  }));
  const seen = collection?.observations ?? [];
  const unread = seen.flatMap(({ kind, name, status, failures: [reason] }) =>
    status === "inspected" ? [] : [{ kind, name, code: reason?.code }],
  );
  const spooled = orNothing(waitingIn(spoolFolder(context.stateFolder, worker)))?.length ?? 0;
  const status = stopped === undefined ? "delivered" : collection && spooled > 0 ? "spooled" : "failed";
  const read = seen.length - unread.length;
  if (input.json) context.print({ schemaVersion: 1, status, worker, read, unread, spooled, failures }, () => []);
  if (input.verbose) context.stderr.write(`Push ${status}: ${read} read in full, ${unread.length} not.\n`);
  if (isTold) {
    const waiting = spooled > 0 ? [`Kept for a later push: ${counted(spooled, "item")}.`] : [];
    context.stderr.write(page([...failures.map((problem) => drawError(problem, context.stderr.style)), waiting]));
  }
  return ok(failures.length === 0 ? EXIT.clean : stopped?.code === "usage" ? EXIT.usage : EXIT.incomplete);
}

async function pushInTurn(context: Context, input: Input): Promise<Outcome> {
  const settings = loadSettings(context, input);
  const chosen = fleetWorker(settings);
  const worker = orNothing(chosen) ?? "";
  const isScheduled = input.scheduled === true;
  let last = readLastPush(context.stateFolder, worker);
  let askedMs = 0;
  const onRetryAfter = (milliseconds: number): void => {
    askedMs = milliseconds;
  };
  const held = heldBack(last, isScheduled, Date.now());
  const pushed: Pushed = chosen.ok
    ? await pushOnce(context, settings, { ...input, worker, onRetryAfter }, held)
    : { stopped: chosen.failure, problems: [] };

  const job = isScheduled ? checkInstalledJob(context.stateFolder) : ok(undefined);
  if (!job.ok) pushed.problems.push(job.failure);

  const { stopped, problems } = pushed;
  const now = Date.now();
  if (stopped === undefined) last = afterDelivery(last, now);
  else if (held === undefined) last = afterFailure(last, stopped, askedMs, now);
  const all = [...problems, ...(stopped ? [stopped] : [])];
  const isTold = isScheduled ? isWorthTelling(last, all, now) : all.length > 0;
  saveLastPush(context.stateFolder, isScheduled && isTold ? { ...last, toldAt: now } : last);
  return report(context, input, worker, pushed, isTold);
}

/** Findings and unread servers are the fleet's business: they are in the upload, and never in the exit code. */
export const push: Action<Input> = async (given, input) => {
  await sleep(Math.random() * (input.jitter ?? 0) * 1_000);
  const context = unattended(given, input);
  const outcome = await whileLocked(fleetFile(context.stateFolder, "run"), () => pushInTurn(context, input));
  // The lock only spares work, so a disk that cannot hold it must not keep a change from the worker.
  if (outcome?.ok === false && outcome.failure.code === "state-unwritable") return pushInTurn(context, input);
  if (outcome !== undefined) return outcome;
  if (input.json) context.print({ schemaVersion: 1, status: "already-running" }, () => []);
  if (input.verbose) context.stderr.write("Another push is running, so this one did nothing.\n");
  return ok(EXIT.clean);
};
