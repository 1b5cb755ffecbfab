import { existsSync } from "node:fs";
import { join } from "node:path";
import { ok } from "../../../shared/failure.ts";
import type { Machine } from "../../machine/machine.ts";
import { removeAll, writePrivateFile } from "../../machine/state/files.ts";
import { type Job, withOwnJitter } from "../job.ts";
import { inTurn, lines, runProgram, type Scheduler, xmlText } from "./scheduler.ts";

const LABEL = "defwatch.push";

const plistFile = ({ home }: Machine): string => join(home, "Library", "LaunchAgents", `${LABEL}.plist`);
const domain = (): string => `gui/${process.getuid?.()}`;

/** launchctl fails if the job is not loaded, which is the state that we want anyway. */
const unload = (machine: Machine): void => void runProgram(machine, ["launchctl", "bootout", `${domain()}/${LABEL}`]);

const integer = (key: string, value?: number): string =>
  value === undefined ? "" : `<key>${key}</key><integer>${value}</integer>`;

/** Unlike StartInterval, a calendar time that passes during sleep is made up for on waking. */
const calendar = ({ hours, minutes }: Job): string[] =>
  (hours ?? [undefined]).flatMap((hour) =>
    minutes.map((minute) => `    <dict>${integer("Hour", hour)}${integer("Minute", minute)}</dict>`),
  );

export const launchd: Scheduler = {
  render: (job, machine) => [
    {
      name: plistFile(machine),
      text: lines(
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">',
        '<plist version="1.0">',
        "<dict>",
        `  <key>Label</key><string>${LABEL}</string>`,
        "  <key>ProgramArguments</key>",
        "  <array>",
        ...withOwnJitter(job).map((word) => `    <string>${xmlText(word)}</string>`),
        "  </array>",
        "  <key>StartCalendarInterval</key>",
        "  <array>",
        ...calendar(job),
        "  </array>",
        `  ${integer("Nice", 10)}`,
        "</dict>",
        "</plist>",
      ),
    },
  ],
  install(files, machine) {
    unload(machine);
    return inTurn(...files.map((file) => () => writePrivateFile(file.name, file.text)), () =>
      runProgram(machine, ["launchctl", "bootstrap", domain(), plistFile(machine)]),
    );
  },
  remove(machine) {
    if (!existsSync(plistFile(machine))) return ok(false);
    unload(machine);
    return inTurn(() => removeAll([plistFile(machine)]));
  },
};
