import { ok } from "../../../shared/failure.ts";
import { FAMILIES, type Family, KINDS, singular } from "../../../shared/kinds.ts";
import { counted, inWords } from "../../../shared/text/words.ts";
import type { ScanInput } from "../../collect/scan-input.ts";
import { lockFolder } from "../../gate/locked.ts";
import type { Earlier } from "../../gate/pairs.ts";
import { EXIT } from "../../report/exit-code.ts";
import { formatTerminal } from "../../report/formats/text.ts";
import { LOCKFILE } from "../../report/repository-files.ts";
import { chooseWorker } from "../../settings/worker-choice.ts";
import { paragraph } from "../../terminal/layout.ts";
import { someOf } from "../../terminal/words.ts";
import type { Action } from "../command.ts";

type LockInput = Omit<ScanInput, "targets" | "format" | "failOn"> & { folder: string; allowUnread?: boolean };

function outcomeOf(locked: Earlier[] | undefined): string {
  if (locked === undefined) {
    return `${LOCKFILE} was not written, because not everything could be checked. To lock servers' launch settings only, add --no-connect. To lock whatever was read, add --allow-unread.`;
  }
  const count = (family: Family): string =>
    counted(locked.filter(({ kind }) => KINDS[kind].plural === family).length, singular(family));
  const unread = locked.filter(({ failures = [] }) => failures.length > 0).map(({ name }) => name);
  const partly = unread.length > 0 ? ` Locked only as far as they were read: ${someOf(unread, 8)}.` : "";
  return `Wrote ${LOCKFILE} with ${inWords(FAMILIES.map(count))}.${partly} Review it, then commit it.`;
}

export const lock: Action<LockInput> = async (context, given) => {
  const input: ScanInput = { ...given, targets: [given.folder], format: "text", failOn: "high" };
  const chosen = chooseWorker(context, input);
  if (!chosen.ok) return chosen;
  const locking = await lockFolder(context, input, given.allowUnread === true);
  if (!locking.ok) return locking;
  const { report, collection, locked, unusable } = locking.value;
  context.print({ ...report, lockfile: locked ? LOCKFILE : null }, (style) => [
    [formatTerminal(report, { collection, style, all: false }).trimEnd()],
    unusable ? paragraph(`${unusable.message} It was replaced, and nothing in it was kept.`, style.width) : [],
    paragraph(outcomeOf(locked), style.width),
  ]);
  return ok(EXIT[report.status]);
};
