// Replays new advisories over history: first one alert for each that anyone has or ever had, then the devices' findings.

import { BUILT_IN } from "../../shared/advisories/built-in.ts";
import { counted } from "../../shared/text/words.ts";
import type { Advisory, ReplayReport } from "../../shared/wire/advisory.ts";
import type { Exposure } from "../../shared/wire/incidents.ts";
import { isSeriousFlaw } from "../advisories/advise.ts";
import { isGraveUse } from "../advisories/in-files.ts";
import { knownAdvisories, matchesOf } from "../advisories/lookup.ts";
import { advisoryAlert, withoutAlert } from "../alerts/advisories.ts";
import type { Deps } from "../deps.ts";
import { idOf } from "../history/fingerprint/identity.ts";
import { exposuresTo } from "../search/exposures.ts";
import { lookUpPackages, soughtBy } from "../search/package-question.ts";
import {
  alertedUpTo,
  awaitingAlerts,
  awaitingFindings,
  devicesAwaiting,
  packagesEverHad,
  type Replay,
  renewedUpTo,
  replayWrites,
  wasEverRun,
} from "../store/queries/advisory-replays.ts";
import { type NewAlert, raise } from "../store/queries/alerts.ts";
import { write } from "../store/store.ts";
import type { Task } from "../task.ts";
import { DEVICES_A_STEP, reanalyseSome, STATEMENTS_A_DEVICE } from "./reanalyse.ts";

const PACKAGES_A_STEP = 20;
const STATEMENTS_AN_ALERT = 23;
const MOST_COUNTED = 1_000;

function whoHas(exposures: Exposure[], isCut: boolean): string {
  const devicesWhere = (test: (exposure: Exposure) => boolean): Set<string> =>
    new Set(exposures.filter(test).map(({ device }) => device));
  const now = devicesWhere(({ current, match }) => current && match !== "possible");
  const ever = devicesWhere(({ match }) => match !== "possible");
  const possibly = devicesWhere(({ device }) => !ever.has(device));
  const more = [
    ever.size > now.size && `${ever.size - now.size} more had it earlier`,
    possibly.size > 0 && `${possibly.size} may have run it, in an unknown version`,
  ];
  return `It is on ${isCut ? "at least " : ""}${[`${counted(now.size, "device")} now`, ...more].filter(Boolean).join("; ")}.`;
}

async function alertFor(deps: Deps, advisory: Advisory): Promise<NewAlert[]> {
  // A search lists every file that names the package. An alert is only for those in which a scan would find it grave.
  const found = await lookUpPackages(deps, [soughtBy(advisory)], (used) =>
    isGraveUse(used, matchesOf({ of: () => [advisory] }, used)),
  );
  const { items, nextCursor } = await exposuresTo(
    deps,
    { definitions: [], manifests: [], ...found },
    { limit: MOST_COUNTED },
  );
  const exposures = items.filter(({ match }) => advisory.isMalware || match === "direct");
  const [first] = exposures;
  if (first === undefined) return [];
  const device = { id: first.device, hostname: first.hostname };
  return [await advisoryAlert(advisory, whoHas(exposures, nextCursor !== null), { device, subject: first.subject })];
}

/** Takes the package's next advisory that is worth an alert. Says whether that was its last. */
async function alertNext(deps: Deps, replay: Replay): Promise<{ alerts: NewAlert[]; isLast: boolean }> {
  const [known, wasRun] = await Promise.all([
    knownAdvisories(deps, [replay.package]),
    wasEverRun(deps.store, replay.package),
  ]);
  const serious = known
    .of(replay.package)
    .filter(
      (advisory) =>
        advisory.id > (replay.last_advisory ?? "") && (advisory.isMalware || (wasRun && isSeriousFlaw(advisory))),
    )
    .sort((a, b) => (a.id < b.id ? -1 : 1));
  const [next, following] = await withoutAlert(
    deps,
    serious.map((advisory) => ({ advisory })),
  );
  const alerts = next ? await alertFor(deps, next.advisory) : [];
  await raise(deps, alerts, [alertedUpTo(replay, next && following ? next.advisory.id : null)]);
  return { alerts, isLast: following === undefined };
}

/** One bounded step. Two at once raise nothing twice. */
export async function raiseAdvisoryAlerts(deps: Deps, statementsLeft: () => number): Promise<ReplayReport> {
  const waiting = await awaitingAlerts(deps.store, PACKAGES_A_STEP);
  const report: ReplayReport = { alerts: [], hasMore: waiting.length === PACKAGES_A_STEP };
  for (const replay of waiting) {
    if (statementsLeft() < STATEMENTS_AN_ALERT) return { ...report, hasMore: true };
    const { alerts, isLast } = await alertNext(deps, replay);
    report.alerts.push(...alerts);
    report.hasMore ||= !isLast;
  }
  return report;
}

/** Its cursor is the digest of the built-in list, whose packages are queued when an upgrade changes it. */
export const replayAdvisories: Task = {
  name: "advisory-replay",
  restMinutes: 5,
  leastStatements: 7 + STATEMENTS_A_DEVICE,
  async step(deps, _policy, queued, statementsLeft) {
    const cursor = await idOf(BUILT_IN);
    if (queued !== cursor) await write(deps.store, replayWrites(await packagesEverHad(deps.store, BUILT_IN)));
    const { alerts, hasMore } = await raiseAdvisoryAlerts(deps, statementsLeft);
    const count = alerts.length;
    if (hasMore) return { count, cursor, hasMore };
    const replays = await awaitingFindings(deps.store);
    if (replays.length === 0) return { count, cursor, hasMore: false };
    if (statementsLeft() < 3 + STATEMENTS_A_DEVICE) return { count, cursor, hasMore: true };
    const devices = await devicesAwaiting(deps.store, replays, DEVICES_A_STEP + 1);
    const { done, failure } = await reanalyseSome(deps, devices, () => statementsLeft() - 2);
    await write(deps.store, [renewedUpTo(replays, done < devices.length ? devices[done - 1]?.id : undefined)]);
    return { count, cursor, failure, hasMore: (await awaitingFindings(deps.store)).length > 0 };
  },
};
