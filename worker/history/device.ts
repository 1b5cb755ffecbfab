import { fail, failure, ok, type Result } from "../../shared/failure.ts";
import { LIMITS } from "../../shared/limits.ts";
import type { Snapshot, SourceFailure } from "../../shared/snapshot.ts";
import type { Deps } from "../deps.ts";
import { insertRows, replacing } from "../store/insert.ts";
import { type Sql, sql } from "../store/sql.ts";
import { Ledger, type UnsettledRow, unsettledChanges } from "./ledger.ts";
import { type InstallationRecord, type Position, positionOf } from "./record.ts";

/** Everything that recording a snapshot reads about its device. */
export type DeviceState = {
  id: string;
  /** 0 for a device that has never reported. */
  head: number;
  /** Each source that was ever read, with the position of its last complete reading, or 0. */
  sources: Map<string, Position>;
  failures: SourceFailure[];
  records: Map<string, InstallationRecord>;
  ledger: Ledger;
};

type DeviceRow = { head: number; sources: string; failures: string };

export async function loadDevice(deps: Deps, id: string): Promise<DeviceState> {
  // The head is read first: if a write slips in between these statements, the guard then fails.
  const [devices, installations, unsettled] = (await deps.store.batch([
    sql`SELECT head, sources, failures FROM devices WHERE id = ${id}`,
    sql`SELECT record FROM installations WHERE device = ${id}`,
    unsettledChanges(id, deps.now()),
  ])) as [DeviceRow[], { record: string }[], UnsettledRow[]];
  const { head = 0, sources = "[]", failures = "[]" } = devices[0] ?? {};
  const records = installations.map(({ record }): InstallationRecord => JSON.parse(record));
  return {
    id,
    head,
    sources: new Map(JSON.parse(sources)),
    failures: JSON.parse(failures),
    records: new Map(records.map((record) => [record.installation.id, record])),
    ledger: new Ledger(unsettled),
  };
}

/** Put first in any batch that rests on `loadDevice`. It breaks a constraint if the device was written since. */
export const guardOf = ({ id, head }: DeviceState): Sql =>
  sql`UPDATE devices SET head = CASE WHEN head = ${head} THEN head + 1 END WHERE id = ${id}`;

export function recordWrites(records: InstallationRecord[]): Sql[] {
  const rows = records.map((record) => {
    const { id, device, kind, name, subject, fingerprint, status, present, firstSeenAt, lastSeenAt } =
      record.installation;
    const times = { first_seen_at: firstSeenAt, last_seen_at: lastSeenAt };
    return {
      id,
      device,
      kind,
      name,
      subject,
      fingerprint,
      status,
      present: Number(present),
      ...times,
      record: JSON.stringify(record),
    };
  });
  return insertRows(
    "installations",
    rows,
    replacing("id", ["subject", "fingerprint", "status", "present", "last_seen_at", "record"]),
  );
}

export type Sequence = {
  position: Position;
  epochOrdinal: number;
  latestCounter: number;
  isRetry: boolean;
  lacksEarlier: boolean;
};

/** Gives a row if the worker has recorded the snapshot. Retention drops old receipts, and notes up to which counter. */
const receiptOf = (device: string, { id, epoch, counter }: NonNullable<Snapshot["follows"]>): Sql =>
  sql`SELECT 1 FROM snapshots
    WHERE device = ${device} AND ${id === undefined ? sql`epoch = ${epoch} AND counter = ${counter}` : sql`id = ${id}`}
    UNION ALL SELECT 1 FROM epochs WHERE device = ${device} AND epoch = ${epoch} AND forgotten_through >= ${counter}`;

const START_NEW_EPOCH = "Start a new epoch and send the snapshot again.";

