import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import type { Failure } from "../../shared/failure.ts";
import { REDACTOR_VERSION } from "../../shared/redaction/version.ts";
import { readCache, writePrivateFile } from "../machine/state/files.ts";

/** `hasUntold` is set until someone has been shown what to rotate. */
const Upgrade = z.object({ redactor: z.int(), hasUntold: z.boolean() });

const fileIn = (stateFolder: string): string => join(stateFolder, "upgrade.json");

/** If it cannot be written, the next command does the same work again. */
export const noteUpgrade = (stateFolder: string, hasUntold: boolean): void =>
  void writePrivateFile(fileIn(stateFolder), JSON.stringify({ redactor: REDACTOR_VERSION, hasUntold }));

export const hasUntoldSecrets = (stateFolder: string): boolean =>
  readCache(fileIn(stateFolder), Upgrade)?.hasUntold === true;

/** Runs a command on a state folder that holds nothing from an older redactor. It never makes the folder. */
export async function withUpgradedState<T>(
  stateFolder: string,
  onProblem: (problem: Failure) => void,
  command: () => Promise<T>,
): Promise<T> {
  if (!existsSync(stateFolder)) {
    const outcome = await command();
    if (existsSync(stateFolder)) noteUpgrade(stateFolder, false);
    return outcome;
  }
  if ((readCache(fileIn(stateFolder), Upgrade)?.redactor ?? 0) < REDACTOR_VERSION) {
    const [problem] = await (await import("./state-folder.ts")).redactStateFolder(stateFolder);
    if (problem) onProblem({ ...problem, message: `The state folder may still hold secrets. ${problem.message}` });
    else noteUpgrade(stateFolder, true);
  }
  return command();
}
