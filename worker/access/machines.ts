// A token can be shared by machines that name themselves, and each name makes a device.
import { fail, failure, ok, type Result } from "../../shared/failure.ts";
import type { Deps } from "../deps.ts";
import { raw, type Sql, sql } from "../store/sql.ts";
import { select } from "../store/store.ts";

export const DEFAULT_DEVICES_PER_TOKEN = 1_000;

/** The device of the token behind the device in `column`. It undoes `machineDevice`, which adds a client and 16 digits. */
export const ownerOf = (column: string): Sql =>
  raw(`CASE WHEN ${column} LIKE '%.machine.________________' THEN substr(${column}, 1, length(${column}) - 25)
    WHEN ${column} LIKE '%.agent-scan.________________' THEN substr(${column}, 1, length(${column}) - 28)
    ELSE ${column} END`);

/** Refuses a new `device` once the token of `owner` has as many as it may. Those that it has go on reporting. */
export async function checkDeviceLimit(deps: Deps, owner: string | undefined, device: string): Promise<Result<void>> {
  const limit = deps.devicesPerToken;
  if (owner === undefined || owner === device || limit === 0) return ok(undefined);
  // A retired machine that reports again takes a place like a new one.
  const isActive = sql`NOT EXISTS (
    SELECT 1 FROM retired_devices r WHERE r.device = d.id AND r.retired_at >= d.last_seen_at)`;
  const [machines] = await select<{ total: number }>(
    deps.store,
    sql`SELECT CASE WHEN EXISTS (SELECT 1 FROM devices d WHERE d.id = ${device} AND ${isActive}) THEN 0 ELSE (
      SELECT COUNT(*) FROM devices d
      WHERE d.id <> ${owner} AND ${ownerOf("d.id")} = ${owner.slice(0, 90)} AND ${isActive}) END AS total`,
  );
  if ((machines?.total ?? 0) < limit) return ok(undefined);
  return fail(
    failure(
      "forbidden",
      `This token has reached its limit of ${limit} machines, and this one is new, so nothing was recorded.`,
      "Ask an admin to retire machines that are gone (defwatch admin retire DEVICE), to give this one another token, or to raise the worker's DEFWATCH_DEVICES_PER_TOKEN.",
    ),
  );
}
