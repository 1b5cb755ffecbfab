// What can become of a record between its write and its seal.
import { join } from "node:path";
import { expect, test } from "vitest";
import { exportHistory } from "../../../collector/archive/transfer.ts";
import { verifyArchive } from "../../../collector/verify/index.ts";
import { seal } from "../../../worker/log/seal.ts";
import { auditWrites } from "../../../worker/store/queries/audit.ts";
import { tempFolder } from "../../support/files.ts";
import { notesSaying } from "../../support/fleet.ts";
import { describeOnStores, sqliteInMemory } from "../../support/stores.ts";
import { testWorker } from "../../support/worker.ts";
import { auditorOf, clientOf, fleetWithHistory, intruderIn } from "./support.ts";

const textOf = (statement) => statement({ dialect: "sqlite", bind: () => "?" });

/** `before` runs ahead of each batch that seals. */
const withSealing = (store, before) => ({
  ...store,
  async batch(statements) {
    if (statements.some((statement) => textOf(statement).includes("INTO log_head"))) await before();
    return store.batch(statements);
  },
});

/** A fleet whose next write is deleted with its entry, by `deletions`, just before it would be sealed. */
async function losing(store, ...deletions) {
  const fleet = await fleetWithHistory(store);
  const lossy = {
    ...store,
    async batch(statements) {
      const rows = await store.batch(statements);
      const isLogged = statements.some((statement) => textOf(statement).includes("INTO log_pending"));
      if (isLogged) await fleet.run("DELETE FROM log_pending", ...deletions);
      return rows;
    },
  };
  return { ...fleet, lossy: await testWorker({ store: lossy }) };
}

const BAN = { action: "block", name: "notes" };
const THE_BAN = [
  "DELETE FROM decision_targets WHERE decision = (SELECT id FROM decisions WHERE seq = 3)",
  "DELETE FROM decisions WHERE seq = 3",
  "DELETE FROM audit WHERE seq = 6",
];
const GONE = "Its number was given out, and both it and its entry in the log are gone.";

const noteOf = (worker) => worker.deps.store.batch(auditWrites(new Date(), { by: "ana", action: "x", target: "" }));

describeOnStores("a record that is deleted with its entry before it is sealed", (newStore) => {
  test("is named at once, after later writes, and in an export, until an admin accepts it", async () => {
    const { lossy, worker, run, verify, differences, accept } = await losing(await newStore(), ...THE_BAN);
    await lossy.post("/v1/approvals", BAN);
    const lost = [`removed decision 3: ${GONE}`, `removed audit entry 6: ${GONE}`];
    expect(await differences()).toEqual(lost);

    const file = join(tempFolder(), "history.gz");
    await exportHistory(clientOf(worker), file);
    const archived = await verifyArchive(file, tempFolder(), { key: (await verify()).key, earlier: [] });
    expect(archived.value.alterations.map(({ record }) => record)).toEqual(["decision 3", "audit entry 6"]);

    // The export's own entry has sealed the counters of every table.
    await run("UPDATE counters SET value = 2 WHERE name = 'decisions'");
    expect(await differences()).toEqual(lost);
    await run("UPDATE counters SET value = 3 WHERE name = 'decisions'");
    await accept("Lost in a failover.");
    await worker.post("/v1/approvals", BAN);
    expect(await verify()).toMatchObject({
      status: "whole",
      events: [{ message: expect.stringContaining("with 2 altered records") }],
    });
  });

  test("is named when it is a scan's change", async () => {
    const deletions = ["DELETE FROM changes WHERE seq = 4", "DELETE FROM versions WHERE seq = 5"];
    const { lossy, device, run, differences } = await losing(await newStore(), ...deletions);
    await run("CREATE TABLE known AS SELECT id FROM reviews");
    await lossy.as(device.token).post("/v1/snapshots", device.snapshot(notesSaying("Saves a page.")));
    await run("DELETE FROM reviews WHERE id NOT IN (SELECT id FROM known)");
    expect(await differences()).toEqual([`removed change 4: ${GONE}`, `removed version 5: ${GONE}`]);
  });

  test("is told from the gaps that a history had before its log began", async () => {
    const store = await newStore();
    const { run } = await fleetWithHistory(store);
    await run("DELETE FROM versions WHERE seq IN (2, 4)", "DELETE FROM log_head", "DELETE FROM log_entries");
    const { verify, differences } = auditorOf(await testWorker({ store }));
    expect((await verify()).status).toBe("whole");
    await run("UPDATE counters SET value = 900000000000000 WHERE name = 'versions'");
    expect(await differences()).toEqual([expect.stringMatching(/^removed version 5 to 900000000000000: Their/)]);
  });
});

describeOnStores("an admin's action is sealed before it is answered", (newStore) => {
  test("though another instance seals at the same moment", async () => {
    const store = await newStore();
    const { run } = intruderIn(store);
    const other = await testWorker({ store });
    await other.post("/v1/policy", { retentionDays: 30 });
    // The other instance has read what waits, and commits its seal just ahead of this one's.
    let [release, isHeld, overtaking] = [];
    const held = new Promise((resolve) => {
      isHeld = resolve;
    });
    const released = new Promise((resolve) => {
      release = resolve;
    });
    const slow = await testWorker({ store: withSealing(store, () => isHeld() ?? released) });
    const worker = await testWorker({ store: withSealing(store, () => release() ?? overtaking) });
    await noteOf(slow);
    overtaking = seal(slow.deps, 1);
    await held;
    await worker.post("/v1/tokens", { name: "ci", role: "reader" });
    expect(await run("SELECT 1 FROM log_pending")).toEqual([]);
  });

  test("though many requests share one isolate's count of statements", async () => {
    const store = await newStore();
    const worker = await testWorker({ store, queryLimit: 50 });
    await worker.post("/v1/policy", { retentionDays: 30 });
    const sealedWhenAnswered = async (name) => {
      const { id } = await worker.post("/v1/tokens", { name, role: "reader" });
      return (await intruderIn(store).run(`SELECT 1 FROM log_entries WHERE leaf LIKE '%"${id}"%'`)).length;
    };
    expect(await Promise.all([..."abcdefghijkl"].map(sealedWhenAnswered))).toEqual(Array(12).fill(1));
  });
});

test("an admin's action is sealed before it is answered, though more than a page waits ahead of it", async () => {
  const store = await sqliteInMemory();
  const { worker, run } = await fleetWithHistory(store);
  for (let count = 0; count < 1_100; count++) await noteOf(worker);
  await worker.post("/v1/approvals", BAN);
  expect(await run("SELECT 1 FROM log_pending")).toEqual([]);
});
