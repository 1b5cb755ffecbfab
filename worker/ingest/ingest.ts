// The one way from an upload into history: admit, recognise, redact, fingerprint, read, plan, assess, commit, answer.

import { ok, type Result } from "../../shared/failure.ts";
import type { SnapshotAnswer, SnapshotResult } from "../../shared/wire/result.ts";
import type { ManifestReceipt, ManifestUpload, Snapshot } from "../../shared/wire/snapshot.ts";
import { withTokenUse } from "../access/token-use.ts";
import { alertsOnArrival } from "../alerts/advisories.ts";
import { findingAlerts } from "../alerts/findings.ts";
import type { Deps } from "../deps.ts";
import { Analyst } from "../findings/analyst.ts";
import { placeInSequence } from "../history/device.ts";
import { deviceOf } from "../history/fingerprint/identity.ts";
import { type Observed, planSnapshot, recordsNeeded } from "../history/plan.ts";
import { POSTPONED, takenNow } from "../history/postpone.ts";
import { ContentStore } from "../store/queries/content.ts";
import { type Exposure, exposureWrites } from "../store/queries/exposed-manifests.ts";
import { findingWrites } from "../store/queries/finding-lists.ts";
import { commitSnapshot, loadForIngest, type ReadForIngest } from "../store/queries/ingest.ts";
import { sentManifestWrites } from "../store/queries/manifests.ts";
import { retryingConflicts, write } from "../store/store.ts";
import { together } from "../store/together.ts";
import { answerFor } from "./answer.ts";
import { policyApprovals } from "./approve-by-policy.ts";
import { assessRecords } from "./assess.ts";
import { carryDecisions, carryToSubjects } from "./carry-decisions.ts";
import { describeSteps } from "./describe.ts";
import { checkUploader, type IngestTools, loadReplaced, manifestsNamedIn, receiveObservations } from "./receive.ts";
import { type Lesson, learn, lessonsIn, type Recognition, recognisedManifests, withRecognised } from "./recognise.ts";
import {
  earlierExposures,
  exposureAlerts,
  inSentNames,
  type Renamed,
  redactManifests,
  redactUpload,
  renamedIn,
} from "./redact.ts";
import { confirmRepeat, repeatOffer } from "./repeat.ts";

/** `owner` is the device that the uploader's token speaks for. An admin's token speaks for any, and has none. */
export async function ingestSnapshot(
  deps: Deps,
  owner: string | undefined,
  upload: Snapshot,
  recognition: Recognition,
): Promise<Result<SnapshotAnswer>> {
  const device = await deviceOf(upload, owner);
  const repeated = await confirmRepeat(deps, owner, device, upload);
  if (repeated) return ok({ isUnchanged: true, ...repeated });
  const contents = new ContentStore(deps);
  const manifests = [...manifestsNamedIn(upload), ...recognisedManifests(recognition)];
  const [allowed, lost, exposed, first] = await together(
    deps.store,
    (store) => checkUploader({ ...deps, store }, owner, device, upload),
    (store) => contents.unknownAmong(manifests, store),
    (store) => earlierExposures(store, upload),
    (store) => loadForIngest({ ...deps, store }, device, upload),
  );
  if (!allowed.ok) return allowed;

  const sent = withRecognised(upload, recognition, new Set(lost));
  const redacted = await redactUpload(deps, device, sent, exposed);
  if (!redacted.ok) return redacted;
  const { snapshot, exposures } = redacted.value;
  const [lessons, renamed] = [
    lessonsIn(recognition, sent, snapshot),
    renamedIn(sent.observations, snapshot.observations),
  ];
  // It is not awaited here, so that the definitions as they were sent can be freed.
  return answerTo(
    deps,
    recordSnapshot(deps, device, snapshot, { owner, contents, exposures, first }),
    lessons,
    renamed,
  );
}

async function answerTo(
  deps: Deps,
  recording: Promise<Result<SnapshotResult>>,
  lessons: Lesson[],
  renamed: (Renamed | undefined)[],
): Promise<Result<SnapshotResult>> {
  const result = await recording;
  if (!result.ok) return result;
  learn(deps, lessons, result.value.observations);
  return ok(inSentNames(result.value, renamed));
}

/** What the caller already has. `first` is the device as it was read for the first attempt. */
type Extras = { owner?: string; exposures?: (Exposure | undefined)[]; contents?: ContentStore; first?: ReadForIngest };

/** Records a redacted snapshot, all of it or none, and says what needs a look on that device now. */
export async function recordSnapshot(
  deps: Deps,
  deviceId: string,
  snapshot: Snapshot,
  { owner, exposures, contents = new ContentStore(deps), ...read }: Extras = {},
): Promise<Result<SnapshotResult>> {
  const tools = { deps, contents, analyst: new Analyst(deps, contents) };
  const first = read.first ?? (await loadForIngest(deps, deviceId, snapshot));
  const received = await receiveObservations(tools, deviceId, snapshot);
  if (!received.ok) return received;
  // `contents` has its own copy of each definition now. The rest is not awaited here, so that these can be freed.
  const observations = snapshot.observations.map((seen) =>
    "definitions" in seen ? { ...seen, definitions: [] } : seen,
  );
  return recordReceived(tools, deviceId, { ...snapshot, observations }, received.value, { owner, exposures, first });
}