/** Epochs are ordered as the worker first saw them, so that no device's clock matters. Call after `loadDevice`. */
export async function placeInSequence(deps: Deps, device: string, snapshot: Snapshot): Promise<Result<Sequence>> {
  const { id, epoch, counter, follows } = snapshot;
  const [epochs, sameId, samePlace, earlier] = (await deps.store.batch([
    sql`SELECT epoch, ordinal, latest_counter FROM epochs
      WHERE device = ${device} AND (epoch = ${epoch} OR ordinal = (SELECT MAX(ordinal) FROM epochs WHERE device = ${device}))`,
    receiptOf(device, snapshot),
    sql`SELECT id FROM snapshots WHERE device = ${device} AND epoch = ${epoch} AND counter = ${counter}`,
    ...(follows ? [receiptOf(device, follows)] : []),
  ])) as [{ epoch: string; ordinal: number; latest_counter: number }[], unknown[], { id: string }[], unknown[]?];
  const isRetry = sameId.length > 0 || samePlace[0]?.id === id;
  if (!isRetry && samePlace.length > 0) {
    const message = `Another snapshot already has counter ${counter} in this epoch, so this machine was restored or cloned.`;
    return fail(failure("epoch-conflict", message, START_NEW_EPOCH));
  }
  const known = epochs.find((row) => row.epoch === epoch);
  // Filed as late, this snapshot and every one after it would never become the present.
  if (!isRetry && snapshot.isCurrentEpoch && known && epochs.length > 1) {
    const message = "This device has reported in a later epoch, so this machine was restored or cloned.";
    return fail(failure("epoch-conflict", message, START_NEW_EPOCH));
  }
  const epochOrdinal = known?.ordinal ?? (epochs[0]?.ordinal ?? 0) + 1;
  const latestCounter = Math.max(known?.latest_counter ?? 0, counter);
  return ok({
    position: positionOf(epochOrdinal, counter),
    epochOrdinal,
    latestCounter,
    isRetry,
    lacksEarlier: earlier?.length === 0,
  });
}

const FAILURES_KEPT = 50;

function failuresAfter(device: DeviceState, snapshot: Snapshot): SourceFailure[] {
  const retried = new Set([
    ...snapshot.sources.map(({ path }) => path),
    ...snapshot.failures.map(({ source }) => source),
  ]);
  const stillFailing = device.failures.filter(({ source }) => !retried.has(source));
  // A mistyped target is a fault of one command line, not of the device.
  const fresh = snapshot.failures.filter(({ code }) => !/^(target-|nothing-to-scan)/.test(code));
  return [...fresh, ...stillFailing].slice(0, FAILURES_KEPT);
}

/** The guard, and the device's own rows. `device.sources` already includes this snapshot's. */
export function deviceWrites(device: DeviceState, snapshot: Snapshot, sequence: Sequence, now: string): Sql[] {
  const { id } = device;
  const { hostname, platform } = snapshot.device;
  const sources = JSON.stringify(
    [...device.sources].sort((a, b) => b[1] - a[1]).slice(0, 2 * LIMITS.sourcesPerSnapshot),
  );
  const failures = JSON.stringify(failuresAfter(device, snapshot));
  return [
    sql`INSERT INTO devices (id, head, hostname, platform, collector_version, first_seen_at, last_seen_at, failures, sources)
      VALUES (${id}, 1, ${hostname}, ${platform}, ${snapshot.collectorVersion}, ${now}, ${now}, ${failures}, ${sources})
      ON CONFLICT (id) DO UPDATE SET head = CASE WHEN devices.head = ${device.head} THEN devices.head + 1 END,
        hostname = excluded.hostname, platform = excluded.platform, collector_version = excluded.collector_version,
        last_seen_at = excluded.last_seen_at, failures = excluded.failures, sources = excluded.sources`,
    sql`INSERT INTO epochs (device, epoch, ordinal, latest_counter)
      VALUES (${id}, ${snapshot.epoch}, ${sequence.epochOrdinal}, ${sequence.latestCounter})
      ON CONFLICT (device, epoch) DO UPDATE SET latest_counter = excluded.latest_counter`,
    sql`INSERT INTO snapshots (device, epoch, counter, id, taken_at, received_at)
      VALUES (${id}, ${snapshot.epoch}, ${snapshot.counter}, ${snapshot.id}, ${snapshot.takenAt}, ${now})`,
  ];
}
