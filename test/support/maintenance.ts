import { expect } from "vitest";
import { runMaintenance } from "../../worker/maintenance/run.ts";
import { meter } from "../../worker/store/meter.ts";

/** Runs the scheduled work to its end, with at most `limit` statements a round. */
export async function settle(worker, limit = Infinity) {
  worker.clock.advance({ minutes: 5 });
  for (let round = 0; round < 100; round++) {
    const { store, left } = meter(worker.deps.store, limit);
    const { tasks } = await runMaintenance({ ...worker.deps, store });
    expect(left()).toBeGreaterThanOrEqual(0);
    expect(tasks.filter(({ failure }) => failure)).toEqual([]);
    if (tasks.every(({ status }) => status === "done")) return;
    worker.clock.advance({ seconds: 1 });
  }
  throw new Error("The scheduled work did not end");
}
