import { ok, type Result } from "../../../shared/failure.ts";
import type { Machine } from "../../machine/machine.ts";
import { withOwnJitter } from "../job.ts";
import { lines, runProgram, type Scheduler } from "./scheduler.ts";

const MARK = " # defwatch schedule";

/** Cron ends a command at a bare %. Outside the quotes, `\%` also suits a cron that leaves the backslash to the shell. */
const quoted = (word: string): string =>
  /^[\w./:@+-]+$/.test(word) ? word : `'${word.replace(/['%]/g, (special) => `'\\${special}'`)}'`;

/** Gives whether a job was there. The user's other lines are kept byte for byte, whatever their encoding. */
function replaceJob(machine: Machine, job: string): Result<boolean> {
  const listed = runProgram(machine, ["crontab", "-l"]);
  // After any other failure, writing would wipe a crontab that could not be read.
  if (!listed.ok && !/no crontab for|can't open .*No such file/i.test(listed.failure.message)) return listed;
  const all = (listed.ok ? listed.value.toString("latin1") : "").match(/[^\n]*\n|[^\n]+/g) ?? [];
  const others = all.filter((line) => !line.trimEnd().endsWith(MARK));
  const hadJob = others.length < all.length;
  if (!hadJob && job === "") return ok(false);
  const kept = others.map((line) => (line.endsWith("\n") ? line : `${line}\n`)).join("");
  const written = runProgram(machine, ["crontab", "-"], Buffer.concat([Buffer.from(kept, "latin1"), Buffer.from(job)]));
  return written.ok ? ok(hadJob) : written;
}

export const cron: Scheduler = {
  objection: (word) => (word.includes("\\") ? "crons differ on what a backslash means" : undefined),
  render: (job) => [
    {
      name: "crontab",
      text: lines(`${job.minutes} ${job.hours ?? "*"} * * * ${withOwnJitter(job).map(quoted).join(" ")}${MARK}`),
    },
  ],
  install: (files, machine) => replaceJob(machine, files.map(({ text }) => text).join("")),
  remove: (machine) => replaceJob(machine, ""),
};