async function recordReceived(
  tools: IngestTools,
  deviceId: string,
  snapshot: Snapshot,
  observed: Observed,
  { owner, exposures = [], first }: Extras & { first: ReadForIngest },
): Promise<Result<SnapshotResult>> {
  const [{ deps, contents, analyst }, { seen, sources }] = [tools, observed];
  // Analysis is slow, and may call a judge, so it is not done again after a conflict.
  await contents.save();
  await analyst.analyseManifests(seen.map(({ manifest }) => manifest));

  return retryingConflicts(async (attempt) => {
    const { before, receipts } = attempt === 1 ? first : await loadForIngest(deps, deviceId, snapshot);
    const sequence = placeInSequence(receipts, snapshot);
    if (!sequence.ok) return sequence;
    const { position, isRetry, isLatest, latestCounter, lacksEarlier } = sequence.value;
    const context = {
      contents,
      device: deviceId,
      position,
      redactor: snapshot.redactorVersion,
      now: deps.now().toISOString(),
    };
    const needed = recordsNeeded(before, context, observed);
    const loaded = await loadReplaced(tools, needed, snapshot.redactorVersion, seen);
    if (!loaded.ok) return loaded;

    const { postponed, ...taken } = takenNow(contents, before, needed, { seen, sources });
    const { after, steps } = isRetry ? { after: before, steps: [] } : await planSnapshot(before, context, taken);

    const records = isRetry ? seen.flatMap(({ id }) => after.records.get(id) ?? []) : steps.map(({ record }) => record);
    await carryDecisions(deps, contents, steps);
    await carryToSubjects(deps, contents, steps);
    const { analyses, inForce, assessed, advised } = await assessRecords(tools, records, after, seen);

    // What was put off or could not be analysed must be tried again by the next scan.
    const isWhole = postponed.length === 0 && [...analyses.values()].every(({ failures }) => failures.length === 0);
    const mayRepeat = isWhole && isLatest && !isRetry && !lacksEarlier && !exposures.some(Boolean);
    const recording = { owner, snapshot, observed: taken, context, after, conditions: first.conditions };
    const offer = mayRepeat ? await repeatOffer(deps, recording) : undefined;

    const changes = isRetry
      ? []
      : await describeSteps({ ...tools, unsettled: after.unsettled, inForce }, steps, analyses);
    if (!isRetry) {
      const { hostname } = snapshot.device;
      const [findingLists, approvals, ...raised] = await together(
        deps.store,
        (store) => findingWrites(store, assessed, context.now),
        (store) => policyApprovals({ ...deps, store }, changes, after.unsettled),
        (store) => findingAlerts({ ...deps, store }, { hostname, assessed, changes, inForce }),
        (store) => alertsOnArrival({ ...deps, store }, hostname, records, advised.advice),
        (store) => exposureAlerts({ ...deps, store }, { id: deviceId, hostname }, seen, exposures, after),
      );
      await contents.save();
      contents.shrink();
      const commit = {
        ...{ snapshot, sequence: sequence.value, now: context.now, device: after, owner, seen, exposures },
        ...{ steps, records, findingLists, changes, approvals, alerts: raised.flat(), offer },
      };
      await withTokenUse(deps, (use) => commitSnapshot(deps.store, commit, use));
    }

    // A postponed entry's findings come from its manifest alone, and a retry must say so again.
    for (const { id } of postponed) analyses.set(id, { detections: [], failures: [POSTPONED] });
    const outcome = { before, device: after, seen, sources, added: changes.length, analyses, inForce, advised };
    const answer = await answerFor(tools, outcome);
    const isRepeatable = offer !== undefined && answer.failures.length === 0;
    return ok({
      device: deviceId,
      latestCounter,
      lacksEarlier,
      isNewDevice: before.head === 0,
      isRepeatable,
      ...answer,
    });
  });
}

/** Stores and analyses a part that goes ahead of its snapshot, which spreads the work over several requests. */
export async function ingestManifests(
  deps: Deps,
  owner: string | undefined,
  sent: ManifestUpload,
): Promise<Result<ManifestReceipt>> {
  const contents = new ContentStore(deps);
  const redacted = await redactManifests(deps, sent);
  const manifests: string[] = [];
  for (const { kind, definitions } of redacted) {
    const received = await contents.receive(kind, definitions);
    if (!received.ok) return received;
    manifests.push(received.value.fingerprint);
  }
  await contents.save();
  await new Analyst(deps, contents).analyseManifests(manifests);
  // The alert for an exposed secret waits for the snapshot that says where it is installed.
  await write(deps.store, [
    ...sentManifestWrites(owner, manifests),
    ...exposureWrites(
      manifests,
      redacted.map(({ exposure }) => exposure),
    ),
  ]);
  return ok({ manifests });
}
