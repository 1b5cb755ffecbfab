import { existsSync } from "node:fs";
import { join } from "node:path";
import { ok, type Result } from "../../../shared/failure.ts";
import type { Machine } from "../../machine/machine.ts";
import { removeAll, writePrivateFile } from "../../machine/state/files.ts";
import { inTurn, lines, runProgram, type Scheduler } from "./scheduler.ts";

const [SERVICE, TIMER] = ["defwatch-push.service", "defwatch-push.timer"];

const unitFile = ({ env, home }: Machine, unit: string): string =>
  join(env.XDG_CONFIG_HOME || join(home, ".config"), "systemd", "user", unit);

const systemctl = (machine: Machine, ...args: string[]): Result<unknown> =>
  runProgram(machine, ["systemctl", "--user", ...args]);

export const hasUserSystemd = (machine: Machine): boolean => systemctl(machine, "show-environment").ok;

/** Specifiers are expanded in every word, and variables in all but the program's path. */
const quoted = (word: string, index: number): string =>
  `"${word.replace(/["\\]/g, "\\$&").replace(index === 0 ? /%/g : /[%$]/g, "$&$&")}"`;

const twoDigits = (numbers: number[]): string => numbers.map((number) => `${number}`.padStart(2, "0")).join(",");

export const systemd: Scheduler = {
  render: ({ command, minutes, hours, jitterSeconds }, machine) => [
    {
      name: unitFile(machine, SERVICE),
      text: lines(
        "[Unit]",
        "Description=Report MCP servers and agent skills to the defwatch fleet",
        "",
        "[Service]",
        "Type=oneshot",
        `ExecStart=${command.map(quoted).join(" ")}`,
        "TimeoutStartSec=1h",
        "Nice=10",
      ),
    },
    {
      name: unitFile(machine, TIMER),
      text: lines(
        "[Unit]",
        "Description=Run defwatch push",
        "",
        "[Timer]",
        `OnCalendar=*-*-* ${hours ? twoDigits(hours) : "*"}:${twoDigits(minutes)}:00`,
        `RandomizedDelaySec=${jitterSeconds}`,
        "Persistent=true",
        "",
        "[Install]",
        "WantedBy=timers.target",
      ),
    },
  ],
  install: (files, machine) =>
    inTurn(
      ...files.map((file) => () => writePrivateFile(file.name, file.text)),
      () => systemctl(machine, "daemon-reload"),
      () => systemctl(machine, "enable", "--now", TIMER),
    ),
  remove: (machine) =>
    existsSync(unitFile(machine, TIMER))
      ? inTurn(
          () => systemctl(machine, "disable", "--now", TIMER),
          () => removeAll([unitFile(machine, SERVICE), unitFile(machine, TIMER)]),
          () => systemctl(machine, "daemon-reload"),
        )
      : ok(false),
};
