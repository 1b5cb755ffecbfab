import { randomUUID } from "node:crypto";
import { rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fail, ok } from "../../../shared/failure.ts";
import type { Machine } from "../../machine/machine.ts";
import { stateUnwritable } from "../../machine/state/files.ts";
import type { Job } from "../job.ts";
import { inTurn, lines, runProgram, type Scheduler, xmlText } from "./scheduler.ts";

/** All users of a machine share one list of tasks. */
const taskName = ({ user }: Machine): string => `defwatch push (${user.replace(/[\\/:*?"<>|]/g, "_")})`;

/** As the C runtime splits a command line: backslashes are special only before a quote. */
const quoted = (word: string): string =>
  /^[^\s"]+$/.test(word) ? word : `"${word.replace(/(\\*)("|$)/g, (_, run, end) => run + run + (end && '\\"'))}"`;

const startOf = ({ hours = [], minutes }: Job): string =>
  new Date(Date.UTC(2020, 0, 1, hours[0] ?? 0, minutes[0])).toISOString().slice(0, 19);

export const schtasks: Scheduler = {
  objection: (word) => (/%.*%/.test(word) ? "Task Scheduler takes text between two % for a variable" : undefined),
  render: (job, machine) => [
    {
      name: taskName(machine),
      // The XML names no encoding, so it is valid both as printed and in the UTF-16 that schtasks needs.
      text: lines(
        '<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">',
        "  <Triggers>",
        "    <TimeTrigger>",
        `      <StartBoundary>${startOf(job)}</StartBoundary>`,
        `      <Repetition><Interval>PT${job.everyMinutes}M</Interval></Repetition>`,
        `      <RandomDelay>PT${job.jitterSeconds}S</RandomDelay>`,
        "    </TimeTrigger>",
        "  </Triggers>",
        "  <Principals>",
        '    <Principal id="Author"><LogonType>InteractiveToken</LogonType></Principal>',
        "  </Principals>",
        "  <Settings>",
        "    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>",
        "    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>",
        "    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>",
        "    <StartWhenAvailable>true</StartWhenAvailable>",
        "    <ExecutionTimeLimit>PT1H</ExecutionTimeLimit>",
        "  </Settings>",
        '  <Actions Context="Author">',
        "    <Exec>",
        `      <Command>${xmlText(quoted(job.command[0]))}</Command>`,
        `      <Arguments>${xmlText(job.command.slice(1).map(quoted).join(" "))}</Arguments>`,
        "    </Exec>",
        "  </Actions>",
        "</Task>",
      ),
    },
  ],
  install(files, machine) {
    const file = join(tmpdir(), `defwatch-task-${randomUUID()}.xml`);
    try {
      writeFileSync(file, `\uFEFF${files.map(({ text }) => text).join("")}`, { encoding: "utf16le", flag: "wx" });
      return runProgram(machine, ["schtasks", "/Create", "/TN", taskName(machine), "/XML", file, "/F"]);
    } catch (error) {
      return fail({ ...stateUnwritable(file, error), next: "Set TEMP to a writable folder." });
    } finally {
      rmSync(file, { force: true });
    }
  },
  remove: (machine) =>
    runProgram(machine, ["schtasks", "/Query", "/TN", taskName(machine)]).ok
      ? inTurn(() => runProgram(machine, ["schtasks", "/Delete", "/TN", taskName(machine), "/F"]))
      : ok(false),
};
