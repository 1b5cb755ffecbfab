import { idOf } from "../history/fingerprint/identity.ts";
import { type NewAlert, raise, STATEMENTS_TO_RAISE } from "../store/queries/alerts.ts";
import { listSilent, type Silent, silenceCutoff } from "../store/queries/devices.ts";
import { afterPage, type Task } from "../task.ts";

const DEVICES_A_STEP = 1_000;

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
    const silent = await listSilent(deps.store, silenceCutoff(policy, deps.now()), cursor, DEVICES_A_STEP);
    const count = await raise(deps, await Promise.all(silent.map(alertOf)));
    return afterPage(
      count,
      silent.map(({ id }) => id),
      DEVICES_A_STEP,
    );
  },
};
