import { uniqueBy } from "../../shared/collections.ts";
import type { Decision, DecisionRequest, DecisionResult } from "../../shared/decision.ts";
import { fail, failure, ok, type Result } from "../../shared/failure.ts";
import { checkExpiry, newId } from "../access/secrets.ts";
import type { Deps } from "../deps.ts";
import { auditWrites, revocationOf } from "../store/queries/audit.ts";
import { listDecisions, saveDecision } from "../store/queries/decisions.ts";
import { retryingConflicts } from "../store/store.ts";
import { targetsOf } from "./targets.ts";

/** Records an approval, suppression or block made by `by`. It applies to every device from now on. */
export async function decide(deps: Deps, by: string, request: DecisionRequest): Promise<Result<DecisionResult>> {
  const now = deps.now();
  const expiresAt = request.expiresAt && new Date(request.expiresAt).toISOString();
  const expiry = checkExpiry(expiresAt, now);
  if (!expiry.ok) return expiry;
  const resolved = await targetsOf(deps, request);
  if (!resolved.ok) return resolved;
  const targets = uniqueBy(
    resolved.value.map(({ settles: _, ...target }) => target),
    ({ subject, fingerprint, rule }) => JSON.stringify([subject, fingerprint, rule]),
  );
  if (targets.length === 0) return ok({ closedChanges: 0 });

  const settled = resolved.value.flatMap(({ settles }) => (settles === undefined ? [] : Number(settles)));
  const { action, reason = "" } = request;
  const decision: Decision = { id: newId(), action, by, at: now.toISOString(), reason, expiresAt, targets };
  return ok({
    decision,
    closedChanges: await saveDecision(deps, decision, { ...request, action: undefined }, settled),
  });
}

/** Ends a decision. It stays in the history, with the time at which it ended. */
export const revokeDecision = (deps: Deps, by: string, id: string): Promise<Result<Decision>> =>
  retryingConflicts(async () => {
    const [decision] = (await listDecisions(deps, { id, limit: 1 })).items;
    if (decision === undefined)
      return fail(failure("not-found", `There is no decision ${id}.`, "List them with: defwatch decisions"));
    if (decision.revokedAt !== undefined) return ok(decision);
    const now = deps.now();
    await deps.store.batch([
      revocationOf("decisions", "decided_at", id, now),
      ...auditWrites(now, { by, action: "decision.revoke", target: id, details: { revoked: decision.action } }),
    ]);
    return ok({ ...decision, revokedAt: now.toISOString() });
  });
