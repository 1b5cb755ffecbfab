import type { Policy, PolicyUpdate } from "../../shared/access.ts";
import type { Deps } from "../deps.ts";
import { insertRows, replacing } from "../store/insert.ts";
import { sql } from "../store/sql.ts";
import { select } from "../store/store.ts";
import { auditWrites } from "./audit.ts";

const DEFAULTS: Policy = {
  contactRemoteServers: true,
  approveWordingOnly: false,
  silentAfterHours: 7 * 24,
  unreadAfterHours: 3 * 24,
  retentionDays: 90,
};

export async function loadPolicy(deps: Deps): Promise<Policy> {
  const rows = await select<{ name: string; value: string }>(deps.store, sql`SELECT name, value FROM policy`);
  return { ...DEFAULTS, ...Object.fromEntries(rows.map(({ name, value }) => [name, JSON.parse(value)])) };
}

/** The policy cannot grant a device what the key that it enrolled with withheld. */
export async function policyFor(deps: Deps, device: string | undefined): Promise<Policy> {
  const policy = await loadPolicy(deps);
  if (device === undefined || !policy.contactRemoteServers) return policy;
  const withheld = await select(
    deps.store,
    sql`SELECT 1 FROM tokens t JOIN enrolment_keys k ON k.id = t.enrolment_key
      WHERE t.device = ${device} AND k.contacts_remote = 0`,
  );
  return { ...policy, contactRemoteServers: withheld.length === 0 };
}

/** Each setting is its own row, so two admins who change different ones at once both succeed. */
export async function updatePolicy(deps: Deps, by: string, update: PolicyUpdate): Promise<Policy> {
  const rows = Object.entries(update).map(([name, value]) => ({ name, value: JSON.stringify(value) }));
  if (rows.length > 0) {
    await deps.store.batch([
      ...insertRows("policy", rows, replacing("name", ["value"])),
      ...auditWrites(deps.now(), { by, action: "policy.update", target: "policy", details: update }),
    ]);
  }
  return loadPolicy(deps);
}
