import type { Failure } from "../../shared/failure.ts";
import { adviseOnRecords } from "../advisories/installed.ts";
import { findingAlerts } from "../alerts/findings.ts";
import type { Deps } from "../deps.ts";
import { Analyst, analysisDigest } from "../findings/analyst.ts";
import { addCodeFindings } from "../findings/installed-code.ts";
import { indexDecisions } from "../history/decisions.ts";
import { findingsOf } from "../history/findings.ts";
import { alertWrites } from "../store/queries/alerts.ts";
import { ContentStore } from "../store/queries/content.ts";
import { loadDecisionsInForce } from "../store/queries/decisions.ts";
import { devicesAfter } from "../store/queries/devices.ts";
import { type Assessed, findingWrites } from "../store/queries/finding-lists.ts";
import { guardOf, loadDevice } from "../store/queries/ingest.ts";
import { recordWrites } from "../store/queries/installations.ts";
import { retryingConflicts } from "../store/store.ts";
import type { Task } from "../task.ts";

export const DEVICES_A_STEP = 20;
const MILLISECONDS_A_STEP = 10_000;
/**
 * What one device needs with nothing cached: two remote analysers, advisories, code and a new alert. If all of these
 * come at once it is a few short, and the retry finds the analyses cached. More would not fit in a round on D1.
 */
export const STATEMENTS_A_DEVICE = 31;

type DeviceRow = { id: string; hostname: string };

/** Brings a device's findings up to today's rules and advisories. It writes no change and no version: the servers did not change. */
const reanalyseDevice = (deps: Deps, { id, hostname }: DeviceRow): Promise<Failure | undefined> =>
  retryingConflicts(async () => {
    const device = await loadDevice(deps, id);
    const records = [...device.records.values()].filter(({ installation }) => installation.present);
    const contents = new ContentStore(deps);
    const analyses = await new Analyst(deps, contents).assess(records, records);
    await addCodeFindings(deps, records, analyses);
    const { advice } = await adviseOnRecords(deps, contents, records, analyses);
    for (const [id, { detections }] of advice) analyses.get(id)?.detections.push(...detections);
    const assessed: Assessed[] = [];
    for (const record of records) {
      const analysis = analyses.get(record.installation.id);
      // Half an analysis must not clear what a whole one found.
      if (analysis === undefined || analysis.failures.length > 0) continue;
      const findings = await findingsOf(analysis.detections, record.installation, record.installation.id);
      assessed.push({ record, detections: analysis.detections, findings });
    }
    const now = deps.now();
    const before = assessed.map(({ record }) => record.findings?.list);
    const writes = await findingWrites(deps.store, assessed, now.toISOString());
    const rewritten = assessed.filter(({ record }, index) => record.findings?.list !== before[index]);
    if (rewritten.length > 0) {
      const subjects = rewritten.map(({ record }) => record.installation.subject);
      const inForce = indexDecisions(await loadDecisionsInForce(deps.store, subjects, now));
      const alerts = await findingAlerts(deps, { hostname, assessed: rewritten, changes: [], inForce });
      await deps.store.batch([
        guardOf(device),
        ...writes,
        ...recordWrites(rewritten.map(({ record }) => record)),
        ...alertWrites(alerts, now),
      ]);
    }
    return [...analyses.values()].flatMap(({ failures }) => failures)[0];
  });

/** As many of the first `DEVICES_A_STEP` as time and statements allow, and at least one. */
export async function reanalyseSome(
  deps: Deps,
  devices: DeviceRow[],
  statementsLeft: () => number,
): Promise<{ done: number; failure?: Failure }> {
  const deadline = deps.now().getTime() + MILLISECONDS_A_STEP;
  const outcomes: (Failure | undefined)[] = [];
  for (const device of devices.slice(0, DEVICES_A_STEP)) {
    outcomes.push(await deps.workload.run("reanalysis", (share) => reanalyseDevice({ ...deps, share }, device)));
    if (deps.now().getTime() > deadline || statementsLeft() < STATEMENTS_A_DEVICE) break;
  }
  return { done: outcomes.length, failure: outcomes.find((outcome) => outcome !== undefined) };
}

/** Goes through every device once for each ruleset. Its cursor is the digest, and then the last device done. */
export const reanalyse: Task = {
  name: "reanalysis",
  restMinutes: 0,
  leastStatements: 1 + STATEMENTS_A_DEVICE,
  async step(deps, _policy, cursor, statementsLeft) {
    const digest = await analysisDigest(deps);
    if (cursor === digest) return { count: 0, hasMore: false, cursor };
    const after = cursor.startsWith(`${digest}/`) ? cursor.slice(digest.length + 1) : "";
    const devices = await devicesAfter(deps.store, after, DEVICES_A_STEP + 1);
    const { done: count, failure } = await reanalyseSome(deps, devices, statementsLeft);
    const hasMore = count < devices.length;
    return { count, hasMore, failure, cursor: hasMore ? `${digest}/${devices[count - 1]?.id}` : digest };
  },
};
