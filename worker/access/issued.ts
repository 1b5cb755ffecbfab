import { fail, failure, ok, type Result } from "../../shared/failure.ts";
import type { Deps } from "../deps.ts";
import { auditWrites, revocationOf } from "../store/queries/audit.ts";
import { type Issued, listIssued, type Register } from "../store/queries/tokens.ts";
import { retryingConflicts } from "../store/store.ts";

export const revokeIssued = <T extends Issued, Row extends Pick<Issued, "id" | "createdAt">>(
  deps: Deps,
  register: Register<T, Row>,
  by: string,
  id: string,
): Promise<Result<T>> =>
  retryingConflicts(async () => {
    const { table, noun } = register;
    const [found] = (await listIssued(deps, register, { limit: 1, id })).items;
    if (found === undefined)
      return fail(failure("not-found", `There is no ${noun} ${id}.`, `List them with: defwatch admin ${noun} list`));
    if (found.revokedAt !== undefined) return ok(found);
    const now = deps.now();
    await deps.store.batch([
      revocationOf(table, "created_at", id, now),
      ...auditWrites(now, { by, action: `${noun}.revoke`, target: id, details: { name: found.name } }),
    ]);
    return ok({ ...found, revokedAt: now.toISOString() });
  });
