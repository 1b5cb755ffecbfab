// The last snapshot that each worker confirmed. A worker that no longer holds it has lost history.
import { hash } from "node:crypto";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import type { Result } from "../../shared/failure.ts";
import { EarlierSnapshot } from "../../shared/snapshot.ts";
import { readCache, removeAll, writeIfChanged } from "./files.ts";

const Receipt = z.object({
  /** The device that the worker recorded it under, which a token can decide. */
  device: z.string(),
  /** The id that `device.json` held. */
  ownId: z.string().optional(),
  snapshot: EarlierSnapshot,
  /** The worker lacked the snapshot when it was last asked. */
  isLost: z.boolean().optional(),
});
export type Receipt = z.infer<typeof Receipt>;

const folderIn = (stateFolder: string): string => join(stateFolder, "receipts");

/** Each machine id has a history of its own. */
export const receiptFile = (stateFolder: string, worker: string, machineId = ""): string =>
  join(folderIn(stateFolder), `${hash("sha256", `${worker} ${machineId}`).slice(0, 16)}.json`);

export const readReceipt = (file: string): Receipt | undefined => readCache(file, Receipt);

/** If it cannot be written, the receipt before it still holds. */
export const saveReceipt = (file: string, receipt: Receipt): void => void writeIfChanged(file, JSON.stringify(receipt));

function allReceipts(stateFolder: string): (Receipt & { file: string })[] {
  try {
    return readdirSync(folderIn(stateFolder)).flatMap((name) => {
      const file = join(folderIn(stateFolder), name);
      const receipt = name.endsWith(".json") ? readReceipt(file) : undefined;
      return receipt ? [{ ...receipt, file }] : [];
    });
  } catch {
    return [];
  }
}

/** The id under which this machine has reported. */
export const confirmedId = (stateFolder: string): string | undefined =>
  allReceipts(stateFolder).find(({ ownId }) => ownId !== undefined)?.ownId;

export const forgetLostReceipts = (stateFolder: string): Result<void> =>
  removeAll(allReceipts(stateFolder).flatMap(({ file, isLost }) => (isLost ? [file] : [])));
