// Goes through the log's entries in order: applies their facts, and gathers what the log says of itself.
import { type Fact, type Note, readLeaf } from "../../shared/log/entries.ts";
import { NUMBERED } from "../../shared/log/records.ts";
import { counted, timeOf } from "../../shared/text/words.ts";
import type { Alteration, LogEvent } from "../../shared/wire/log.ts";
import { Gaps } from "./gaps.ts";
import { nameOf } from "./naming.ts";
import type { RecordCheck } from "./records.ts";

function wordsFor(note: Note, records: number): string {
  switch (note.is) {
    case "found":
      return `The log began, and sealed ${counted(records, "record")} as it found them. It proves nothing about the time before.`;
    case "accepted":
      return `${note.by} accepted the history as it was, with ${counted(records, "altered record")}: ${note.reason}`;
    case "restarted":
      return `${note.by} had the log thrown away and started again: ${note.reason}`;
    case "new-key":
      return `${note.by} had the worker take over the log with its own key, from ${note.was}${note.unchecked ? `, and with ${counted(note.unchecked, "unsealed write")} that it could not check` : ""}`;
    case "contradicted":
      return `${note.by} held a signed checkpoint that this log does not extend, so history was rolled back or rewritten.`;
  }
}

/** A request that was let in just before its token was revoked may still end afterwards. */
const LONGEST_REQUEST_MILLISECONDS = 5 * 60_000;

export class Replay {
  readonly #records: RecordCheck;
  readonly #ids = new Set<string>();
  /** The highest number that an entry has given out, by table. */
  #numbers: Record<string, number> = {};
  readonly #notes: { entry: number; at: string; note: Note; records: number }[] = [];
  readonly gaps: Gaps;
  /** What the order of the entries shows. An admin's acceptance settles all that comes before it. */
  alterations: Alteration[] = [];
  /** Of the last entry that was applied strictly. */
  sealedAt?: string;

  constructor(records: RecordCheck) {
    this.#records = records;
    this.gaps = new Gaps(records);
  }

  /**
   * Only the worker can tell its own waiting entries from forged ones, so they explain records but prove nothing. Says
   * false for one that was sealed while the history was being read.
   */
  applyUnsealed(leaf: string): boolean {
    try {
      const { id, at, note, facts, counters } = readLeaf(leaf);
      if (this.#ids.has(id)) return false;
      if (note === undefined)
        for (const fact of facts) this.#records.apply(this.#placed(fact, counters), at, "lenient");
    } catch {
      // What is no entry explains nothing.
    }
    return true;
  }

  /** Throws if the leaf is not an entry. */
  apply(entry: number, leaf: string, isLenient: boolean): void {
    const { id, at, note, facts, counters } = readLeaf(leaf);
    if (this.#ids.has(id)) {
      this.alterations.push({ kind: "inserted", record: `log entry ${entry}`, message: "It repeats an earlier one." });
      return;
    }
    this.#ids.add(id);
    if (!isLenient) this.sealedAt = at;
    if (!isLenient) for (const fact of facts) if (fact[3]?.isAuthority) this.#checkAuthority(fact, at);
    const force = isLenient ? "lenient" : note?.is === "accepted" ? "overriding" : "strict";
    for (const fact of facts) this.#records.apply(note ? fact : this.#placed(fact, counters), at, force);
    if (!isLenient) this.gaps.reach(counters);
    const lost = note?.is === "accepted" ? this.gaps.countUpTo(counters) : 0;
    if (note?.is === "found" || note?.is === "accepted") this.gaps.settle(counters);
    if (note) this.#note(entry, at, note, facts.length + lost);
    if (note?.is === "accepted") [this.alterations, this.#numbers] = [[], {}];
  }

  #checkAuthority([table, key, parts]: Fact, at: string): void {
    const { logged } = this.#records.at(table, key);
    const wasRevoked = Date.parse(at) - Date.parse(String(logged.revoked_at)) > LONGEST_REQUEST_MILLISECONDS;
    if (logged.row === parts?.row && !wasRevoked) return;
    const kind = logged.row ? "edited" : "inserted";
    const message = `It acted as an admin on ${timeOf(at)}, when it had been ${kind} in the database.`;
    this.alterations.push({ kind, record: `token ${key}`, message });
  }

  /** Gives an appended record the number that the database gave it. */
  #placed(fact: Fact, counters: number[]): Fact {
    const [table, offset, parts] = fact;
    if (typeof offset !== "number" || offset > 0) return fact;
    const number = (counters[NUMBERED.indexOf(table)] ?? 0) + offset;
    const record = this.#records.at(table, number);
    // While a log starts again, a record can be both found and logged by its own write.
    if (record.logged.row && record.logged.row !== parts?.row) {
      const message = "It was removed, and its number was then given to another.";
      this.alterations.push({ kind: "removed", record: nameOf({ ...record, about: undefined }), message });
    } else if (number <= (this.#numbers[table] ?? 0)) {
      this.alterations.push({ kind: "reordered", record: nameOf(record), message: "It was numbered out of turn." });
    }
    this.#numbers[table] = number;
    return [table, number, parts];
  }

  #note(entry: number, at: string, note: Note, records: number): void {
    const last = this.#notes.at(-1);
    if (note.is === "found" && last?.note.is === "found") last.records += records;
    else this.#notes.push({ entry, at, note, records });
    if (note.is === "contradicted") {
      this.alterations.push({ kind: "rolled-back", record: "the log", message: wordsFor(note, records) });
    }
  }

  events(): LogEvent[] {
    return this.#notes.map(({ entry, at, note, records }) => ({ entry, at, message: wordsFor(note, records) }));
  }
}
