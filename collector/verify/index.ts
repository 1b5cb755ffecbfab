// The two things that can be verified, a worker's history and an archive, and what each is held against.
import { inBatches } from "../../shared/data/collections.ts";
import { fail, ok, type Result } from "../../shared/failure.ts";
import { readCheckpoint } from "../../shared/log/checkpoint.ts";
import { timeOf } from "../../shared/text/words.ts";
import { Acceptance, AMENDMENTS_A_REQUEST, type LogStatus } from "../../shared/wire/log.ts";
import { readArchive } from "../archive/file.ts";
import { pagesOf } from "../archive/transfer.ts";
import type { WorkerClient } from "../send/client.ts";
import { allMemories, witness } from "../send/witness.ts";
import { type Checked, HistoryCheck, type Trust } from "./check.ts";

/** What the user named. A `key` takes the place of every other. */
export type Given = { key?: string; earlier: Trust["earlier"] };

export async function verifyArchive(file: string, stateFolder: string, given: Given): Promise<Result<Checked>> {
  const check = new HistoryCheck();
  const read = await readArchive(file, async (part) => ok(await check.take(part)));
  if (!read.ok) return read;
  const known = allMemories(stateFolder).flatMap(({ checkpoint: note, key, at }) => {
    const checkpoint = readCheckpoint(note);
    const source = `that this machine saw on ${timeOf(at)}`;
    return checkpoint && checkpoint.origin === check.origin ? [{ checkpoint, key, source, mayBeLater: true }] : [];
  });
  const keys = given.key === undefined ? known.map(({ key }) => key) : [given.key];
  return ok(await check.finish({ keys, earlier: [...given.earlier, ...known] }));
}

const OTHER_KEY = {
  message: "Nothing that was sealed has been altered, but the worker now has another key, and has stopped sealing.",
  next: 'Set DEFWATCH_LOG_KEY to the key that it had. Or set it to a new one, and have that logged: defwatch verify --accept "REASON"',
};

/** A worker that does not seal has had its key changed, or the head of its log edited. */
function withStoppedWorker(checked: Checked, { key, isSealing }: LogStatus): Checked {
  if (isSealing || key === undefined || (checked.key !== undefined && checked.status === "altered")) return checked;
  if (checked.key !== undefined && checked.key !== key) return { ...checked, status: "unproven", unproven: OTHER_KEY };
  if (checked.status === "altered") return checked;
  const message = checked.checkpoint ? "Its head was edited, so the worker has stopped sealing." : "It is gone.";
  const alterations = [{ kind: "signature" as const, record: "the log", message }];
  return { ...checked, status: "altered", unproven: undefined, alterations };
}

/** `memory` is the file in which this machine remembers the worker's checkpoint. */
export async function verifyWorker(client: WorkerClient, memory: string, given: Given): Promise<Result<Checked>> {
  const witnessed = await witness(client, memory);
  if (!witnessed.ok) return witnessed;
  const { status, before, contradiction } = witnessed.value;
  const check = new HistoryCheck();
  for await (const page of pagesOf(client, "/v1/log/records")) {
    if (!page.ok) return fail(page.failure);
    await check.take(page.value);
  }
  const keys = given.key === undefined ? [status.key ?? [], before?.key ?? []].flat() : [given.key];
  // The records are held against the checkpoint that was witnessed, and that one against the last.
  const seen = readCheckpoint((contradiction ? before : status)?.checkpoint ?? "");
  const source = `that this machine saw on ${timeOf((contradiction ? before : status)?.at ?? "")}`;
  const earlier = seen ? [...given.earlier, { checkpoint: seen, source }] : given.earlier;
  return ok(withStoppedWorker(await check.finish({ keys, earlier }), status));
}

/** Has the log take the history as `checked` found it. */
export async function acceptAsChecked(client: WorkerClient, checked: Checked, reason: string): Promise<Result<void>> {
  let startAgain = checked.alterations.some(({ kind }) => kind === "log-damaged");
  const parts = inBatches(checked.amendments, () => 1, AMENDMENTS_A_REQUEST);
  for (const amendments of parts.length > 0 ? parts : [[]]) {
    const accepted = await client.post("/v1/log/accept", Acceptance, { reason, amendments, startAgain });
    if (!accepted.ok) return accepted;
    startAgain = false;
  }
  return ok(undefined);
}
