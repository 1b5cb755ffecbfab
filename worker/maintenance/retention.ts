import { RULESET_DIGEST } from "../analysis/ruleset-digest.ts";
import { analysisDigest } from "../findings/analyst.ts";
import { dropBookkeeping } from "../store/queries/retention.ts";
import type { Task } from "../task.ts";
import { DAY, timeAfter } from "../time.ts";

// Only bookkeeping is dropped. Versions, changes, definitions, decisions, alerts and the audit log are the history,
// and they grow with what happens, not with how often devices report.

export const applyRetention: Task = {
  name: "retention",
  restMinutes: 6 * 60,
  leastStatements: 6,
  async step(deps, { retentionDays }) {
    if (retentionDays === 0) return { count: 0, hasMore: false };
    const cutoff = timeAfter(deps.now(), -retentionDays * DAY);
    const digests = [RULESET_DIGEST, await analysisDigest(deps), ...deps.analysers.map(({ digest }) => digest)];
    return dropBookkeeping(deps, cutoff, digests);
  },
};
