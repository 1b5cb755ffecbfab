import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { type Failure, fail, failure, ok, type Result } from "../../shared/failure.ts";
import { readCache, writePrivateFile } from "../machine/state/files.ts";
import { withLock } from "../machine/state/lock.ts";
import { confirmedId, hasScanned } from "./receipts.ts";

/** This device's identity, and the place of its latest snapshot in its sequence. */
const Sequence = z.object({ device: z.string(), hostname: z.string(), epoch: z.string(), counter: z.int().min(0) });
export type Sequence = z.infer<typeof Sequence>;

/** `problem` did not stand in the way: the file was repaired, or could not be written. */
type SequencePlace = Sequence & { problem?: Failure };

const sequenceFile = (stateFolder: string): string => join(stateFolder, "device.json");

const inNewEpoch = (device: string, hostname: string): Sequence => ({
  device,
  hostname,
  epoch: randomUUID(),
  counter: 0,
});

export const readSequence = (stateFolder: string): Sequence | undefined =>
  readCache(sequenceFile(stateFolder), Sequence);

/** Undefined on a first run. A lost id is a failure: under a new one, every change would pass for a baseline. */
export function currentSequence(stateFolder: string, hostname: string): Result<SequencePlace | undefined> {
  const file = sequenceFile(stateFolder);
  const [saved, confirmed] = [readSequence(stateFolder), confirmedId(stateFolder)];
  if (saved !== undefined && saved.device === (confirmed ?? saved.device)) {
    return ok(saved.hostname === hostname ? saved : inNewEpoch(saved.device, hostname));
  }
  const fault = saved ? "another machine's" : existsSync(file) ? "damaged" : "missing";
  if (confirmed !== undefined) {
    const message = `${file} was ${fault}. This machine's id was recovered from its last report, so its history goes on.`;
    const problem = failure("state-damaged", message, "Find out what changed the file, and scan again.");
    return ok({ ...inNewEpoch(confirmed, hostname), problem });
  }
  if (fault === "missing" && !hasScanned(stateFolder)) return ok(undefined);
  const message = `${file} is ${fault}, so this scan cannot be compared with earlier ones.`;
  const next = "Restore the file, or start this machine's history afresh with `defwatch doctor --accept-loss`.";
  return fail(failure("state-damaged", message, next));
}

/** A full or read-only disk must not keep a change from the worker, so a known device goes on without saving. */
async function updateSequence(
  stateFolder: string,
  hostname: string,
  update: (current: Sequence) => Sequence,
): Promise<Result<SequencePlace>> {
  const file = sequenceFile(stateFolder);
  const saved = await withLock(file, (): Result<SequencePlace> => {
    const current = currentSequence(stateFolder, hostname);
    if (!current.ok) return current;
    const { problem, ...sequence }: SequencePlace = current.value ?? inNewEpoch(randomUUID(), hostname);
    const next = update(sequence);
    const written = writePrivateFile(file, JSON.stringify(next));
    return written.ok ? ok({ ...next, problem }) : written;
  });
  if (saved.ok) return saved;
  const current = currentSequence(stateFolder, hostname);
  return current.ok && current.value ? ok({ ...update(current.value), problem: saved.failure }) : saved;
}

const advanced = (sequence: Sequence): Sequence => ({ ...sequence, counter: sequence.counter + 1 });

/**
 * Gives each scan its own counter, even scans that run at once. A changed hostname starts a new epoch. A counter that
 * could not be saved is handed out twice; the worker refuses the second, and the courier then starts a new epoch.
 */
export const takeCounter = (stateFolder: string, hostname: string): Promise<Result<SequencePlace>> =>
  updateSequence(stateFolder, hostname, advanced);

/** As `takeCounter`, but never in `epoch`. Another process may have left it already. */
export const takeCounterAfter = (
  stateFolder: string,
  hostname: string,
  epoch: string,
): Promise<Result<SequencePlace>> =>
  updateSequence(stateFolder, hostname, (current) =>
    advanced(current.epoch === epoch ? inNewEpoch(current.device, hostname) : current),
  );

/** Makes one if this machine has none yet. */
export async function deviceId(stateFolder: string, hostname: string): Promise<Result<string>> {
  const sequence = await updateSequence(stateFolder, hostname, (current) => current);
  return sequence.ok ? ok(sequence.value.device) : sequence;
}

/** Gives the machine a new id, if its own is lost for good. */
export const replaceLostId = (stateFolder: string, hostname: string): Result<void> =>
  currentSequence(stateFolder, hostname).ok
    ? ok(undefined)
    : writePrivateFile(sequenceFile(stateFolder), JSON.stringify(inNewEpoch(randomUUID(), hostname)));
