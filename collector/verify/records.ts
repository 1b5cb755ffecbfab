// Holds each stored record against what the log's entries say became of it.
import type { Fact } from "../../shared/log/entries.ts";
import { keyOf, LOGGED, type LoggedTable, partsOf } from "../../shared/log/records.ts";
import type { ArchivePart } from "../../shared/wire/archive.ts";
import type { RecordParts } from "../../shared/wire/log.ts";
import type { ContentFault } from "./content.ts";

type Row = ArchivePart["rows"][number];

export type Tracked = {
  table: string;
  key: string | number;
  /** As it is stored. Absent if it is not. */
  found?: RecordParts;
  /** What it is about, in its own words. */
  about?: string;
  /** As the log last has it, and when it was first logged. `row` is absent or null if it should not be there. */
  logged: RecordParts;
  loggedAt?: string;
  /** The parts in which it differs from every state that the log allows. */
  wrong: string[];
};

const ABOUT: Record<string, (row: Row) => string> = {
  changes: ({ name }) => `${name}`,
  versions: ({ name }) => `${name}`,
  reviews: ({ subject }) => `${subject}`,
  decisions: ({ action, decided_by }) => `${action} by ${decided_by}`,
  audit: ({ action, actor }) => `${action} by ${actor}`,
  tokens: ({ role, name }) => `${role}, ${name}`,
  enrolment_keys: ({ name }) => `${name}`,
};

export const loggedTable = (name: string): LoggedTable | undefined =>
  Object.hasOwn(LOGGED, name) ? LOGGED[name] : undefined;

/** How firmly an entry's facts hold: `overriding` for an admin's, `lenient` if the record may have been read before it. */
export type Force = "overriding" | "strict" | "lenient";

export class RecordCheck {
  readonly #records = new Map<string, Tracked>();
  /** Rows whose key an earlier row of the same archive has. */
  readonly doubles: Tracked[] = [];
  size = 0;

  at(table: string, key: string | number): Tracked {
    const record = this.#records.get(`${table} ${key}`) ?? { table, key, logged: {}, wrong: [] };
    this.#records.set(`${table} ${key}`, record);
    return record;
  }

  async take(name: string, row: Row): Promise<void> {
    const table = loggedTable(name);
    if (table === undefined) return;
    const record = this.at(name, await keyOf(table, row));
    const found = await partsOf(table, row);
    const read = { found, about: ABOUT[name]?.(row), wrong: Object.keys(found) };
    if (record.found) this.doubles.push({ ...record, ...read, logged: {} });
    else Object.assign(record, read);
    this.size += 1;
  }

  /** A fault is an alteration unless an admin has accepted exactly that state. */
  takeFault({ table, key, digest, name }: ContentFault): void {
    const found = digest === undefined ? undefined : { row: digest };
    Object.assign(this.at(table, key), { found, about: name, logged: { row: key }, wrong: ["row"] });
  }

  /** Call it for each fact in the log's order, once every row has been taken. `key` must be absolute. */
  apply([name, key, written, terms = {}]: Fact, at: string, force: Force): void {
    const table = loggedTable(name);
    if (terms.isAuthority) return;
    if (terms.from !== undefined && !this.at(name, terms.from).logged.row) return;
    // Content that was accepted as damaged and has been mended since is right by its name.
    if (table === undefined && !this.#records.has(`${name} ${key}`)) return;
    const record = this.at(name, key);
    const mayHaveLost = force !== "overriding" && table?.keepsFirst === true && Boolean(record.logged.row);
    record.loggedAt ??= at;
    for (const [part, value] of Object.entries(written ?? { row: null })) {
      const rises = mayHaveLost && part === table?.rising;
      if (rises && Number(value) <= Number(record.logged[part])) continue;
      const isPossible = force === "lenient" || terms.ifAny || (mayHaveLost && !rises);
      const isSame = (record.found?.[part] ?? null) === value;
      if (isSame) record.wrong = record.wrong.filter((other) => other !== part);
      else if (!isPossible && !record.wrong.includes(part)) record.wrong.push(part);
      if (isSame || !isPossible || !(part in record.logged)) record.logged[part] = value;
    }
  }

  /** In order, the numbers that a row or an entry has. */
  numbersIn(name: string): number[] {
    const known = [...this.#records.values()].filter(
      ({ table, found, loggedAt }) => table === name && (found || loggedAt),
    );
    return known.map(({ key }) => Number(key)).sort((a, b) => a - b);
  }

  altered(): Tracked[] {
    return [...this.#records.values()].filter(({ found, wrong }) => (found ? wrong.length > 0 : wrong.includes("row")));
  }
}
