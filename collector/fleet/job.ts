// The periodic push, in terms that every scheduler shares.
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import * as z from "zod";
import { fail, failure, ok, type Result } from "../../shared/failure.ts";
import type { Environment, Machine } from "../machine/machine.ts";
import { readCache, removeAll, writePrivateFile } from "../machine/state/files.ts";
import { stateFolder as defaultStateFolder } from "../machine/state/folder.ts";
import { fleetFile } from "../settings/membership.ts";
import { INTERVALS, type Interval, SCHEDULER_NAMES, type SchedulerName } from "./intervals.ts";

export type Job = {
  command: [string, ...string[]];
  everyMinutes: number;
  /** The minutes of the hour at which it starts, and the hours of the day unless it runs in all of them. */
  minutes: number[];
  hours?: number[];
  jitterSeconds: number;
};

const LONGEST_JITTER_SECONDS = 600;

const steps = (first: number, step: number, end: number): number[] =>
  Array.from({ length: Math.ceil((end - first) / step) }, (_, index) => first + index * step);

/** Each machine gets its own offset in the interval, so that a fleet does not report all at once. */
export function planJob(
  { machine, stateFolder }: { machine: Machine; stateFolder: string },
  self: [string, ...string[]],
  { every, jitter }: { every: Interval; jitter?: number },
): Job {
  const everyMinutes = INTERVALS[every];
  const offset =
    createHash("sha256").update(`${machine.hostname}\n${machine.user}`).digest().readUInt32BE() % everyMinutes;
  // A scheduled job lacks DEFWATCH_HOME and the like, so a moved state folder is passed as a flag.
  const isUsualFolder = stateFolder === defaultStateFolder({ ...machine, env: {} });
  return {
    command: [...self, "push", "--scheduled", ...(isUsualFolder ? [] : ["--state-folder", stateFolder])],
    everyMinutes,
    minutes: steps(offset % 60, everyMinutes, 60),
    hours: everyMinutes > 60 ? steps(Math.floor(offset / 60), everyMinutes / 60, 24) : undefined,
    jitterSeconds: jitter ?? Math.min(LONGEST_JITTER_SECONDS, (everyMinutes * 60) / 3),
  };
}

/** For a scheduler that has no random delay of its own. */
export const withOwnJitter = ({ command, jitterSeconds }: Job): string[] =>
  jitterSeconds > 0 ? [...command, "--jitter", `${jitterSeconds}`] : command;

const InstalledJob = z.object({
  version: z.literal(1),
  scheduler: z.enum(SCHEDULER_NAMES),
  every: z.string(),
  env: z.record(z.string(), z.string()),
});
type InstalledJob = z.infer<typeof InstalledJob>;

const CARRIED =
  /^(PATH|(HTTPS?|ALL|NO)_PROXY|NODE_EXTRA_CA_CERTS|SSL_CERT_FILE|REQUESTS_CA_BUNDLE|DEFWATCH_(WORKER_URL|SYSTEM_ROOT))$/i;
/** Such as CODEX_HOME or XDG_CONFIG_HOME, which move an agent's files. */
const NAMES_A_PLACE = /_(HOME|CONFIG|CONFIG_DIR|CONFIG_PATH|STATE_DIR)$/;

/** What a job needs of the user's environment to find servers and reach the worker. Their credentials are not in it. */
const carried = (env: Environment): Record<string, string> =>
  Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) =>
      value && (CARRIED.test(name) || (NAMES_A_PLACE.test(name) && isAbsolute(value))) ? [[name, value]] : [],
    ),
  );

export const jobFile = (stateFolder: string): string => fleetFile(stateFolder, "schedule.json");

export const readInstalledJob = (stateFolder: string): InstalledJob | undefined =>
  readCache(jobFile(stateFolder), InstalledJob);

/** A job without its variables may not find the servers, and would report them as unread or removed. */
export function checkInstalledJob(stateFolder: string): Result<void> {
  const file = jobFile(stateFolder);
  if (!existsSync(file) || readInstalledJob(stateFolder) !== undefined) return ok(undefined);
  const message = `${file} cannot be read, so the periodic job lacks your PATH and proxy settings.`;
  return fail(failure("state-damaged", message, "Run `defwatch schedule` again."));
}

/**
 * Records the job, then has `install` put it in place, so that no job is left without its record. The variables are
 * kept in the record and not in the job, which others can read: a proxy's URL may hold a password.
 */
export function installRecorded(
  { stateFolder, machine }: { stateFolder: string; machine: Machine },
  { scheduler, every }: { scheduler: SchedulerName; every: Interval },
  install: () => Result<unknown>,
): Result<unknown> {
  const file = jobFile(stateFolder);
  const earlier = readInstalledJob(stateFolder);
  const saved = writePrivateFile(file, JSON.stringify({ version: 1, scheduler, every, env: carried(machine.env) }));
  if (!saved.ok) return saved;
  const installed = install();
  if (installed.ok) return installed;
  if (earlier) writePrivateFile(file, JSON.stringify(earlier));
  else removeAll([file]);
  return installed;
}
