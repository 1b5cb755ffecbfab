import { ok, type Result } from "../../shared/failure.ts";
import type { SnapshotResult } from "../../shared/result.ts";
import type { Snapshot } from "../../shared/snapshot.ts";
import { withAccepted } from "../../shared/unread.ts";
import { loadRulings } from "../decisions/in-force.ts";
import { rulingsOf } from "../decisions/rulings.ts";
import type { Deps } from "../deps.ts";
import { Analyst } from "../findings/analyst.ts";
import { distinctDetections, findingsOf } from "../findings/finding.ts";
import { findingWrites } from "../findings/stored.ts";
import { sourceId } from "../fingerprint/identity.ts";
import { alertWrites } from "../fleet/alerts/alerts.ts";
import { findingAlerts } from "../fleet/alerts/findings.ts";
import { wordingApprovals } from "../fleet/approve-wording.ts";
import { retryingConflicts } from "../store/store.ts";
import { changeWrites, versionWrites } from "./append.ts";
import { applySnapshot } from "./apply.ts";
import { admitNamedManifests, admitReplacedManifests, markUnanalysed, POSTPONED, takenNow } from "./bounds.ts";
import { carryDecisions } from "./carry-decisions.ts";
import { describeSteps } from "./describe.ts";
import { deviceWrites, loadDevice, placeInSequence, recordWrites } from "./device.ts";
import { Library } from "./library.ts";
import { receiveObservations } from "./receive.ts";
import { snapshotResult } from "./snapshot-result.ts";

/** Records one collector run for `deviceId`, all of it or none, and says where the device now stands. */
export async function recordSnapshot(
  deps: Deps,
  deviceId: string,
  snapshot: Snapshot,
): Promise<Result<SnapshotResult>> {
  const { store } = deps;
  const library = new Library(deps);
  const analyst = new Analyst(deps, library);
  const admitted = await admitNamedManifests(deps, snapshot);
  if (!admitted.ok) return admitted;
  const received = await receiveObservations(library, deviceId, snapshot);
  if (!received.ok) return received;
  const seen = received.value;
  const sources = await Promise.all(
    snapshot.sources.map(async ({ user, path, complete }) => ({ id: await sourceId(user, path), complete })),
  );
  // The slow part, which may call a judge, is done before the device is read, to keep the window for conflicts short.
  await library.save();
  await analyst.analyseManifests(seen.map(({ manifest }) => manifest));

  return retryingConflicts(async () => {
    const device = await loadDevice(deps, deviceId);
    const sequence = await placeInSequence(deps, deviceId, snapshot);
    if (!sequence.ok) return sequence;
    const { position, isRetry, latestCounter, lacksEarlier } = sequence.value;
    const now = deps.now().toISOString();
    const known = new Set(device.records.keys());
    const occasion = { library, device: deviceId, position, redactor: snapshot.redactorVersion, now };
    const replaced = await admitReplacedManifests(deps, device, { seen, sources });
    if (!replaced.ok) return replaced;
    const { postponed, ...taken } = await takenNow(library, device, { seen, sources });
    const steps = isRetry ? [] : await applySnapshot(device, occasion, taken.seen, taken.sources);

    const records = isRetry ? seen.flatMap(({ id }) => device.records.get(id) ?? []) : steps.map((step) => step.record);
    const analyses = await analyst.assess(records, [...device.records.values()]);
    await carryDecisions(deps, library, steps);
    const rulings = rulingsOf(
      await loadRulings(
        store,
        records.map((r) => r.installation.subject),
        deps.now(),
      ),
    );

    if (!isRetry) {
      for (const { installation } of records.filter(({ installation }) => installation.failures.some((f) => f.file))) {
        const { items } = library.manifest(installation.fingerprint);
        installation.failures = withAccepted(installation.failures, rulings.acceptedAmong(installation.subject, items));
      }
      for (const { installation } of records) markUnanalysed(installation, analyses.get(installation.id));
      const detections = new Map([...analyses].map(([id, analysis]) => [id, distinctDetections(analysis.detections)]));
      const changes = await describeSteps(
        { deps, library, analyst, ledger: device.ledger, rulings },
        steps,
        detections,
      );
      const assessed = await Promise.all(
        records.map(async (record) => {
          const { installation } = record;
          return {
            record,
            findings: await findingsOf(detections.get(installation.id) ?? [], installation, installation.id),
          };
        }),
      );
      const alerts = await findingAlerts(deps, { hostname: snapshot.device.hostname, assessed, changes, rulings });
      await library.save();
      await store.batch([
        ...deviceWrites(device, snapshot, sequence.value, now),
        ...(await findingWrites(assessed, now)),
        ...recordWrites(records),
        ...device.ledger.writes(),
        // These lock counters that all devices share, so they come last.
        ...(await changeWrites(changes, now)),
        ...versionWrites(steps, now),
        ...(await wordingApprovals(deps, changes, new Date(now))),
        ...alertWrites(alerts, new Date(now)),
      ]);
    }
    // Their findings come from their manifests alone, and a retry must say so again.
    for (const { id } of postponed) analyses.set(id, { detections: [], failures: [POSTPONED] });
    const outcome = { library, analyst, device, seen, sources, known, analyses, rulings };
    const continuity = { latestCounter, lacksEarlier, isNewDevice: device.head === 0 };
    return ok({ device: deviceId, ...continuity, ...(await snapshotResult(deps, outcome)) });
  });
}
