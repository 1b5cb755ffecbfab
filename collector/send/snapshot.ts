import { randomUUID } from "node:crypto";
import { type Failure, ok, type Result } from "../../shared/failure.ts";
import { REDACTOR_VERSION } from "../../shared/redaction/version.ts";
import { VERSION } from "../../shared/version.ts";
import type { Collection, Snapshot } from "../../shared/wire/snapshot.ts";
import type { Machine } from "../machine/machine.ts";
import type { Redacted } from "../redact/collection.ts";
import type { FullSnapshot } from "./deliver.ts";
import { takeCounter } from "./sequence.ts";

export type Sender = { machine: Machine; stateFolder: string; machineId?: string };

type CollectorDescription = Pick<Snapshot, "collectorVersion" | "redactorVersion"> & {
  device: Omit<Snapshot["device"], "id">;
};

/** What a snapshot says about the machine, besides the collection and random ids. */
export const describeCollector = ({ hostname, platform }: Machine): CollectorDescription => ({
  device: { hostname, platform },
  collectorVersion: VERSION,
  redactorVersion: REDACTOR_VERSION,
});

/** Makes a collection a snapshot, by giving it the next place in this device's sequence. */
export async function makeSnapshot(
  collection: Redacted<Collection>,
  { machine, stateFolder, machineId }: Sender,
  onProblem?: (problem: Failure) => void,
): Promise<Result<FullSnapshot>> {
  const sequence = await takeCounter(stateFolder, machine.hostname);
  if (!sequence.ok) return sequence;
  if (sequence.value.problem) onProblem?.(sequence.value.problem);
  const { device, ...versions } = describeCollector(machine);
  return ok({
    wireVersion: 1,
    id: randomUUID(),
    device: { id: sequence.value.device, ...device, machineId },
    epoch: sequence.value.epoch,
    counter: sequence.value.counter,
    takenAt: new Date().toISOString(),
    ...versions,
    ...collection,
  });
}
