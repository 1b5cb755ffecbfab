import { existsSync } from "node:fs";
import type { ScanInput } from "../collect/scan-input.ts";
import type { Context } from "../context.ts";
import { makePrivateFolder } from "../machine/state/files.ts";
import { stateFolder } from "../machine/state/folder.ts";
import { historyFile, type WorkerChoice } from "../settings/worker-choice.ts";

/** A check of files must work in a job or a container, where the home folder is absent, read-only or someone else's. */
export function keepsHistory(context: Context, input: ScanInput, worker: WorkerChoice): boolean {
  if (input.history === false || input.base !== undefined || input.locked) return false;
  const { machine } = context;
  const isPlaceNamed =
    worker.kind === "remote" || Boolean(machine.env.DEFWATCH_HOME) || context.stateFolder !== stateFolder(machine);
  if (isPlaceNamed || input.connect || input.targets.length === 0) return true;
  if (!["", "0", "false"].includes(machine.env.CI ?? "")) return false;
  return existsSync(historyFile(context)) || makePrivateFolder(context.stateFolder).ok;
}
