// The database numbers some records without gaps. A number that no entry and no row has was a record that was deleted
// together with its entry, before that was sealed.
import { LOGGED, NUMBERED } from "../../shared/log/records.ts";
import type { Alteration } from "../../shared/wire/log.ts";
import type { RecordCheck } from "./records.ts";

type Gap = { table: string; first: number; last: number };

function alterationOf({ table, first, last }: Gap): Alteration {
  const record = `${LOGGED[table]?.noun} ${first === last ? first : `${first} to ${last}`}`;
  const message =
    first === last
      ? "Its number was given out, and both it and its entry in the log are gone."
      : "Their numbers were given out, and both they and their entries in the log are gone.";
  return { kind: "removed", record, message };
}

/** Its methods take the counters of `NUMBERED`, in that order. */
export class Gaps {
  readonly #records: RecordCheck;
  #settled: number[] = [];
  #reached: number[] = [];

  constructor(records: RecordCheck) {
    this.#records = records;
  }

  /** Every number up to these was given out before the history was read. */
  reach(counters: number[]): void {
    this.#reached = NUMBERED.map((_, index) => Math.max(counters[index] || 0, this.#reached[index] ?? 0));
  }

  /** The log began here, or an admin accepted the history, so it answers for no gap up to these. */
  settle(counters: number[]): void {
    this.#settled = counters;
  }

  /** How many records are missing up to these, since the last were settled. */
  countUpTo(counters: number[]): number {
    return this.#upTo(counters).reduce((sum, { first, last }) => sum + last - first + 1, 0);
  }

  alterations(): Alteration[] {
    return this.#upTo(this.#reached).map(alterationOf);
  }

  #upTo(counters: number[]): Gap[] {
    return NUMBERED.flatMap((table, index) => {
      const end = (counters[index] ?? 0) + 1;
      const gaps: Gap[] = [];
      let last = this.#settled[index] ?? 0;
      for (const number of [...this.#records.numbersIn(table).filter((known) => known < end), end]) {
        if (number > last + 1) gaps.push({ table, first: last + 1, last: number - 1 });
        last = Math.max(last, number);
      }
      return gaps;
    });
  }
}
