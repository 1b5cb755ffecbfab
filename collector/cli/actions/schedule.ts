import { fail, failure, ok, type Result } from "../../../shared/failure.ts";
import { visible } from "../../../shared/text/visible.ts";
import type { Context } from "../../context.ts";
import type { Interval, SchedulerName } from "../../fleet/intervals.ts";
import { installRecorded, type Job, jobFile, planJob, readInstalledJob } from "../../fleet/job.ts";
import { fleetWorker, selfEnrolmentKey } from "../../fleet/join.ts";
import { cron } from "../../fleet/schedulers/cron.ts";
import { launchd } from "../../fleet/schedulers/launchd.ts";
import { inTurn, type Scheduler } from "../../fleet/schedulers/scheduler.ts";
import { schtasks } from "../../fleet/schedulers/schtasks.ts";
import { hasUserSystemd, systemd } from "../../fleet/schedulers/systemd.ts";
import type { Machine } from "../../machine/machine.ts";
import { isTransient, selfCommand } from "../../machine/self.ts";
import { removeAll } from "../../machine/state/files.ts";
import { EXIT } from "../../report/exit-code.ts";
import { loadSettings, orNothing } from "../../settings/settings.ts";
import type { Action, Outcome } from "../command.ts";

type Input = { every: Interval; jitter?: number; scheduler?: SchedulerName; print?: boolean; remove?: boolean };

const SCHEDULERS: Record<SchedulerName, Scheduler> = { cron, systemd, launchd, schtasks };

const TRANSIENT = failure(
  "usage",
  "This defwatch runs from a package runner's cache, which may be gone when the job starts.",
  "Install it with `npm install --global`, or use the single-file collector, and schedule that.",
);

function usualScheduler(machine: Machine): SchedulerName {
  if (machine.platform === "linux") return hasUserSystemd(machine) ? "systemd" : "cron";
  return machine.platform === "darwin" ? "launchd" : "schtasks";
}

function checkWords({ command }: Job, { objection }: Scheduler): Result<void> {
  for (const word of command) {
    const why = /\p{Cc}/u.test(word) ? "it holds a control character" : objection?.(word);
    if (why) return fail(failure("usage", `${word} cannot be written in a job: ${why}.`, "Move it to a plainer path."));
  }
  return ok(undefined);
}

/** A job has no DEFWATCH_TOKEN, so it needs an enrolment or the means to make one. */
function checkCanPush(context: Context): Result<unknown> {
  const settings = loadSettings(context);
  const worker = fleetWorker(settings);
  if (!worker.ok || orNothing(settings.membership)?.worker === worker.value) return worker;
  return selfEnrolmentKey(context.stateFolder, settings, worker.value);
}

function remove(context: Context, name: SchedulerName, earlier: SchedulerName | undefined): Outcome {
  const removed = SCHEDULERS[name].remove(context.machine);
  if (!removed.ok) return removed;
  const forgotten = removeAll(earlier === undefined || name === earlier ? [jobFile(context.stateFolder)] : []);
  if (!forgotten.ok) return forgotten;
  context.print({ schemaVersion: 1, status: removed.value ? "removed" : "absent", scheduler: name }, () => [
    [removed.value ? `Removed the ${name} job.` : `There is no ${name} job to remove.`],
  ]);
  return ok(EXIT.clean);
}

export const schedule: Action<Input> = async (context, input) => {
  const { machine, stateFolder } = context;
  const earlier = readInstalledJob(stateFolder)?.scheduler;
  const name = input.scheduler ?? earlier ?? usualScheduler(machine);
  if (input.remove) return remove(context, name, earlier);

  const scheduler = SCHEDULERS[name];
  const job = planJob(context, selfCommand(), input);
  const usable = isTransient() ? fail(TRANSIENT) : checkWords(job, scheduler);
  if (!usable.ok) return usable;
  const files = scheduler.render(job, machine);
  const described = { schemaVersion: 1, scheduler: name, every: input.every, command: job.command, files };
  if (input.print) {
    context.print({ ...described, status: "printed" }, () =>
      files.map((file) => [...(files.length > 1 ? [`# ${visible(file.name)}`] : []), file.text.trimEnd()]),
    );
    return ok(EXIT.clean);
  }

  const installed = inTurn(
    () => checkCanPush(context),
    () => installRecorded(context, { scheduler: name, every: input.every }, () => scheduler.install(files, machine)),
    () => (earlier === undefined || earlier === name ? ok(false) : SCHEDULERS[earlier].remove(machine)),
  );
  if (!installed.ok) return installed;
  context.print({ ...described, status: "installed" }, () => [
    [
      `Installed a ${name} job that pushes every ${input.every}, with up to ${job.jitterSeconds}s of jitter.`,
      "It keeps this shell's PATH and proxy settings. Run this again if they change, or if defwatch or its runtime moves.",
      "To remove it: defwatch schedule --remove",
    ],
  ]);
  return ok(EXIT.clean);
};
