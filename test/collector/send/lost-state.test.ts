import { copyFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { rememberSources } from "../../../collector/collect/sources.ts";
import { acceptLosses } from "../../../collector/doctor/losses.ts";
import { receiptsFromCaches } from "../../../collector/send/receipts.ts";
import { sendCollection } from "../../../collector/send/send.ts";
import { forgetMembership, readMembership, saveMembership } from "../../../collector/settings/membership.ts";
import { collectionOf, observedServer, toolWith } from "../../support/collections.ts";
import { tempFolder } from "../../support/files.ts";
import { machineWith } from "../../support/found.ts";
import { recordingWorker, WORKER_URL } from "./support.ts";

const QUIET = { open: 0, problems: [] };
const LOST = [expect.stringContaining("has lost scans")];

function laptop() {
  const sender = { stateFolder: tempFolder(), machine: machineWith() };
  const file = (name) => join(sender.stateFolder, name);
  async function scan({ client }, description) {
    const [problems, collection] = [[], collectionOf(observedServer("notes", [toolWith({ description })]))];
    const sent = await sendCollection(client, collection, sender, {
      onProblem: ({ message }) => problems.push(message),
    });
    if (!sent.ok) return sent.failure.message;
    await rememberSources(sender.stateFolder, collection);
    return { open: sent.value.changes.length, problems };
  }
  /** Leaves the folder as an upgrade from a version without receipts does. */
  function dropReceipts() {
    rmSync(file("receipts"), { recursive: true });
    receiptsFromCaches(sender.stateFolder);
  }
  return { file, scan, dropReceipts, accept: () => acceptLosses(sender, WORKER_URL) };
}

test.each([
  ["missing", (file) => rmSync(file)],
  ["damaged", (file) => writeFileSync(file, "")],
  ["another machine's", (file, foreign) => copyFileSync(foreign, file)],
])("a device file that is %s is named and recovered, and the change stays open", async (fault, damage) => {
  const [own, other, worker] = [laptop(), laptop(), await recordingWorker()];
  expect(await own.scan(worker, "One.")).toEqual(QUIET);
  await own.scan(worker, "Two.");
  await other.scan(worker, "Two.");
  damage(own.file("device.json"), other.file("device.json"));
  expect(await own.scan(worker, "Two.")).toEqual({ open: 1, problems: [expect.stringContaining(`was ${fault}`)] });
  expect(await own.scan(worker, "Two.")).toEqual({ open: 1, problems: [] });
});

test("an id that cannot be recovered stops every scan until the loss is accepted", async () => {
  const [own, worker] = [laptop(), await recordingWorker()];
  await own.scan(worker, "One.");
  own.dropReceipts();
  rmSync(own.file("device.json"));
  for (const text of ["Two.", "Two."]) expect(await own.scan(worker, text)).toContain("device.json is missing");
  own.accept();
  expect(await own.scan(worker, "Two.")).toEqual(QUIET);
});

test.each([true, false])("lost history shows on every scan until it is back (receipts: %s)", async (hasReceipts) => {
  const [own, worker, emptied] = [laptop(), await recordingWorker(), await recordingWorker()];
  await own.scan(worker, "One.");
  await own.scan(worker, "Two.");
  if (!hasReceipts) own.dropReceipts();
  for (const text of ["Two.", "Two."]) expect((await own.scan(emptied, text)).problems).toEqual(LOST);
  expect(await own.scan(worker, "Two.")).toEqual({ open: 1, problems: [] });
});

test("a history that has been put back to an earlier day is reported until the loss is accepted", async () => {
  const [own, worker, older] = [laptop(), await recordingWorker(), await recordingWorker()];
  await own.scan(worker, "One.");
  const [{ text: body }] = worker.requests;
  await older.fetch(`${WORKER_URL}/v1/snapshots`, {
    method: "POST",
    body,
    headers: { "content-type": "application/json" },
  });
  await own.scan(worker, "Two.");
  expect(await own.scan(older, "One.")).toEqual({ open: 0, problems: LOST });
  own.accept();
  expect(await own.scan(older, "Three.")).toEqual({ open: 1, problems: [] });
});

test("a machine with a history and no receipt yet raises no alarm", async () => {
  const [own, worker] = [laptop(), await recordingWorker()];
  await own.scan(worker, "One.");
  own.dropReceipts();
  expect(await own.scan(worker, "One.")).toEqual(QUIET);
});

test("an enrolment that was swapped or deleted is named, and one that was left is not", () => {
  const state = tempFolder();
  const file = join(state, "fleet/enrolment.json");
  const enrolment = { version: 1, worker: WORKER_URL, device: "a", token: "dwd_a", enrolledAt: "", managed: true };
  saveMembership(state, enrolment);
  writeFileSync(file, JSON.stringify({ ...enrolment, device: "b" }));
  expect(readMembership(state).failure.message).toContain("another enrolment");
  rmSync(file);
  expect(readMembership(state).failure.message).toContain("is missing");
  forgetMembership(state);
  expect(readMembership(state)).toEqual({ ok: true, value: undefined });
});
