import { type Failure, type FailureCode, ok, type Result } from "../../shared/failure.ts";
import { RefusalReceipt, type RefusedCall } from "../../shared/refusal.ts";
import type { SnapshotResult } from "../../shared/result.ts";
import type { Reading } from "../../shared/snapshot.ts";
import type { Redacted } from "../redact/index.ts";
import { leaveEpoch, readSequence } from "../state/sequence.ts";
import type { WorkerClient } from "./client.ts";
import { deliverSnapshot, type FullSnapshot } from "./deliver.ts";
import { makeSnapshot, renumbered, type Sender } from "./snapshot.ts";
import { addItem, readItem, removeItem, type SpoolItem, setAside, spoolFolder, waitingIn } from "./spool.ts";

export type SendOptions = {
  /** Keep it in the spool until the worker has taken it. It is written first, so that a kill loses nothing either. */
  spool?: boolean;
  /** Told of what does not stop the upload: an item that was set aside, or a spool that is full. */
  onProblem?: (problem: Failure) => void;
};

/** Answers about the item itself, which sending it again would not change. */
const REJECTIONS: readonly string[] = ["invalid-request", "too-large", "not-found"] satisfies FailureCode[];

/** Whether the worker knows of snapshots in this epoch that this state folder did not make. */
function wasRestored(delivered: Result<SnapshotResult>, epoch: string, stateFolder: string): boolean {
  if (!delivered.ok) return delivered.failure.code === "epoch-conflict";
  // Read again, since a scan that ran at the same time may have taken a higher counter.
  const own = readSequence(stateFolder);
  return own?.epoch === epoch && delivered.value.latestCounter > own.counter;
}

type Courier = {
  snapshot(snapshot: FullSnapshot): Promise<Result<SnapshotResult>>;
  refusal(call: RefusedCall): Promise<Result<unknown>>;
};

/**
 * On a restored or cloned machine a snapshot is sent again in a new epoch, and so are those behind it, since the
 * worker would otherwise take them for late ones and keep its older picture of the machine.
 */
function createCourier(client: WorkerClient, sender: Sender): Courier {
  const { stateFolder, machine } = sender;
  const abandoned = new Set<string>();
  return {
    async snapshot(snapshot) {
      if (!abandoned.has(snapshot.epoch)) {
        const delivered = await deliverSnapshot(client, snapshot, stateFolder);
        if (!wasRestored(delivered, snapshot.epoch, stateFolder)) return delivered;
        const left = await leaveEpoch(stateFolder, machine.hostname, snapshot.epoch);
        if (!left.ok) return left;
        abandoned.add(snapshot.epoch);
      }
      const renewed = await renumbered(snapshot, sender);
      return renewed.ok ? deliverSnapshot(client, renewed.value, stateFolder) : renewed;
    },
    refusal: (call) => client.post("/v1/refusals", RefusalReceipt, call),
  };
}

/** Delivers `files` in order, and stops at the first that may yet be taken. Two processes may do so at once. */
async function replay(courier: Courier, files: string[], { onProblem }: SendOptions): Promise<Result<void>> {
  for (const file of files) {
    const read = readItem(file);
    if (!read.ok) onProblem?.(read.failure);
    if (!read.ok || read.value === undefined) continue;
    const item = read.value;
    const sent = await (item.kind === "snapshot" ? courier.snapshot(item.body) : courier.refusal(item.body));
    if (sent.ok) {
      removeItem(file);
      continue;
    }
    const { code } = sent.failure;
    const isRejected = REJECTIONS.includes(code);
    // An item that crashes the worker must not hold up every scan, nor may a broken worker empty the spool at once.
    if (isRejected || code === "internal-error") {
      const problem = setAside(file, `was refused by the worker (${code})`);
      onProblem?.(problem);
    }
    if (!isRejected) return sent;
  }
  return ok(undefined);
}

async function sendInTurn<T>(
  client: WorkerClient,
  item: SpoolItem,
  sender: Sender,
  options: SendOptions,
  deliver: (courier: Courier) => Promise<Result<T>>,
): Promise<Result<T>> {
  const folder = spoolFolder(sender.stateFolder, client.url);
  const orNothing = <V>(result: Result<V>): V | undefined =>
    result.ok ? result.value : void options.onProblem?.(result.failure);
  const own = options.spool ? orNothing(await addItem(folder, item)) : undefined;
  const ahead = (orNothing(waitingIn(folder)) ?? []).filter((file) => own === undefined || file < own);

  const courier = createCourier(client, sender);
  const replayed = await replay(courier, ahead, options);
  const sent = replayed.ok ? await deliver(courier) : replayed;
  // The caller hears of a rejection from the result.
  if (own !== undefined && (sent.ok || REJECTIONS.includes(sent.failure.code))) removeItem(own);
  return sent;
}

/** Delivers whatever waits in the spool. */
export async function sendSpool(
  client: WorkerClient,
  sender: Sender,
  options: SendOptions = {},
): Promise<Result<void>> {
  const waiting = waitingIn(spoolFolder(sender.stateFolder, client.url));
  return waiting.ok ? replay(createCourier(client, sender), waiting.value, options) : waiting;
}

/** Has a snapshot analysed and recorded, after whatever waits in the spool. */
export const sendSnapshot = (
  client: WorkerClient,
  body: FullSnapshot,
  sender: Sender,
  options: SendOptions = {},
): Promise<Result<SnapshotResult>> =>
  sendInTurn(client, { kind: "snapshot", body }, sender, options, (courier) => courier.snapshot(body));

export async function sendReading(
  client: WorkerClient,
  reading: Redacted<Reading>,
  sender: Sender,
  options: SendOptions = {},
): Promise<Result<SnapshotResult>> {
  const snapshot = await makeSnapshot(reading, sender);
  return snapshot.ok ? sendSnapshot(client, snapshot.value, sender, options) : snapshot;
}

/** Raises the alert for a refused call, after whatever waits in the spool. */
export const sendRefusal = (
  client: WorkerClient,
  body: RefusedCall,
  sender: Sender,
  options: SendOptions = {},
): Promise<Result<unknown>> =>
  sendInTurn(client, { kind: "refusal", body }, sender, options, (courier) => courier.refusal(body));
