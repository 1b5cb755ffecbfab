import { LIMITS } from "../../../shared/limits.ts";
import type { Snapshot } from "../../../shared/wire/snapshot.ts";
import type { IdentifiedObservation } from "../../history/advance.ts";
import { type DeviceState, failuresAfter, type Receipts, type Run, type Sequence } from "../../history/device.ts";
import type { Step } from "../../history/plan.ts";
import type { InstallationRecord } from "../../history/record.ts";
import { afterRun, receiptsWithRun, recordsOfRun } from "../../history/repeats.ts";
import type { NewChange } from "../../history/review.ts";
import { entryOf, UnsettledChanges, type UnsettledRow } from "../../history/unsettled.ts";
import { type Sql, sql } from "../sql.ts";
import { type Db, type Store, select } from "../store.ts";
import { alertWrites, type NewAlert } from "./alerts.ts";
import { changeWrites, lifecycleWrites, unsettledChanges } from "./changes.ts";
import { type Exposure, exposureWrites } from "./exposed-manifests.ts";
import { recordWrites } from "./installations.ts";
import { sentManifestWrites } from "./manifests.ts";
import { dependencyWrites, spanWrites } from "./packages.ts";
import { type Conditions, conditionsRead, type RepeatOffer, runWrites } from "./repeats.ts";
import { versionWrites } from "./versions.ts";

type DeviceRow = { head: number; sources: string; failures: string } & Run;

// The head is read first: if a write slips in between these statements, the guard then fails.
const deviceReads = (id: string, now: Date): Sql[] => [
  sql`SELECT head, sources, failures, repeat_position AS position, repeats AS count, repeat_id AS "lastId",
    last_seen_at AS "lastSeenAt" FROM devices WHERE id = ${id}`,
  sql`SELECT record FROM installations WHERE device = ${id}`,
  unsettledChanges(id, now),
];

function deviceOfRows(id: string, rows: unknown[][]): DeviceState {
  const [devices, installations, unsettled] = rows as [DeviceRow[], { record: string }[], UnsettledRow[]];
  const [row] = devices;
  const { head = 0, sources = "[]", failures = "[]" } = row ?? {};
  const records = installations.map(({ record }): InstallationRecord => JSON.parse(record));
  const device: DeviceState = {
    id,
    head,
    sources: new Map(JSON.parse(sources)),
    failures: JSON.parse(failures),
    records: new Map(records.map((record) => [record.installation.id, record])),
    unsettled: new UnsettledChanges(unsettled.map(entryOf)),
  };
  if (row === undefined || row.count === 0) return device;
  const { position, count, lastId, lastSeenAt } = row;
  return afterRun(device, { position, count, lastId, lastSeenAt });
}

/** Put first in any batch that rests on `loadDevice`. It breaks a constraint if the device was written since. */
export const guardOf = ({ id, head }: DeviceState): Sql =>
  sql`UPDATE devices SET head = CASE WHEN head = ${head} THEN head + 1 END, repeat_key = NULL WHERE id = ${id}`;

/**
 * Gives a row if the worker has recorded the snapshot. Retention drops old receipts, and notes up to which counter. A run
 * of repeats has one receipt, after them all.
 */
const receiptOf = (device: string, { id, epoch, counter }: NonNullable<Snapshot["follows"]>): Sql =>
  sql`SELECT 1 FROM snapshots
    WHERE device = ${device} AND ${id === undefined ? sql`epoch = ${epoch} AND counter = ${counter}` : sql`id = ${id}`}
    UNION ALL SELECT 1 FROM epochs WHERE device = ${device} AND epoch = ${epoch} AND forgotten_through >= ${counter}
    UNION ALL SELECT 1 FROM (SELECT counter - repeats AS start FROM snapshots
      WHERE device = ${device} AND epoch = ${epoch} AND counter > ${counter} ORDER BY counter LIMIT 1) run WHERE start < ${counter}`;

