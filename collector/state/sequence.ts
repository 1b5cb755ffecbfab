import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { fail, failure, ok, type Result } from "../../shared/failure.ts";
import { readCache, writePrivateFile } from "./files.ts";
import { withLock } from "./lock.ts";

/** This device's identity, and the place of its latest snapshot in its sequence. */
const Sequence = z.object({ device: z.string(), hostname: z.string(), epoch: z.string(), counter: z.int().min(0) });
export type Sequence = z.infer<typeof Sequence>;

export const sequenceFile = (stateFolder: string): string => join(stateFolder, "device.json");

const inNewEpoch = (sequence: Pick<Sequence, "device" | "hostname">): Sequence => ({
  ...sequence,
  epoch: randomUUID(),
  counter: 0,
});

export const readSequence = (stateFolder: string): Sequence | undefined =>
  readCache(sequenceFile(stateFolder), Sequence);

function updateSequence(
  stateFolder: string,
  hostname: string,
  update: (current: Sequence) => Sequence,
): Promise<Result<Sequence>> {
  const file = sequenceFile(stateFolder);
  return withLock(file, () => {
    const saved = readSequence(stateFolder);
    // A new id would make everything a baseline again, and so accept whatever has changed.
    if (saved === undefined && existsSync(file)) {
      return fail(
        failure(
          "state-damaged",
          `${file} cannot be read, so this scan cannot be compared with earlier ones.`,
          "Restore the file, or delete it to start this machine's history afresh.",
        ),
      );
    }
    const current =
      saved?.hostname === hostname ? saved : inNewEpoch({ device: saved?.device ?? randomUUID(), hostname });
    const next = update(current);
    const written = writePrivateFile(file, JSON.stringify(next));
    return written.ok ? ok(next) : written;
  });
}

/** Never gives the same place twice, even to scans that run at once. A changed hostname starts a new epoch. */
export const takeCounter = (stateFolder: string, hostname: string): Promise<Result<Sequence>> =>
  updateSequence(stateFolder, hostname, (current) => ({ ...current, counter: current.counter + 1 }));

/** Makes one if this machine has none yet. */
export async function deviceId(stateFolder: string, hostname: string): Promise<Result<string>> {
  const sequence = await updateSequence(stateFolder, hostname, (current) => current);
  return sequence.ok ? ok(sequence.value.device) : sequence;
}

/** Does nothing if another process has already left `epoch`. */
export const leaveEpoch = (stateFolder: string, hostname: string, epoch: string): Promise<Result<Sequence>> =>
  updateSequence(stateFolder, hostname, (current) => (current.epoch === epoch ? inNewEpoch(current) : current));
