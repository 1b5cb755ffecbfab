import { ok } from "../../../shared/failure.ts";
import { lockFolder } from "../../gate/locked.ts";
import { LOCKFILE } from "../../gate/names.ts";
import type { Earlier } from "../../gate/pairs.ts";
import { EXIT } from "../../report/exit-code.ts";
import { paragraph } from "../../report/layout.ts";
import { formatTerminal } from "../../report/terminal.ts";
import { counted, someOf } from "../../report/words.ts";
import type { Action } from "../command.ts";
import { chooseWorker } from "../worker.ts";
import type { ScanInput } from "./scan.ts";

type LockInput = Omit<ScanInput, "targets" | "format" | "failOn"> & { folder: string; allowUnread?: boolean };

function outcomeOf(locked: Earlier[] | undefined): string {
  if (locked === undefined) {
    return `${LOCKFILE} was not written, because not everything could be checked. To lock servers' launch settings only, add --no-connect. To lock whatever was read, add --allow-unread.`;
  }
  const count = (kind: string): string => counted(locked.filter((entry) => entry.kind === kind).length, kind);
  const unread = locked.filter(({ failures = [] }) => failures.length > 0).map(({ name }) => name);
  const partly = unread.length > 0 ? ` Locked only as far as they were read: ${someOf(unread, 8)}.` : "";
  return `Wrote ${LOCKFILE} with ${count("server")} and ${count("skill")}.${partly} Review it, then commit it.`;
}

export const lock: Action<LockInput> = async (context, given) => {
  const input: ScanInput = { ...given, targets: [given.folder], format: "text", failOn: "high" };
  const chosen = chooseWorker(context, input);
  if (!chosen.ok) return chosen;
  const locking = await lockFolder(context, input, given.allowUnread === true);
  if (!locking.ok) return locking;
  const { report, reading, locked, unusable } = locking.value;
  context.print({ ...report, lockfile: locked ? LOCKFILE : null }, (style) => [
    [formatTerminal(report, { reading, style, all: false }).trimEnd()],
    unusable ? paragraph(`${unusable.message} It was replaced, and nothing in it was kept.`, style.width) : [],
    paragraph(outcomeOf(locked), style.width),
  ]);
  return ok(EXIT[report.status]);
};
