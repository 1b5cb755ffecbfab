import { expect, test } from "vitest";
import { checkInstalledJob, installRecorded, readInstalledJob } from "../../../collector/fleet/job.ts";
import { afterFailure, heldBack, readLastPush } from "../../../collector/fleet/pacing.ts";
import { readMembership } from "../../../collector/settings/membership.ts";
import { fail, ok } from "../../../shared/failure.ts";
import { tempFolder, writeTree } from "../../support/files.ts";

const WORKER = "https://fleet.invalid";
const REFUSED = { code: "scheduler-failed", message: "", next: "" };
const contextWith = (files) => ({ stateFolder: writeTree(tempFolder(), files), machine: { env: {} } });
const hourly = (scheduler) => ({ scheduler, every: "1h" });

test("no job is installed if its record cannot be written", () => {
  const installed = installRecorded(contextWith({ fleet: "" }), hourly("cron"), () => expect.unreachable());
  expect(installed.failure.code).toBe("state-unwritable");
});

test("a job that cannot be installed leaves the record of the earlier one, or none", () => {
  const context = contextWith({});
  const recordAfter = (scheduler, outcome) => {
    installRecorded(context, hourly(scheduler), () => outcome);
    return readInstalledJob(context.stateFolder)?.scheduler;
  };
  const records = [
    recordAfter("cron", fail(REFUSED)),
    recordAfter("cron", ok()),
    recordAfter("systemd", fail(REFUSED)),
  ];
  expect(records).toEqual([undefined, "cron", "cron"]);
});

test("a damaged job record or token is named, and not taken for none", () => {
  const enrolment = { version: 1, worker: WORKER, token: "dwd_\0\0", enrolledAt: "", managed: false };
  const { stateFolder } = contextWith({ "fleet/schedule.json": "{", "fleet/enrolment.json": enrolment });
  expect(checkInstalledJob(stateFolder).failure.message).toContain("schedule.json");
  expect(readMembership(stateFolder).failure.message).toContain("enrolment.json");
});

test.each([
  [1e30, 0],
  [0, 1e14],
])("a record of the last push with the time %d and the wait %d holds up no push", (triedAt, askedMs) => {
  const last = afterFailure({ version: 1, worker: WORKER }, REFUSED, 0, triedAt);
  const { stateFolder } = contextWith({ "fleet/last-push.json": { ...last, outage: { ...last.outage, askedMs } } });
  expect(heldBack(readLastPush(stateFolder, WORKER), true, Date.now())).toBeUndefined();
});
