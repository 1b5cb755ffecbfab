import { expect, test } from "vitest";
import { buildReport } from "../../collector/report/model.ts";
import { hasPart, KINDS, SUBJECT_KINDS } from "../../shared/kinds.ts";
import { POISON, server, skill, testDevice, tool } from "../support/snapshots.ts";
import { testWorker } from "../support/worker.ts";
import { signedIn } from "./dashboard/support.ts";

test.each(SUBJECT_KINDS)("a %s is recorded, reviewed, reported and listed from its row alone", async (kind) => {
  const saying = (text) =>
    hasPart(kind, "file")
      ? skill("notes", { "SKILL.md": text }, { kind })
      : server("notes", [tool("save", text)], { kind });
  const worker = await testWorker();
  const device = testDevice(worker);
  await device.scan([saying("Saves a note.")]);
  const collection = { observations: [saying(POISON)], sources: [], failures: [] };
  const result = await device.scan(collection.observations);
  expect(result.changes).toMatchObject([{ subject: { kind }, rugPull: true }]);

  const { plural } = KINDS[kind];
  expect(buildReport({ collection, result })[plural]).toMatchObject([{ name: "notes" }]);
  expect((await worker.get("/v1/devices")).devices).toMatchObject([{ [plural]: 1 }]);
  expect((await worker.post("/v1/approvals", { name: "notes" })).closedChanges).toBe(1);
  expect((await (await signedIn(worker)).get(`/dashboard/${plural}`)).html).toContain(">notes<");
});
