import { expect, test } from "vitest";
import { testMachine } from "../support/cli.ts";
import { testFleet } from "../support/laptops.ts";
import { machineWithNotes } from "../support/notes.ts";
import { ADMIN_TOKEN } from "../support/worker.ts";

test("a device that enrolled and never pushed is shown to a person, and to a program that asks", async () => {
  const [fleet, pushing] = [await testFleet(), machineWithNotes()];
  const admin = testMachine({}, { DEFWATCH_WORKER_URL: fleet.url, DEFWATCH_TOKEN: ADMIN_TOKEN });
  const { device } = (await fleet.enroll(testMachine())).json;
  expect((await admin.run(["admin", "devices"])).stdout).toMatch(
    new RegExp(`${device} +\\S+ +never-reported +never +- +- +- +-`),
  );
  expect((await admin.runJson(["admin", "devices"])).json).toEqual({ devices: [], neverReported: 1 });
  expect((await admin.run(["admin", "devices", "--format", "csv"])).stdout).not.toContain(device);
  const [{ id, hostname }] = (await admin.runJson(["admin", "devices", "--all"])).json.devices;
  expect(id).toBe(device);
  expect((await admin.run(["admin", "state", hostname])).stderr).toMatch(/has\s+never\s+reported/);

  // Both machines have this host's name, which still names the one that reports.
  await fleet.enroll(pushing);
  await pushing.scan();
  expect((await admin.runJson(["admin", "state", hostname])).json.installations).toMatchObject([{ name: "notes" }]);
});
