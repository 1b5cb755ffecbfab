import { BY_POLICY } from "../../shared/wire/decision.ts";
import { RULESET_DIGEST } from "../analysis/ruleset-digest.ts";
import { analysisDigest } from "../findings/analyst.ts";
import { auditWrites } from "../store/queries/audit.ts";
import { dropBookkeeping } from "../store/queries/retention.ts";
import type { Task } from "../task.ts";
import { DAY, timeAfter } from "../time.ts";

// Only bookkeeping is dropped. Versions, changes, definitions, decisions, alerts and the audit log are the history,
// and they grow with what happens, not with how often devices report. So retention never explains a missing record.

export const applyRetention: Task = {
  name: "retention",
  restMinutes: 6 * 60,
  leastStatements: 13,
  async step(deps, { retentionDays }) {
    if (retentionDays === 0) return { count: 0, hasMore: false };
    const cutoff = timeAfter(deps.now(), -retentionDays * DAY);
    const digests = [RULESET_DIGEST, await analysisDigest(deps), ...deps.analysers.map(({ digest }) => digest)];
    const dropped = await dropBookkeeping(deps, cutoff, digests);
    if (dropped.count === 0) return dropped;
    const details = { before: cutoff, rows: dropped.count };
    await deps.store.batch(
      auditWrites(deps.now(), { by: BY_POLICY, action: "history.retention", target: "history", details }),
    );
    return dropped;
  },
};
