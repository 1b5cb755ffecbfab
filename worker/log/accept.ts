// The only ways in which the log takes in what the worker did not write. Each is itself an entry, which stays.
import * as z from "zod";
import { fail, failure, ok, type Result } from "../../shared/failure.ts";
import { readCheckpoint } from "../../shared/log/checkpoint.ts";
import { entryBody, type Fact, leafOf, readLeaf } from "../../shared/log/entries.ts";
import { rootOf } from "../../shared/log/merkle.ts";
import type { Acceptance, AcceptRequest } from "../../shared/wire/log.ts";
import type { Principal } from "../access/principal.ts";
import type { Deps } from "../deps.ts";
import type { LogKey } from "../store/log-key.ts";
import { pendingWrite } from "../store/logging.ts";
import { meter } from "../store/meter.ts";
import { auditWrites } from "../store/queries/audit.ts";
import { type HeadRow, loadHead, loadUnsealed, type PendingRow, pendingDeletion } from "../store/queries/log.ts";
import type { Sql } from "../store/sql.ts";
import { retryingConflicts } from "../store/store.ts";
import { beginLog, newLog } from "./begin.ts";
import { extension, type LogState, ownState } from "./head.ts";
import { COUNTERS } from "./seal.ts";

/** Whoever can write to the database can store a token there, so no stored token may vouch for the database. */
export const mayVouch = ({ role, token }: Principal): boolean => role === "admin" && token === undefined;

const ForeignState = z.object({
  frontier: z.object({ size: z.int(), hashes: z.array(z.string().regex(/^[0-9a-f]{64}$/)).max(64) }),
});

/** The tree that another key's checkpoint describes, if the head is fit to go on from. */
async function foreignState(head: HeadRow): Promise<LogState | undefined> {
  const checkpoint = readCheckpoint(head.checkpoint);
  try {
    const { frontier } = ForeignState.parse(JSON.parse(head.state));
    const fits = checkpoint?.size === frontier.size && checkpoint.root === (await rootOf(frontier.hashes));
    return fits ? { origin: checkpoint.origin, frontier } : undefined;
  } catch {
    return undefined;
  }
}

/** An entry that would speak for an admin, or cannot be read, is never taken on trust. */
function isOrdinaryWrite({ body, counters }: PendingRow): boolean {
  try {
    const { note, facts } = readLeaf(leafOf(body, counters));
    return note === undefined && facts.every(Array.isArray) && COUNTERS.test(counters) && !body.includes("\n");
  } catch {
    return false;
  }
}

/**
 * The writes that sign the stored log with this worker's key. Undefined if there is none to go on from. `waiting` are
 * sealed too if the key is new: the former key's MACs cannot be checked, and dropping them would make their records
 * look inserted.
 */
async function takingOver(
  deps: Deps,
  key: LogKey,
  head: HeadRow | undefined,
  by: string,
  { accepted, waiting = [] }: { accepted?: Acceptance; waiting?: PendingRow[] } = {},
): Promise<Sql[] | undefined> {
  const own = await ownState(key, head);
  const state = own ?? (head && (await foreignState(head)));
  if (head === undefined || state === undefined) return undefined;
  const next = { ...state, accepted: accepted ?? state.accepted };
  if (own) return (await extension(key, head, next, [])).writes;
  const taken = waiting.filter(isOrdinaryWrite);
  const checks = await Promise.all(taken.map(({ body, mac }) => key.wrote(body, mac)));
  const unchecked = checks.filter((isOwn) => !isOwn).length;
  const leaves = [
    ...taken.map(({ body, counters }) => leafOf(body, counters)),
    leafOf(entryBody(deps.now(), [], { is: "new-key", by, was: head.signed_by.slice(0, 300), unchecked })),
  ];
  const { writes } = await extension(key, head, next, leaves);
  return taken.length === 0 ? writes : [...writes, pendingDeletion(taken)];
}

/** After an import, whose log another worker may have signed. */
export async function takeOverLog(deps: Deps, principal: Principal): Promise<void> {
  const key = deps.store.log?.key;
  if (key === undefined || !mayVouch(principal)) return;
  await retryingConflicts(async () => {
    const writes = await takingOver(deps, key, await loadHead(deps.store), principal.name);
    if (writes) await deps.store.batch(writes);
  });
}

const NOT_THE_FIRST_ADMIN = failure(
  "forbidden",
  "A token that is kept in the database cannot accept changes to that database.",
  "Set DEFWATCH_TOKEN to the worker's own DEFWATCH_ADMIN_TOKEN, and run it again.",
);

const NO_KEY = failure(
  "settings-invalid",
  "This worker has no key with which to seal history.",
  "Set DEFWATCH_LOG_KEY or DEFWATCH_ADMIN_TOKEN as the running worker has it, or name that worker with --worker.",
);

/** What the rest of the request may need, on a host that counts statements. */
const STATEMENTS_BESIDES = 30;

export async function acceptHistory(
  deps: Deps,
  principal: Principal,
  request: AcceptRequest,
): Promise<Result<Acceptance>> {
  const key = deps.store.log?.key;
  if (!mayVouch(principal)) return fail(NOT_THE_FIRST_ADMIN);
  if (key === undefined) return fail(NO_KEY);
  const [{ reason, amendments, startAgain }, by, now] = [request, principal.name, deps.now()];
  const accepted = { at: now.toISOString(), by, reason };
  const facts = amendments.map(({ table, key, parts }): Fact => [table, key, parts ?? null]);
  await retryingConflicts(async () => {
    const { head, pending: waiting } = await loadUnsealed(deps.store);
    const kept = startAgain ? undefined : await takingOver(deps, key, head, by, { accepted, waiting });
    const leaves = [leafOf(entryBody(now, [], { is: "restarted", by, reason }))];
    const details = { reason, records: facts.length, startedAgain: kept === undefined };
    await deps.store.batch([
      ...(kept ?? (await newLog(deps, key, head, { leaves, accepted }))),
      await pendingWrite(key, now, facts, { is: "accepted", by, reason }),
      ...auditWrites(now, { by, action: "history.accept", target: "history", details }),
    ]);
  });
  const { store, left } = meter(deps.store, (deps.queryLimit ?? Infinity) - STATEMENTS_BESIDES);
  await beginLog({ ...deps, store }, left);
  return ok(accepted);
}
