// Moves waiting entries into the tree, and signs a checkpoint. Any number of instances may do so at once.

import { leafOf } from "../../shared/log/entries.ts";
import type { Deps } from "../deps.ts";
import { type HeadRow, loadUnsealed, pendingDeletion } from "../store/queries/log.ts";
import { Conflict, StoreFailure } from "../store/store.ts";
import { extension, type LogState, ownState } from "./head.ts";

export type Sealed = {
  head?: HeadRow;
  /** Absent if this worker cannot go on with the log. */
  state?: LogState;
  count: number;
  hasMore: boolean;
  /** All that waited fitted one page, but another sealer moved the head first. */
  wasOvertaken?: boolean;
};

export const STATEMENTS_TO_SEAL = 6;

export const COUNTERS = /^\d{1,15}( \d{1,15}){0,15}$/;

/** Seals the oldest entries. If another instance gets there first, `hasMore` is true. */
export async function sealPage({ store }: Deps): Promise<Sealed> {
  const { head, pending, hasMore } = await loadUnsealed(store);
  const key = store.log?.key;
  const state = key && (await ownState(key, head));
  if (!key || !state || state.finding || pending.length === 0) return { head, state, count: 0, hasMore: false };
  // An entry that this worker did not write is dropped, and `verify` then names its records as inserted.
  const isOwn = await Promise.all(pending.map(({ body, mac }) => key.wrote(body, mac)));
  const own = pending.filter(({ counters }, index) => isOwn[index] && COUNTERS.test(counters));
  const leaves = own.map(({ body, counters }) => leafOf(body, counters));
  const next = await extension(key, head, state, leaves);
  try {
    await store.batch([...next.writes, pendingDeletion(pending)]);
    return { head: next.head, state: next.state, count: own.length, hasMore };
  } catch (error) {
    if (error instanceof Conflict) return { head, state, count: 0, hasMore: true, wasOvertaken: !hasMore };
    throw error;
  }
}

/** Leaves the rest of a request room on a host that counts statements. */
const PAGES_A_REQUEST = 4;
const MOST_PAGES = 1_000;

/**
 * Seals all that waits, or as much as the host allows one request. Whoever overtakes it a second time read the waiting
 * entries after this call began, and so has sealed them.
 */
export async function seal(
  deps: Deps,
  pages = deps.queryLimit === undefined ? MOST_PAGES : PAGES_A_REQUEST,
): Promise<Sealed> {
  let losses = 0;
  for (let page = 1; ; page++) {
    const sealed = await sealPage(deps);
    if (sealed.wasOvertaken) losses += 1;
    if (!sealed.hasMore || page >= pages || losses === 2) return sealed;
  }
}

/** The most that a new instance spends on an unused store, before the request that started it. */
const STATEMENTS_BEFORE = 12;
const MILLISECONDS_BETWEEN_SCANS_SEALS = 1_000;

/**
 * Gives what runs a request, and then seals what it wrote. Decisions and admins' actions are sealed before they are
 * answered. Scans share a checkpoint each second. What is left, or finds no room in its request, waits for the next seal.
 */
export function sealingAfter(deps: Deps): (request: () => Promise<void>, isScan: boolean) => Promise<void> {
  const { log } = deps.store;
  let [sealedAt, sealedActions, begun, ended] = [0, 0, 0, 0];
  return async (request, isScan) => {
    const { writes, actions, statements = 0 } = log ?? {};
    const endedBefore = ended;
    begun += 1;
    await request().finally(() => ended++);
    if (log === undefined || log.writes === writes) return;
    const hasActed = !isScan && log.actions !== actions;
    const isDue = log.actions !== sealedActions || Date.now() - sealedAt >= MILLISECONDS_BETWEEN_SCANS_SEALS;
    // The count includes requests that ran alongside. An action then tries all the same, since a refusal costs nothing.
    const spent = hasActed && begun - endedBefore > 1 ? 0 : STATEMENTS_BEFORE + log.statements - statements;
    const pages = Math.floor(((deps.queryLimit ?? Infinity) - spent) / STATEMENTS_TO_SEAL);
    if (!(hasActed || isDue) || pages < 1) return;
    [sealedAt, sealedActions] = [Date.now(), log.actions];
    try {
      await seal(deps, hasActed ? Math.min(pages, MOST_PAGES) : 1);
    } catch (error) {
      // The entry is committed, so the request has succeeded, and scheduled work seals it.
      if (!(error instanceof StoreFailure)) throw error;
    }
  };
}
