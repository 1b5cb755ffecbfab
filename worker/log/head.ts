// The one row that says how far the log has come. The worker goes on only from a head that it wrote itself.
import { signCheckpoint, verifierKey } from "../../shared/log/checkpoint.ts";
import { append, type Frontier, rootOf } from "../../shared/log/merkle.ts";
import type { Acceptance } from "../../shared/wire/log.ts";
import type { LogKey } from "../store/log-key.ts";
import { type EntryRow, entryWrites, type HeadRow, headWrite } from "../store/queries/log.ts";
import type { Sql, Value } from "../store/sql.ts";

export type LogState = {
  origin: string;
  frontier: Frontier;
  /** While records from before the log are being sealed: the tables left, the first one's last key, and the counters. */
  finding?: { tables: string[]; after: Value[]; counters: string };
  /** The last time that an admin took the history as it was. */
  accepted?: Acceptance;
};

const macOf = (key: LogKey, { checkpoint, signed_by, state }: Omit<HeadRow, "mac">): Promise<string> =>
  key.mac(JSON.stringify(["head", checkpoint, signed_by, state]));

/** Undefined unless this key wrote it. */
export const ownState = async (key: LogKey, head: HeadRow | undefined): Promise<LogState | undefined> =>
  head && head.mac === (await macOf(key, head)) ? JSON.parse(head.state) : undefined;

/** The writes that add `leaves` to the log that `state` describes, in place of the head that `was` read. */
export async function extension(
  key: LogKey,
  was: HeadRow | undefined,
  state: LogState,
  leaves: string[],
): Promise<{ head: HeadRow; state: LogState; writes: Sql[] }> {
  const [{ origin }, frontier, signer] = [state, structuredClone(state.frontier), await key.signer()];
  const rows: EntryRow[] = [];
  for (const leaf of leaves) rows.push({ seq: frontier.size, leaf, hashes: (await append(frontier, leaf)).join(" ") });
  const next = { ...state, frontier };
  const signed = {
    checkpoint: await signCheckpoint({ origin, size: frontier.size, root: await rootOf(frontier.hashes) }, signer),
    signed_by: await verifierKey(origin, signer.publicKey),
    state: JSON.stringify(next),
  };
  const head = { ...signed, mac: await macOf(key, signed) };
  return { head, state: next, writes: [headWrite(head, was), ...entryWrites(rows)] };
}
