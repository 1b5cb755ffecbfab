import type { NewToken, RetiredDevice, Token, TokenRequest, TokenRole } from "../../shared/access.ts";
import { sha256 } from "../../shared/digest.ts";
import { type Failure, fail, failure, ok, type Result } from "../../shared/failure.ts";
import type { Deps } from "../deps.ts";
import type { Page, PageQuery } from "../history/page.ts";
import { type Nullable, withoutNulls } from "../store/rows.ts";
import { anyOf, matching, type Sql, sql } from "../store/sql.ts";
import { select } from "../store/store.ts";
import { auditWrites } from "./audit.ts";
import { listIssued, type Register, revokeIssued } from "./issued.ts";
import { type Authenticate, byAdminToken } from "./principal.ts";
import { checkExpiry, isIssuedSecret, newDeviceId, newId, newSecret } from "./secrets.ts";

const TOKENS: Register<Token, Nullable<Token>> = {
  table: "tokens",
  noun: "token",
  columns: sql`role, device, enrolment_key AS "key"`,
  itemOf: withoutNulls,
};

/** A token, and the statement that stores its hash. */
export async function mintToken(
  fields: Omit<Token, "id" | "revokedAt" | "lastUsedAt">,
  secret: string = newSecret(fields.role),
): Promise<{ token: NewToken; write: Sql }> {
  const token = { id: newId(), ...fields, secret };
  const { id, role, name, device = null, key = null, createdAt, createdBy, expiresAt = null } = token;
  const write = sql`INSERT INTO tokens (id, hash, role, name, device, enrolment_key, created_at, created_by, expires_at)
    VALUES (${id}, ${await sha256(token.secret)}, ${role}, ${name}, ${device}, ${key}, ${createdAt}, ${createdBy}, ${expiresAt})`;
  return { token, write };
}

export async function createToken(deps: Deps, by: string, request: TokenRequest): Promise<Result<NewToken>> {
  const now = deps.now();
  const expiry = checkExpiry(request.expiresAt, now);
  if (!expiry.ok) return expiry;
  if (request.device !== undefined && request.role !== "device") {
    const message = `A ${request.role}'s token covers every device, so it cannot name one.`;
    return fail(failure("invalid-request", message, "Leave the device out, or ask for the role device."));
  }
  const details = { ...request, device: request.role === "device" ? (request.device ?? newDeviceId()) : undefined };
  const { token, write } = await mintToken({ ...details, createdAt: now.toISOString(), createdBy: by });
  await deps.store.batch([write, ...auditWrites(now, { by, action: "token.create", target: token.id, details })]);
  return ok(token);
}

export const listTokens = (
  deps: Deps,
  query: PageQuery & { role?: TokenRole; roles?: readonly TokenRole[]; device?: string },
): Promise<Page<Token>> =>
  listIssued(
    deps,
    TOKENS,
    query,
    matching("role", query.role),
    query.roles && sql`role IN ${anyOf(query.roles)}`,
    matching("device", query.device),
  );

export const revokeToken = (deps: Deps, by: string, id: string): Promise<Result<Token>> =>
  revokeIssued(deps, TOKENS, by, id);

export const unknownDevice = (device: string): Failure =>
  failure("not-found", `There is no device ${device}.`, "List them with: defwatch admin devices");

/** Revokes a device's tokens and stops expecting to hear from it. Its history stays. */
export async function retireDevice(deps: Deps, by: string, device: string): Promise<Result<RetiredDevice>> {
  const known = await select(
    deps.store,
    sql`SELECT 1 FROM devices WHERE id = ${device} UNION ALL SELECT 1 FROM tokens WHERE device = ${device}`,
  );
  if (known.length === 0) return fail(unknownDevice(device));
  const now = deps.now();
  const [revoked = []] = await deps.store.batch([
    sql`UPDATE tokens SET revoked_at = ${now.toISOString()} WHERE device = ${device} AND revoked_at IS NULL RETURNING id`,
    sql`INSERT INTO retired_devices (device, retired_at) VALUES (${device}, ${now.toISOString()})
      ON CONFLICT (device) DO UPDATE SET retired_at = excluded.retired_at`,
    ...auditWrites(now, { by, action: "device.retire", target: device }),
  ]);
  return ok({ device, revokedTokens: revoked.length });
}

/** The time of last use is written at most this often, so that reading costs no write. */
const LAST_USE_MILLISECONDS = 10 * 60_000;

type UsableToken = { id: string; role: TokenRole; name: string; device: string | null; last_used_at: string | null };

/** Accepts the worker's own admin token and the tokens in its store. Nothing is cached, so revocation is immediate. */
export function byTokens(deps: Deps, adminToken: string, adminName?: string): Authenticate {
  const asAdmin = byAdminToken(adminToken, adminName);
  return async (secret, request) => {
    const admin = await asAdmin(secret, request);
    if (admin !== undefined || secret === undefined || !isIssuedSecret(secret)) return admin;
    const now = deps.now();
    const [token] = await select<UsableToken>(
      deps.store,
      sql`SELECT id, role, name, device, last_used_at FROM tokens WHERE hash = ${await sha256(secret)}
        AND revoked_at IS NULL AND (expires_at IS NULL OR expires_at > ${now.toISOString()})`,
    );
    if (token === undefined) return undefined;
    const { id, role, name, device, last_used_at } = token;
    if (last_used_at === null || now.getTime() - Date.parse(last_used_at) >= LAST_USE_MILLISECONDS)
      await deps.store.batch([sql`UPDATE tokens SET last_used_at = ${now.toISOString()} WHERE id = ${id}`]);
    // Names need not be unique, so the audit log gets the id too.
    const holder = { name: `${name} (${id})`, token: id };
    return role === "device" ? { ...holder, role, device: device ?? id } : { ...holder, role };
  };
}
