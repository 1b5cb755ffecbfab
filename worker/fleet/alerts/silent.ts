import type { Policy } from "../../../shared/access.ts";
import { idOf } from "../../fingerprint/identity.ts";
import { type Sql, sql } from "../../store/sql.ts";
import { select } from "../../store/store.ts";
import { HOUR, timeAfter } from "../../time.ts";
import { afterPage, type Task } from "../maintenance/task.ts";
import { type NewAlert, raise, STATEMENTS_TO_RAISE } from "./alerts.ts";

type Silent = { id: string; hostname: string; since: string; has_reported: number };

const DEVICES_A_STEP = 1_000;

/** A device that was last heard from by this time is silent. Where the policy says never, it is before every time. */
export const silenceCutoff = ({ silentAfterHours }: Policy, now: Date): string =>
  silentAfterHours === 0 ? "" : timeAfter(now, -silentAfterHours * HOUR);

/** Over the alias `d` of `devices`. One that reports again after it was retired is back in service. */
export const IS_IN_SERVICE: Sql = sql`NOT EXISTS (
  SELECT 1 FROM retired_devices r WHERE r.device = d.id AND r.retired_at >= d.last_seen_at)`;

/**
 * Devices that should have reported since `cutoff` and have not, those that enrolled and never did included. One whose
 * every token is revoked is not expected to.
 */
export const silentDevices = (cutoff: string): Sql =>
  sql`SELECT d.id, d.hostname, d.last_seen_at AS since, 1 AS has_reported FROM devices d
      WHERE d.last_seen_at <= ${cutoff} AND ${IS_IN_SERVICE}
        AND COALESCE((SELECT MAX(CASE WHEN t.revoked_at IS NULL THEN 1 ELSE 0 END) FROM tokens t WHERE t.device = d.id), 1) = 1
    UNION ALL SELECT t.device, MIN(t.name), MIN(t.created_at), 0 FROM tokens t
      WHERE t.device IS NOT NULL AND t.revoked_at IS NULL AND t.created_at <= ${cutoff}
        AND NOT EXISTS (SELECT 1 FROM devices d WHERE d.id = t.device)
      GROUP BY t.device`;

const alertOf = async ({ id, hostname, since, has_reported }: Silent): Promise<NewAlert> => ({
  id: await idOf("silent-device", id, since),
  kind: "silent-device",
  severity: "medium",
  summary: `The device "${hostname}" has not reported since ${has_reported === 1 ? since : `it enrolled at ${since}`}.`,
  next: `Check its scheduled job. If it is gone for good: defwatch admin retire ${id}`,
  device: { id, hostname },
});

export const alertSilentDevices: Task = {
  name: "silent-devices",
  restMinutes: 60,
  leastStatements: 1 + STATEMENTS_TO_RAISE,
  async step(deps, policy, cursor) {
    const silent = await select<Silent>(
      deps.store,
      sql`SELECT * FROM (${silentDevices(silenceCutoff(policy, deps.now()))}) silent
        WHERE id > ${cursor} ORDER BY id LIMIT ${DEVICES_A_STEP}`,
    );
    const count = await raise(deps, await Promise.all(silent.map(alertOf)));
    return afterPage(
      count,
      silent.map(({ id }) => id),
      DEVICES_A_STEP,
    );
  },
};
