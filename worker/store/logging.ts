// Statements carry what they do to logged rows, and the store adds that to the batch as an entry that waits to be
// sealed. The entry is made from what the worker holds in memory and has a MAC, so the database cannot add to it.
import { inBatches } from "../../shared/data/collections.ts";
import { entryBody, FACTS_AN_ENTRY, type Fact, type Note, type Terms } from "../../shared/log/entries.ts";
import { keyOf, LOGGED, NUMBERED, partsOf } from "../../shared/log/records.ts";
import type { LogKey } from "./log-key.ts";
import { joined, raw, type Sql, sql, type Value } from "./sql.ts";
import type { Store } from "./store.ts";

type Row = Record<string, Value>;

/** `appended` counts the rows that take the next numbers of `table`. */
type Written = { table: string; count: number; appended: number; facts: () => Promise<Fact[]> };

const written = new WeakMap<Sql, Written>();

/** `from` gives the row that one was made from, if that was read from the database. */
export function logsInsert(statement: Sql, name: string, rows: Row[], from?: (row: Row) => Row | undefined): void {
  const table = LOGGED[name];
  if (table === undefined) return;
  const factOf = async (row: Row): Promise<Fact> => {
    const [key, parts, source] = [await keyOf(table, row), await partsOf(table, row), from?.(row)];
    return source ? [name, key, parts, { from: await keyOf(table, source) }] : [name, key, parts];
  };
  const appended = table.key === "seq" ? rows.length : 0;
  written.set(statement, { table: name, count: rows.length, appended, facts: () => Promise.all(rows.map(factOf)) });
}

/** Marks an UPDATE that gives these rows new values in columns that are `plain`. */
export function updating(statement: Sql, table: string, keys: (string | number)[], values: Row, terms?: Terms): Sql {
  const facts = keys.map((key): Fact => (terms ? [table, key, values, terms] : [table, key, values]));
  if (keys.length > 0) written.set(statement, { table, count: keys.length, appended: 0, facts: async () => facts });
  return statement;
}

/**
 * A store for the requests of an admin whose token is the stored row `token`. Each action is logged with that row, so a
 * token that was stored by hand, used and then deleted still shows.
 */
export function actingBy(store: Store, token: Row | undefined): Store {
  const table = LOGGED.tokens;
  if (token === undefined || table === undefined) return store;
  const withAuthority = (statement: Sql): Sql => {
    const own = written.get(statement);
    if (own?.table !== "audit") return statement;
    const marked: Sql = (writer) => statement(writer);
    const facts = async (): Promise<Fact[]> => [
      ...(await own.facts()),
      ["tokens", await keyOf(table, token), await partsOf(table, token), { isAuthority: true }],
    ];
    written.set(marked, { ...own, count: own.count + 1, facts });
    return marked;
  };
  return { ...store, batch: (statements, isRoutine) => store.batch(statements.map(withAuthority), isRoutine) };
}

/** For writes that the worker does not vouch for, since it took their rows from an archive or the database. */
export const unlogged = (statements: Sql[]): Sql[] => statements.map((statement) => (writer) => statement(writer));

/** How many statements the log adds to this batch. */
export const statementsToLog = (statements: Sql[]): number =>
  Math.ceil(statements.reduce((sum, statement) => sum + (written.get(statement)?.count ?? 0), 0) / FACTS_AN_ENTRY);

async function factsOf(writes: Written[]): Promise<Fact[]> {
  const facts: Fact[][] = [];
  // A key counts back from the last row of its own statement, so the rows that are appended after that move it.
  const later: Record<string, number> = {};
  for (const write of writes.toReversed()) {
    const own = await write.facts();
    for (const fact of own.slice(0, write.appended)) fact[1] = Number(fact[1]) - (later[write.table] ?? 0);
    later[write.table] = (later[write.table] ?? 0) + write.appended;
    facts.unshift(own);
  }
  return facts.flat();
}

const COUNTERS = joined(
  NUMBERED.map((name) => raw(`CAST((SELECT value FROM counters WHERE name = '${name}') AS TEXT)`)),
  " || ' ' || ",
);

/**
 * It goes last in its batch and takes no lock. Two batches that write the same row or counter already wait for each
 * other, so the second sees the first one's entry and takes a higher ordinal. Others may share one.
 */
export async function pendingWrite(key: LogKey, at: Date, facts: Fact[], note?: Note): Promise<Sql> {
  const body = entryBody(at, facts, note);
  return sql`INSERT INTO log_pending (ordinal, mac, body, counters)
    VALUES ((SELECT COALESCE(MAX(ordinal), 0) + 1 FROM log_pending), ${await key.mac(body)}, ${body}, ${COUNTERS})`;
}

export function loggingStore(store: Store, key: LogKey, now: () => Date): Store {
  const log = { key, writes: 0, actions: 0, statements: 0 };
  const withEntries = async (statements: Sql[], writes: Written[], isRoutine?: boolean): Promise<unknown[][]> => {
    const entries = inBatches(await factsOf(writes), () => 1, FACTS_AN_ENTRY);
    const pending = await Promise.all(entries.map((facts) => pendingWrite(key, now(), facts)));
    const rows = await store.batch([...statements, ...pending], isRoutine);
    log.writes += 1;
    if (writes.some(({ table }) => table === "audit")) log.actions += 1;
    return rows.slice(0, statements.length);
  };
  return {
    ...store,
    log,
    batch(statements, isRoutine) {
      const writes = statements.flatMap((statement) => written.get(statement) ?? []);
      log.statements += statements.length + statementsToLog(statements);
      return writes.length === 0 ? store.batch(statements, isRoutine) : withEntries(statements, writes, isRoutine);
    },
  };
}
