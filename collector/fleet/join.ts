import { fail, failure, ok, type Result } from "../../shared/failure.ts";
import { Enrolment } from "../../shared/wire/access.ts";
import type { Context } from "../context.ts";
import { invalidAnswer, type WorkerClient } from "../send/client.ts";
import { withConnection } from "../send/connection.ts";
import { forgetReceipt } from "../send/receipts.ts";
import { isTokenShaped, workerUrl } from "../settings/address.ts";
import type { WorkerFlags } from "../settings/flags.ts";
import { hasLeft, type Membership, saveMembership } from "../settings/membership.ts";
import { LOCAL_WORKER, type Settings } from "../settings/settings.ts";
import { refreshPolicy, savePolicy } from "./coverage.ts";
import { forgetRetryKey, retryKeyFor } from "./retry-key.ts";

const DEVICE_TOKEN_PREFIX = "dwd_";

export const NOT_ENROLLED = failure(
  "usage",
  "This machine is not enrolled in a fleet.",
  "Run `defwatch enroll --worker URL --key KEY`, with a key from your fleet's admin.",
);

export const TOKEN_REFUSED = failure(
  "unauthenticated",
  "The fleet's worker no longer accepts this machine's token: it was revoked, or the device was retired.",
  "Ask an admin for a key or a device token and run `defwatch enroll --force`, or run `defwatch enroll --leave`.",
);

/** The worker to enrol with or push to. If a broken settings file may have named it, that is the failure. */
export function fleetWorker({ worker, userFile, adminFile, membership }: Settings): Result<string> {
  if (!userFile.content.ok && worker?.from !== "flag" && worker?.from !== "environment") return userFile.content;
  if (worker !== undefined) return worker.value === LOCAL_WORKER ? fail(NOT_ENROLLED) : workerUrl(worker.value);
  if (!adminFile.content.ok) return adminFile.content;
  return membership.ok ? fail(NOT_ENROLLED) : membership;
}

/** The key with which a push may enrol this machine, or why it may not. */
export function selfEnrolmentKey(stateFolder: string, settings: Settings, worker: string): Result<string> {
  const { membership, adminFile } = settings;
  if (!membership.ok) return membership;
  if (!adminFile.content.ok) return adminFile.content;
  if (membership.value && !(membership.value.managed && settings.managedKeyFor(worker))) {
    const message = `This machine is enrolled with ${membership.value.worker}, and has no token for ${worker}.`;
    return fail(failure("usage", message, "To move it there, run `defwatch enroll --force`."));
  }
  const key = hasLeft(stateFolder) ? undefined : settings.managedKeyFor(worker);
  return key === undefined ? fail(NOT_ENROLLED) : ok(key);
}

type Granted = { token: string; device?: string };

async function trade(context: Context, client: WorkerClient, key: string): Promise<Result<Granted>> {
  // A device token, which an admin issues to replace a lost one, is used as it is and keeps the history.
  if (key.startsWith(DEVICE_TOKEN_PREFIX)) {
    const policy = await refreshPolicy(client, context.stateFolder);
    return policy.ok ? ok({ token: key }) : policy;
  }
  const retryKey = retryKeyFor(context.stateFolder, client.url);
  if (!retryKey.ok) return retryKey;
  const request = { hostname: context.machine.hostname, retryKey: retryKey.value };
  const enrolled = await client.post("/v1/enroll", Enrolment, request);
  if (!enrolled.ok) return enrolled;
  const { token, device, policy } = enrolled.value;
  if (!isTokenShaped(token)) return fail(invalidAnswer(client.url, "gave a token that cannot be sent"));
  savePolicy(context.stateFolder, client.url, policy);
  return ok({ token, device });
}

/** Enrols as a new device. The caller must hold the fleet lock, and have checked that enrolling is wanted. */
export async function joinFleet(
  context: Context,
  flags: WorkerFlags,
  { worker, key, managed }: { worker: string; key: string; managed: boolean },
): Promise<Result<Membership>> {
  if (!isTokenShaped(key)) {
    return fail(failure("usage", "The enrolment key holds a character that no key has.", "Copy the key again."));
  }
  const granted = await withConnection(context, { kind: "remote", url: worker, token: key }, flags, (client) =>
    trade(context, client, key),
  );
  if (!granted.ok) return granted;
  const membership = { version: 1, worker, ...granted.value, enrolledAt: new Date().toISOString(), managed } as const;
  const saved = saveMembership(context.stateFolder, membership);
  if (!saved.ok) return saved;
  forgetRetryKey(context.stateFolder);
  // A new device has sent the worker nothing, so an empty history is no loss.
  if (granted.value.device !== undefined) forgetReceipt(context.stateFolder, worker);
  return ok(membership);
}
