// Starts a store's log, and seals what the store already holds. Nothing else may write until that is done.

import { entryBody, type Fact, leafOf } from "../../shared/log/entries.ts";
import { keyOf, LOGGED, type LoggedTable, partsOf } from "../../shared/log/records.ts";
import { randomHex } from "../access/secrets.ts";
import type { Deps } from "../deps.ts";
import { pause } from "../pace.ts";
import type { LogKey } from "../store/log-key.ts";
import { isImporting } from "../store/queries/archive.ts";
import { loadPage } from "../store/queries/clean-up.ts";
import { type HeadRow, isHeadless, LOG_DELETION, loadHead, recordsHeld } from "../store/queries/log.ts";
import type { Sql } from "../store/sql.ts";
import { Conflict } from "../store/store.ts";
import { TABLES, type Table } from "../store/tables.ts";
import { extension, type LogState, ownState } from "./head.ts";

/** The writes that put a new log, which starts with `leaves`, in place of any that the store has. */
export async function newLog(
  { store }: Deps,
  key: LogKey,
  was?: HeadRow,
  { leaves = [], accepted }: { leaves?: string[] } & Pick<LogState, "accepted"> = {},
): Promise<Sql[]> {
  const { tables, counters } = await recordsHeld(store);
  const finding = tables.length === 0 ? undefined : { tables, after: [], counters };
  const state = { origin: `defwatch/${randomHex(8)}`, frontier: { size: 0, hashes: [] }, finding, accepted };
  const [guard, ...entries] = (await extension(key, was, state, leaves)).writes;
  return [guard as Sql, ...LOG_DELETION, ...entries];
}

async function foundPage(deps: Deps, key: LogKey, head: HeadRow, state: LogState): Promise<Sql[]> {
  const { tables: [name = "", ...others] = [], after = [], counters = "" } = state.finding ?? {};
  const [table, logged] = [TABLES.find((one) => one.name === name) as Table, LOGGED[name] as LoggedTable];
  const { rows, isLast } = await loadPage(deps.store, table, after);
  const facts: Fact[] = [];
  for (const row of rows) facts.push([name, await keyOf(logged, row), await partsOf(logged, row)]);
  const finding = isLast
    ? { tables: others, after: [] }
    : { tables: [name, ...others], after: table.key.map((column) => rows.at(-1)?.[column] ?? null) };
  const next = { ...state, finding: finding.tables.length === 0 ? undefined : { ...finding, counters } };
  return (await extension(key, head, next, [leafOf(entryBody(deps.now(), facts, { is: "found" }), counters)])).writes;
}

/** Of the largest step, and the read that follows it. */
const STATEMENTS_A_STEP = 7;

/** Says whether it has finished. A log that is not this worker's is left as it is. */
export async function beginLog(deps: Deps, statementsLeft: () => number): Promise<boolean> {
  const { store } = deps;
  const key = store.log?.key;
  if (key === undefined) return true;
  for (;;) {
    const head = await loadHead(store);
    const state = await ownState(key, head);
    if (head !== undefined && state?.finding === undefined) return true;
    if (statementsLeft() < STATEMENTS_A_STEP) return false;
    // Entries that have lost their head are evidence, which a new log would wipe. An import brings its own.
    if (head === undefined && ((await isHeadless(store)) || (await isImporting(store)))) return true;
    try {
      await store.batch(head && state ? await foundPage(deps, key, head, state) : await newLog(deps, key));
    } catch (error) {
      // Another instance has taken this step.
      if (!(error instanceof Conflict)) throw error;
    }
    await pause();
  }
}
