// Checks a history against its signed log, from the pages of an export. It takes the worker's word for nothing.
import { type Checkpoint, isSignedBy, readCheckpoint } from "../../shared/log/checkpoint.ts";
import { leafOf, readCounters } from "../../shared/log/entries.ts";
import { LOG_START } from "../../shared/log/records.ts";
import { counted } from "../../shared/text/words.ts";
import type { ArchivePart } from "../../shared/wire/archive.ts";
import type { Alteration, Amendment, Verification } from "../../shared/wire/log.ts";
import { ContentCheck } from "./content.ts";
import { alterationsOf } from "./naming.ts";
import { RecordCheck } from "./records.ts";
import { Replay } from "./replay.ts";
import { checkTree, type StoredEntry } from "./tree.ts";

export type Trust = {
  /** A checkpoint that one of these signed is believed. With none, the most that can be said is `unproven`. */
  keys: string[];
  /** Checkpoints that the log must extend, each with where it is from. */
  earlier: { checkpoint: Checkpoint; source: string; mayBeLater?: boolean }[];
};

/** `amendments` say how each altered record stands now, for an admin who accepts that. */
export type Checked = Verification & { amendments: Amendment[] };

const NO_LOG = {
  message: "It has no log, so nothing shows whether it was altered.",
  next: "An archive of an earlier version is sealed when it is imported. A worker on Postgres needs DEFWATCH_LOG_KEY.",
};

const ofTheLog = (kind: Alteration["kind"], message: string): Alteration => ({ kind, record: "the log", message });

export class HistoryCheck {
  readonly #records = new RecordCheck();
  readonly #content = new ContentCheck();
  readonly #entries: StoredEntry[] = [];
  readonly #pending: string[] = [];
  #head?: { checkpoint: string; key: string };
  #start = "";
  #countersAtStart = "";

  /** The parts may come in any order. */
  async take({ table, rows }: ArchivePart): Promise<void> {
    for (const row of rows) {
      const text = (column: string): string => String(row[column] ?? "");
      if (table === LOG_START) [this.#start, this.#countersAtStart] = [text("checkpoint"), text("counters")];
      if (table === "log_head") this.#head = { checkpoint: text("checkpoint"), key: text("signed_by") };
      if (table === "log_entries")
        this.#entries.push({ seq: Number(row.seq), leaf: text("leaf"), hashes: text("hashes") });
      if (table === "log_pending") this.#pending.push(leafOf(text("body"), text("counters")));
      await this.#records.take(table, row);
      await this.#content.take(table, row);
    }
  }

  /** What the log calls itself. */
  get origin(): string | undefined {
    return readCheckpoint(this.#head?.checkpoint ?? "")?.origin;
  }

  async finish({ keys, earlier }: Trust): Promise<Checked> {
    const counts = { records: this.#records.size + this.#content.size, entries: 0, events: [], amendments: [] };
    const { checkpoint: note = "", key: claimed = "" } = this.#head ?? {};
    const latest = readCheckpoint(note);
    if (latest === undefined) {
      const wasThere = this.#head !== undefined || this.#entries.length > 0 || this.#start !== "" || earlier.length > 0;
      return wasThere
        ? { ...counts, status: "altered", alterations: [ofTheLog("log-damaged", "Its checkpoint is gone.")] }
        : { ...counts, status: "unproven", alterations: [], unproven: NO_LOG };
    }

    const signerOf = async (signed: string): Promise<string | undefined> => {
      for (const key of keys.length > 0 ? keys : [claimed]) if (await isSignedBy(signed, key)) return key;
      return undefined;
    };
    const key = await signerOf(note);
    // The rows were read after this checkpoint, and before the last. With none, every entry must hold.
    const start = (await signerOf(this.#start)) ? readCheckpoint(this.#start) : undefined;
    const expected: Trust["earlier"] = start
      ? [...earlier, { checkpoint: start, source: "from the start of the reading" }]
      : earlier;
    const entries = this.#entries.filter(({ seq }) => seq >= 0 && seq < latest.size).sort((a, b) => a.seq - b.seq);
    const tree = await checkTree(
      entries,
      latest,
      expected.map(({ checkpoint }) => checkpoint.size),
    );
    const contradicted = expected.filter(({ checkpoint: { origin, size, root }, mayBeLater }) =>
      origin === latest.origin && size > latest.size
        ? !mayBeLater
        : origin !== latest.origin || tree.roots.get(size) !== root,
    );

    const { replay, unsealed } = await this.#replay(entries, start?.size ?? latest.size, tree.alterations);
    const altered = this.#records.altered();
    const alterations = [
      ...(key ? [] : [ofTheLog("signature", "Its checkpoint is not signed with the key that it should be.")]),
      ...tree.alterations,
      // A damaged tree extends nothing, which needs no saying.
      ...(tree.alterations.length > 0 ? [] : contradicted).map(({ source }) =>
        ofTheLog("rolled-back", `It does not extend the checkpoint ${source}.`),
      ),
      ...replay.alterations.filter(({ kind }) => kind !== "rolled-back" || contradicted.length === 0),
      ...alterationsOf([...altered, ...this.#records.doubles]),
      // A damaged tree may have lost the entry that settled a gap.
      ...(tree.alterations.length > 0 ? [] : replay.gaps.alterations()),
    ];
    const unproven = unprovenBy(unsealed, keys.length === 0 ? key : undefined);
    return {
      ...counts,
      status: alterations.length > 0 ? "altered" : unproven ? "unproven" : "whole",
      entries: latest.size,
      sealedAt: replay.sealedAt,
      checkpoint: note,
      key,
      alterations,
      events: replay.events(),
      unproven: alterations.length > 0 ? undefined : unproven,
      amendments: altered.map(({ table, key, found }) => ({ table, key, parts: found })),
    };
  }

  async #replay(
    entries: StoredEntry[],
    strictBelow: number,
    damage: Alteration[],
  ): Promise<{ replay: Replay; unsealed: number }> {
    for (const fault of await this.#content.faults()) this.#records.takeFault(fault);
    const replay = new Replay(this.#records);
    replay.gaps.reach(readCounters(this.#countersAtStart));
    for (const { seq, leaf } of entries) {
      try {
        replay.apply(seq, leaf, seq >= strictBelow);
      } catch {
        damage.push({ kind: "log-damaged", record: `log entry ${seq}`, message: "It cannot be read." });
      }
    }
    const unsealed = this.#pending.filter((leaf) => replay.applyUnsealed(leaf)).length;
    return { replay, unsealed };
  }
}

function unprovenBy(unsealed: number, unknownKey: string | undefined): Verification["unproven"] {
  if (unknownKey !== undefined) {
    return {
      message: `It agrees with its log, but this machine has never seen the key that signed that, so anyone could have made both: ${unknownKey}`,
      next: "Give --key the key that `defwatch verify` prints for the worker that it came from.",
    };
  }
  if (unsealed === 0) return undefined;
  return {
    message: `Nothing that was sealed has been altered, but ${counted(unsealed, "write")} had not been sealed yet.`,
    next: "Verify, or export, through the worker that holds the key.",
  };
}
