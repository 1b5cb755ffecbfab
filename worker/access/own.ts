import type { Decision, DecisionTarget } from "../../shared/decision.ts";
import { SubjectKind } from "../../shared/definition.ts";
import { fail, ok, type Result } from "../../shared/failure.ts";
import type { Timeline } from "../../shared/installation.ts";
import type { SnapshotResult } from "../../shared/result.ts";
import type { ManifestReceipt, ManifestUpload, Snapshot } from "../../shared/snapshot.ts";
import type { Deps } from "../deps.ts";
import { deviceOf } from "../fingerprint/identity.ts";
import { receiveManifests, unknownManifests } from "../history/receive.ts";
import { recordSnapshot } from "../history/record-snapshot.ts";
import { insertRows, KEEP_EXISTING } from "../store/insert.ts";
import { anyOf, sql } from "../store/sql.ts";
import { select, write } from "../store/store.ts";
import { checkDeviceLimit } from "./machines.ts";

// Content is stored once for the whole fleet. If a device could name a manifest that only another had sent, the answer
// would tell it that the manifest exists and what is in it, and its history would then let it read every definition.

const noteSent = (deps: Deps, device: string, manifests: string[]): Promise<void> => {
  const rows = [...new Set(manifests)].sort().map((manifest) => ({ device, manifest }));
  return write(deps.store, insertRows("sent_manifests", rows, KEEP_EXISTING));
};

export async function receiveOwnManifests(
  deps: Deps,
  device: string,
  upload: ManifestUpload,
): Promise<Result<ManifestReceipt>> {
  const receipt = await receiveManifests(deps, upload);
  if (receipt.ok) await noteSent(deps, device, receipt.value.manifests);
  return receipt;
}

/** For a device's token: the snapshot may name only manifests that this device has itself sent in full. */
export async function recordOwnSnapshot(
  deps: Deps,
  device: string,
  snapshot: Snapshot,
): Promise<Result<SnapshotResult>> {
  const named = new Set(snapshot.observations.flatMap((seen) => ("manifest" in seen ? [seen.manifest] : [])));
  const sent = await select(
    deps.store,
    sql`SELECT manifest FROM sent_manifests WHERE device = ${device} AND manifest IN ${anyOf(named)}`,
  );
  if (sent.length < named.size) return fail(unknownManifests(named.size - sent.length));
  const machine = await deviceOf(snapshot, device);
  const allowed = await checkDeviceLimit(deps, device, machine);
  if (!allowed.ok) return allowed;
  const result = await recordSnapshot(deps, machine, snapshot);
  if (!result.ok) return result;
  const manifests = result.value.observations.map(({ manifest }) => manifest);
  await noteSent(
    deps,
    device,
    manifests.filter((manifest) => !named.has(manifest)),
  );
  return ok(result.value);
}

/** Decisions about a subject also name versions that only other devices have, and call it what they call it. */
export async function ownDecisions(deps: Deps, device: string, { decisions, versions }: Timeline): Promise<Decision[]> {
  const named = anyOf(decisions.flatMap(({ targets }) => targets.flatMap(({ fingerprint }) => fingerprint ?? [])));
  const shown = sql`SELECT manifest FROM versions WHERE device = ${device}
    UNION SELECT fingerprint FROM installations WHERE device = ${device}`;
  const rows = await select<{ fingerprint: string }>(
    deps.store,
    sql`SELECT fingerprint FROM manifests WHERE fingerprint IN ${named} AND fingerprint IN (${shown})
      UNION SELECT fingerprint FROM manifest_items WHERE fingerprint IN ${named} AND manifest IN (${shown})
      UNION SELECT r.outcome FROM changes c JOIN reviews r ON r.id = c.review
        WHERE c.device = ${device} AND r.outcome IN ${named}`,
  );
  const own = new Set([undefined, ...rows.map(({ fingerprint }) => fingerprint)]);
  const names = new Map(versions.map(({ subject, name }) => [subject, name]));
  const renamed = (target: DecisionTarget): DecisionTarget =>
    SubjectKind.safeParse(target.itemKind).success ? { ...target, item: names.get(target.subject ?? "") } : target;
  return decisions
    .map((decision) => ({
      ...decision,
      targets: decision.targets.filter(({ fingerprint }) => own.has(fingerprint)).map(renamed),
    }))
    .filter(({ targets }) => targets.length > 0);
}
