import { type Failure, fail, failure, ok, type Result } from "../../shared/failure.ts";
import { InstallationPage } from "../../shared/wire/installation.ts";
import type { Collection } from "../../shared/wire/snapshot.ts";
import type { Context } from "../context.ts";
import type { Redacted } from "../redact/collection.ts";
import type { WorkerClient } from "../send/client.ts";
import { sendSpool } from "../send/send.ts";
import { makeSnapshot } from "../send/snapshot.ts";
import { addItem, spoolFolder, waitingIn } from "../send/spool.ts";
import { orNothing } from "../settings/settings.ts";
import { readLocalHistory } from "./local-history.ts";

export type Uploaded = { versions: number; truncated: boolean };

const TOO_LATE = failure(
  "usage",
  "This device has already reported, and its past would be recorded as new changes, so none of it was uploaded.",
  "The local history is still here: defwatch history --worker local",
);

/** Replays the local history as ordinary snapshots. They are spooled first, since the upload cannot be begun again. */
export async function uploadHistory(context: Context, client: WorkerClient): Promise<Result<Uploaded>> {
  const spool = spoolFolder(context.stateFolder, client.url);
  const reported = await client.get("/v1/installations", InstallationPage, { limit: 1 });
  if (!reported.ok) return reported;
  if (reported.value.installations.length > 0 || orNothing(waitingIn(spool))?.length) return fail(TOO_LATE);
  const history = await readLocalHistory(context);
  if (!history.ok) return history;

  const { scans, ...uploaded } = history.value;
  const problems: Failure[] = [];
  const flush = (): Promise<Result<void>> =>
    sendSpool(client, context, { onProblem: (each) => void problems.push(each) });
  for (const { takenAt, collection } of scans) {
    // The store holds only redacted content, so the cast is safe.
    const snapshot = await makeSnapshot(collection as Redacted<Collection>, context);
    if (!snapshot.ok) return snapshot;
    const item = { kind: "snapshot", body: { ...snapshot.value, takenAt } } as const;
    let kept = await addItem(spool, item);
    if (!kept.ok && kept.failure.code === "limit-exceeded" && (await flush()).ok) kept = await addItem(spool, item);
    if (!kept.ok) return kept;
  }
  const sent = await flush();
  const next = "The rest of the local history waits in the spool, and `defwatch push` delivers it.";
  if (!sent.ok) return fail({ ...sent.failure, next });
  return problems[0] ? fail(problems[0]) : ok(uploaded);
}
