import { spawnSync } from "node:child_process";
import { fail, failure, ok, type Result } from "../../../shared/failure.ts";
import type { Machine } from "../../machine/machine.ts";
import type { Job } from "../job.ts";

/** One file of a job. `name` is where it goes, or what it is called. */
type JobFile = { name: string; text: string };

export type Scheduler = {
  /** Why this word cannot be written in a job, if so. */
  objection?(word: string): string | undefined;
  render(job: Job, machine: Machine): JobFile[];
  /** Replaces an earlier job. */
  install(files: JobFile[], machine: Machine): Result<unknown>;
  /** Gives whether there was one. */
  remove(machine: Machine): Result<boolean>;
};

const PATIENCE_MS = 60_000;

/** Runs one of the scheduler's own programs, in a locale whose messages can be recognised. */
export function runProgram(
  { env }: Machine,
  [program, ...args]: [string, ...string[]],
  input?: Buffer,
): Result<Buffer> {
  const ran = spawnSync(program, args, {
    env: { ...env, LC_ALL: "C" },
    input,
    timeout: PATIENCE_MS,
    windowsHide: true,
  });
  if (ran.status === 0) return ok(ran.stdout);
  const why = ran.error?.message ?? (ran.stderr.toString().trim() || `exit code ${ran.status}`);
  const next = "Choose another with --scheduler, or install by hand what `defwatch schedule --print` shows.";
  return fail(failure("scheduler-failed", `\`${[program, ...args].join(" ")}\` failed: ${why}`, next));
}

/** Takes the steps in turn, up to the first that fails. */
export function inTurn(...steps: (() => Result<unknown>)[]): Result<true> {
  for (const step of steps) {
    const result = step();
    if (!result.ok) return result;
  }
  return ok(true);
}

export const xmlText = (text: string): string =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

export const lines = (...parts: string[]): string => `${parts.join("\n")}\n`;
