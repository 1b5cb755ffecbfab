import { sha256 } from "../../shared/data/digest.ts";
import { type Failure, fail, failure, ok, type Result } from "../../shared/failure.ts";
import type { EnrollRequest, Enrolment, EnrolmentKey, KeyRequest, NewKey } from "../../shared/wire/access.ts";
import type { Deps } from "../deps.ts";
import { auditWrites } from "../store/queries/audit.ts";
import { KEYS, type KeyInForce, keyInForce, keyUseWrite, keyWrite } from "../store/queries/enrolment-keys.ts";
import { loadPolicy } from "../store/queries/policy.ts";
import { tokensWithHash } from "../store/queries/tokens.ts";
import { retryingConflicts } from "../store/store.ts";
import { DAY, timeAfter } from "../time.ts";
import { revokeIssued } from "./issued.ts";
import type { Authenticate, Principal } from "./principal.ts";
import { checkExpiry, derivedSecret, newDeviceId, newId, newSecret } from "./secrets.ts";
import { mintToken } from "./tokens.ts";

const DEFAULT_LIFETIME_MILLISECONDS = 7 * DAY;

export const KEY_REFUSED: Failure = failure(
  "unauthenticated",
  "The enrolment key is missing, wrong, expired, revoked or used up.",
  "Ask an admin for a new one: defwatch admin key create NAME",
);

export async function createKey(deps: Deps, by: string, request: KeyRequest): Promise<Result<NewKey>> {
  const now = deps.now();
  const expiresAt = request.expiresAt ?? timeAfter(now, DEFAULT_LIFETIME_MILLISECONDS);
  const expiry = checkExpiry(expiresAt, now);
  if (!expiry.ok) return expiry;
  const details = { ...request, expiresAt };
  const key = {
    id: newId(),
    ...details,
    createdAt: now.toISOString(),
    createdBy: by,
    uses: 0,
    secret: newSecret("enrolment"),
  };
  await deps.store.batch([
    keyWrite(key, await sha256(key.secret)),
    ...auditWrites(now, { by, action: "key.create", target: key.id, details }),
  ]);
  return ok(key);
}

/** Devices that have enrolled with it keep their own tokens. */
export const revokeKey = (deps: Deps, by: string, id: string): Promise<Result<EnrolmentKey>> =>
  revokeIssued(deps, KEYS, by, id);

/**
 * Authenticates `POST /v1/enroll`, the only route that accepts an enrolment key. A used-up key still passes here,
 * because the request may be the retry of its last use.
 */
export const byEnrolmentKey =
  (deps: Deps): Authenticate =>
  async (secret) => {
    const key = secret === undefined ? undefined : await keyInForce(deps, "hash", await sha256(secret));
    return key && { role: "enrolment", name: `${key.name} (${key.id})`, token: key.id };
  };

/** `device` is set when an earlier attempt made it. */
type Grant = { secret: string; device?: string };

/**
 * The token is derived from the retry key, so that a retry gets the same one though only its hash is stored. Once that
 * token has been used, a repeated request comes from another machine, such as a clone, and gets a new device.
 */
async function grantFor(deps: Deps, key: KeyInForce, { hostname, retryKey }: EnrollRequest): Promise<Grant> {
  if (retryKey === undefined) return { secret: newSecret("device") };
  const secret = await derivedSecret("device", [key.hash, retryKey, hostname]);
  const [earlier] = await tokensWithHash(deps.store, await sha256(secret));
  if (earlier === undefined) return { secret };
  return earlier.ended_at === null ? { secret, device: earlier.device } : { secret: newSecret("device") };
}

async function addDevice(deps: Deps, by: string, key: string, hostname: string, secret: string): Promise<string> {
  const [now, device] = [deps.now(), newDeviceId()];
  const createdAt = now.toISOString();
  const fields = { name: hostname, role: "device", device, key, createdAt, createdBy: by } as const;
  const { token, write } = await mintToken(fields, secret);
  await deps.store.batch([
    keyUseWrite(key, now),
    write,
    ...auditWrites(now, { by, action: "device.enroll", target: device, details: { hostname, token: token.id } }),
  ]);
  return device;
}

/** The worker chooses the device's id, so that a key's holder cannot take over another device's history. */
export const enroll = (deps: Deps, bearer: Principal, request: EnrollRequest): Promise<Result<Enrolment>> =>
  retryingConflicts(async () => {
    const key = await keyInForce(deps, "id", bearer.token ?? "");
    if (key === undefined) return fail(KEY_REFUSED);
    const grant = await grantFor(deps, key, request);
    if (grant.device === undefined && key.uses_left === 0) return fail(KEY_REFUSED);
    const policy = await loadPolicy(deps);
    const device = grant.device ?? (await addDevice(deps, bearer.name, key.id, request.hostname, grant.secret));
    const contactRemoteServers = policy.contactRemoteServers && key.contacts_remote === 1;
    return ok({ device, token: grant.secret, policy: { ...policy, contactRemoteServers } });
  });