/** The guard, and the device's own rows. `device.sources` already includes this snapshot's. */
function deviceWrites({ device, snapshot, sequence, now, offer }: Commit): Sql[] {
  const { id } = device;
  const { hostname, platform } = snapshot.device;
  const sources = JSON.stringify(
    [...device.sources].sort((a, b) => b[1] - a[1]).slice(0, 2 * LIMITS.sourcesPerSnapshot),
  );
  const failures = JSON.stringify(failuresAfter(device, snapshot));
  return [
    sql`INSERT INTO devices (id, head, hostname, platform, collector_version, first_seen_at, last_seen_at, failures, sources,
        repeat_position, repeat_id, repeat_key, repeat_until)
      VALUES (${id}, 1, ${hostname}, ${platform}, ${snapshot.collectorVersion}, ${now}, ${now}, ${failures}, ${sources},
        ${offer ? sequence.position : -1}, ${snapshot.id}, ${offer ? offer.key + offer.stamp : null}, ${offer?.until ?? null})
      ON CONFLICT (id) DO UPDATE SET head = CASE WHEN devices.head = ${device.head} THEN devices.head + 1 END,
        hostname = excluded.hostname, platform = excluded.platform, collector_version = excluded.collector_version,
        last_seen_at = excluded.last_seen_at, failures = excluded.failures, sources = excluded.sources,
        repeat_position = excluded.repeat_position, repeats = 0, repeat_id = excluded.repeat_id,
        repeat_key = excluded.repeat_key, repeat_until = excluded.repeat_until`,
    ...(device.run ? runWrites(id, device.run) : []),
    sql`INSERT INTO epochs (device, epoch, ordinal, latest_counter)
      VALUES (${id}, ${snapshot.epoch}, ${sequence.epochOrdinal}, ${sequence.latestCounter})
      ON CONFLICT (device, epoch) DO UPDATE SET latest_counter = excluded.latest_counter`,
    sql`INSERT INTO snapshots (device, epoch, counter, id, taken_at, received_at)
      VALUES (${id}, ${snapshot.epoch}, ${snapshot.counter}, ${snapshot.id}, ${snapshot.takenAt}, ${now})`,
  ];
}

export async function loadDevice(db: Db, id: string): Promise<DeviceState> {
  return deviceOfRows(id, await db.store.batch(deviceReads(id, db.now())));
}

export type ReadForIngest = { before: DeviceState; receipts: Receipts; conditions: Conditions };

/** The device, and what the store knows of the snapshot's place in its sequence, in one round trip. */
export async function loadForIngest(db: Db, device: string, snapshot: Snapshot): Promise<ReadForIngest> {
  const { epoch, counter, follows } = snapshot;
  const reads = deviceReads(device, db.now());
  const [conditions = [], ...rows] = await db.store.batch([
    conditionsRead(db.now()),
    ...reads,
    sql`SELECT epoch, ordinal, latest_counter AS "latestCounter" FROM epochs
      WHERE device = ${device} AND (epoch = ${epoch} OR ordinal = (SELECT MAX(ordinal) FROM epochs WHERE device = ${device}))`,
    receiptOf(device, snapshot),
    sql`SELECT id FROM snapshots WHERE device = ${device} AND epoch = ${epoch} AND counter = ${counter}`,
    ...(follows ? [receiptOf(device, follows)] : []),
  ]);
  const [epochs, sameId, samePlace, earlier] = rows.slice(reads.length) as [
    Receipts["epochs"],
    unknown[],
    { id: string }[],
    unknown[]?,
  ];
  const receipts = {
    epochs,
    isRecorded: sameId.length > 0,
    idAtCounter: samePlace[0]?.id,
    lacksEarlier: earlier?.length === 0,
  };
  const before = deviceOfRows(device, rows);
  return {
    before,
    receipts: before.run ? receiptsWithRun(receipts, before.run, snapshot) : receipts,
    conditions: conditions[0] as Conditions,
  };
}

export async function latestCounter(store: Store, device: string, epoch: string): Promise<number> {
  const statement = sql`SELECT latest_counter FROM epochs WHERE device = ${device} AND epoch = ${epoch}`;
  return (await select<{ latest_counter: number }>(store, statement))[0]?.latest_counter ?? 0;
}

type Commit = {
  snapshot: Snapshot;
  sequence: Sequence;
  now: string;
  device: DeviceState;
  owner?: string;
  seen: IdentifiedObservation[];
  /** In the order of `seen`. */
  exposures: (Exposure | undefined)[];
  steps: Step[];
  records: InstallationRecord[];
  findingLists: Sql[];
  changes: NewChange[];
  approvals: Sql[];
  alerts: NewAlert[];
  offer?: RepeatOffer;
};

/** Everything that one snapshot adds to history, as one batch. It throws `Conflict` if the device was written meanwhile. */
export async function commitSnapshot(store: Store, commit: Commit, alongside: Sql[]): Promise<void> {
  const { snapshot, device, records, now } = commit;
  const inFull = commit.seen.map(({ manifest }, index) =>
    "definitions" in (snapshot.observations[index] ?? {}) ? manifest : undefined,
  );
  await store.batch([
    ...alongside,
    ...deviceWrites(commit),
    ...sentManifestWrites(commit.owner, inFull),
    ...exposureWrites(inFull, commit.exposures),
    ...commit.findingLists,
    ...dependencyWrites(commit.seen),
    ...(await spanWrites(records, now)),
    ...recordWrites([...new Set([...records, ...recordsOfRun(device)])]),
    ...lifecycleWrites(device.unsettled.moves),
    // These lock counters that all devices share, so they come last.
    ...(await changeWrites(commit.changes, now)),
    ...versionWrites(commit.steps, now),
    ...commit.approvals,
    ...alertWrites(commit.alerts, new Date(now)),
  ]);
}
