// Notices a worker that has lost what this machine sent it, which would otherwise pass for a first run.
import { type Failure, failure, type Result } from "../../shared/failure.ts";
import type { SnapshotResult } from "../../shared/wire/result.ts";
import { EMBEDDED_URL, type WorkerClient } from "./client.ts";
import { deliverSnapshot, type FullSnapshot } from "./deliver.ts";
import { readReceipt, receiptFile, saveReceipt } from "./receipts.ts";
import { readSequence } from "./sequence.ts";

export function historyLost(worker: string): Failure {
  const [where, backup] =
    worker === EMBEDDED_URL
      ? ["history.db in the state folder", "Restore history.db from a backup"]
      : [`The worker at ${worker}`, "Have the worker's database restored from a backup"];
  return failure(
    "state-damaged",
    `${where} has lost scans of this machine: the database was deleted, emptied or replaced. Open changes and decisions may be missing, and what changed since may pass for a baseline.`,
    `${backup}. Or review what is installed (\`defwatch inspect\`), and go on with \`defwatch doctor --accept-loss\`.`,
  );
}

/** The loss that the worker's last answer showed, if any. The worker is not asked again. */
export const lostHistory = (stateFolder: string, worker: string, machineId?: string): Failure[] =>
  readReceipt(receiptFile(stateFolder, worker, machineId))?.isLost ? [historyLost(worker)] : [];

/**
 * Delivers a snapshot, naming the last one that the worker confirmed. While the worker lacks that one, its receipt is
 * not replaced. So the loss shows on every scan, and ends by itself once the database is restored.
 */
export async function deliverInSequence(
  client: WorkerClient,
  snapshot: FullSnapshot,
  stateFolder: string,
): Promise<Result<SnapshotResult>> {
  const { id, epoch, counter, device: own } = snapshot;
  const file = receiptFile(stateFolder, client.url, own.machineId);
  const receipt = readReceipt(file);
  const isCurrentEpoch = readSequence(stateFolder)?.epoch === epoch;
  const result = await deliverSnapshot(
    client,
    { ...snapshot, follows: receipt?.snapshot, isCurrentEpoch },
    stateFolder,
  );
  if (!result.ok) return result;

  const { device, isNewDevice, lacksEarlier } = result.value;
  // A new token can mean a new device, whose empty history is no loss.
  const isLost = receipt?.snapshot
    ? receipt.device === device && lacksEarlier === true
    : receipt !== undefined && isNewDevice === true;
  const lost = receipt?.snapshot ? receipt : { device, snapshot: { epoch, counter: Math.max(counter - 1, 0) } };
  saveReceipt(file, isLost ? { ...lost, isLost } : { device, ownId: own.id, snapshot: { id, epoch, counter } });
  return { ...result, value: { ...result.value, lacksEarlier: isLost } };
}
