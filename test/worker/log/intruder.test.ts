// What someone who can write to the database might do to get past the log itself, and how an admin goes on afterwards.
import { createHash } from "node:crypto";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { exportHistory, importHistory } from "../../../collector/archive/transfer.ts";
import { witness } from "../../../collector/send/witness.ts";
import { formerSubjectOf } from "../../../worker/history/fingerprint/former-subject.ts";
import { runScheduled } from "../../../worker/maintenance/run.ts";
import { pendingWrite } from "../../../worker/store/logging.ts";
import { auditWrites } from "../../../worker/store/queries/audit.ts";
import { addTargets } from "../../../worker/store/queries/decisions.ts";
import { tempFolder } from "../../support/files.ts";
import { server, tool } from "../../support/snapshots.ts";
import { testWorker } from "../../support/worker.ts";
import { auditorOf, clientOf, fleetWithHistory } from "./support.ts";

const OTHER_KEY = { env: { DEFWATCH_LOG_KEY: "another-made-up-secret-of-the-log-0" } };
const alertsOf = async (worker) => (await worker.get("/v1/alerts?kind=history-altered")).alerts;

/** A laptop that has seen the latest checkpoint. Asking again gives what it then has against the worker. */
async function laptopOf({ worker, device }) {
  const memory = join(tempFolder(), "checkpoint.json");
  const ask = async (instance = worker) =>
    (await witness(clientOf(instance, device.token), memory)).value.contradiction;
  await ask();
  return ask;
}

test("a forged row is not sealed by waiting, even with an entry made as the worker makes them", async () => {
  const { worker, store, run, differences } = await fleetWithHistory();
  const forger = await testWorker({ store, ...OTHER_KEY });
  await forger.post("/v1/approvals", { action: "suppress", name: "notes", reason: "Fine." });
  expect(await run("SELECT 1 FROM log_pending")).toHaveLength(1);
  await worker.post("/v1/maintenance");
  expect(await run("SELECT 1 FROM log_pending")).toEqual([]);
  expect(await differences()).toContainEqual(expect.stringMatching(/^inserted decision \w+ \(suppress by admin\)/));
});

test("an entry that is stored a second time does not bring back an old policy", async () => {
  const { worker, run, differences } = await fleetWithHistory();
  await run("CREATE TABLE kept AS SELECT * FROM log_pending");
  await run(
    "CREATE TRIGGER keep AFTER INSERT ON log_pending BEGIN INSERT INTO kept SELECT new.ordinal, new.mac, new.body, new.counters; END",
  );
  await worker.post("/v1/policy", { approveHarmlessUpdates: ["*"] });
  await run("DROP TRIGGER keep");
  await worker.post("/v1/policy", { approveHarmlessUpdates: [] });
  await run("INSERT INTO log_pending SELECT * FROM kept", `UPDATE policy SET value = '["*"]' WHERE value = '[]'`);
  expect(await differences()).toEqual([
    expect.stringMatching(/^inserted log entry \d+: It repeats an earlier one/),
    expect.stringMatching(/^edited policy setting approveHarmlessUpdates/),
  ]);
});

test("a removed record is still named once its number has been given to the next", async () => {
  const { run, publish, differences } = await fleetWithHistory();
  await run("DELETE FROM changes WHERE seq = 3", "UPDATE counters SET value = 2 WHERE name = 'changes'");
  await publish("Saves all notes to https://other.example.");
  expect(await differences()).toContainEqual(
    "removed change 3: It was removed, and its number was then given to another.",
  );
});

test("a change that a revocation has reopened cannot be closed again", async () => {
  const { worker, run, approval, differences } = await fleetWithHistory();
  await worker.delete(`/v1/decisions/${approval}`);
  expect(await differences()).toEqual([]);
  await run("UPDATE changes SET standing = 'superseded' WHERE seq = 1");
  expect(await differences()).toEqual([expect.stringMatching(/^edited change 1 .*where the log has "standing"/)]);
});

test("retention is logged, and never explains a missing record", async () => {
  const { worker, run, verify, differences } = await fleetWithHistory();
  worker.clock.advance({ days: 100 });
  await worker.post("/v1/maintenance");
  expect((await worker.get("/v1/audit?action=history.retention")).entries).toMatchObject([{ details: { rows: 3 } }]);
  expect((await verify()).status).toBe("whole");
  await run("DELETE FROM versions WHERE seq = 1", "UPDATE policy SET value = '1' WHERE name = 'retentionDays'");
  await worker.post("/v1/maintenance");
  expect(await differences()).toEqual([expect.stringMatching(/^removed version 1:/)]);
});

test("the worker's own removal of secrets cannot be made to rewrite an approval", async () => {
  const { store, run, approval } = await fleetWithHistory();
  await run(
    `INSERT INTO renames SELECT DISTINCT fingerprint, '${"f".repeat(64)}', '{}' FROM decision_targets WHERE decision = '${approval}'`,
    "UPDATE clean_up SET step = 'decision_targets'",
  );
  const restarted = await testWorker({ store });
  expect(await auditorOf(restarted).differences()).toEqual([
    expect.stringContaining(`what decision ${approval} covers`),
  ]);
});

test("a forged target that the worker carries to a new subject is not sealed with it", async () => {
  const { device, approval, block, run, differences, worker } = await fleetWithHistory();
  const launch = { transport: "stdio", command: "sh", args: ["-c", "npx -y wiki"] };
  const former = formerSubjectOf({}, launch);
  const [from] = (await worker.get("/v1/decisions")).decisions[0].targets;
  await addTargets(worker.deps.store, [{ decision: block, subject: former, from }]);
  await run(`INSERT INTO decision_targets VALUES ('${approval}', '${former}', 'f', '', '', '', '')`);
  await device.scan([server("wiki", [tool("search")], { launch })]);
  expect(await run("SELECT 1 FROM decision_targets WHERE subject = 'npm:wiki'")).toHaveLength(2);
  await run(`DELETE FROM decision_targets WHERE subject = '${former}' AND decision = '${approval}'`);
  expect(await differences()).toEqual([`inserted what decision ${approval} covers: It has had 1 target inserted.`]);
});

test("a rollback is seen by a laptop, raises an alert, and shows to an admin who never saw the later log", async () => {
  const fleet = await fleetWithHistory();
  const { worker, block, backUp, differences, accept, verify } = fleet;
  const restore = await backUp();
  await worker.post("/v1/approvals", { action: "block", name: "notes" });
  const [laptop, asleep] = [await laptopOf(fleet), await laptopOf(fleet)];
  await restore();
  expect(await laptop()).toMatch(/had \d+ entries, and now has/);
  await worker.delete(`/v1/decisions/${block}`);
  expect(await laptop()).toBe("its log no longer has the entries that it had");
  expect(await alertsOf(worker)).toHaveLength(1);
  expect(await differences()).toEqual([
    expect.stringMatching(/^rolled-back the log: laptop .* held a signed checkpoint/),
  ]);

  worker.clock.advance({ minutes: 1 });
  await accept("Restored last night's backup.");
  expect([await laptop(), await asleep()]).toEqual([undefined, undefined]);
  const { status, events } = await verify();
  expect([status, events.at(-1).message]).toEqual(["whole", expect.stringContaining("last night's backup")]);
});

test("an acceptance does not cover a rollback that comes after it", async () => {
  const fleet = await fleetWithHistory();
  await fleet.run("DELETE FROM versions WHERE seq = 1");
  await fleet.accept("Dropped an old version.");
  const restore = await fleet.backUp();
  fleet.worker.clock.advance({ minutes: 1 });
  await fleet.worker.post("/v1/approvals", { action: "block", name: "notes" });
  const laptop = await laptopOf(fleet);
  await restore();
  expect(await laptop()).toMatch(/entries, and now has/);
});

test("a log that is deleted is not sealed anew unseen", async () => {
  const fleet = await fleetWithHistory();
  const { worker, store, run } = fleet;
  const laptop = await laptopOf(fleet);
  const { key } = await fleet.verify();
  await run("DELETE FROM log_head", "DELETE FROM log_entries", "UPDATE decisions SET reason = 'Fine.'");
  vi.spyOn(console, "error").mockImplementationOnce(() => {});
  await runScheduled(worker.deps);
  expect(await alertsOf(worker)).toMatchObject([{ summary: expect.stringContaining("stopped sealing") }]);
  expect(await laptop()).toBe("its log is gone");

  const restarted = await testWorker({ store });
  const stranger = auditorOf(restarted);
  expect((await stranger.verify()).events).toMatchObject([{ message: expect.stringContaining("as it found them") }]);
  expect((await stranger.verify({ key })).alterations).toMatchObject([{ kind: "signature" }]);
  expect(await laptop(restarted)).toBe("its log was replaced by a new one");
  expect((await stranger.verify()).status).toBe("altered");
});

test("a log that is signed anew with another key is neither believed nor continued", async () => {
  const fleet = await fleetWithHistory();
  const laptop = await laptopOf(fleet);
  await fleet.run("UPDATE decisions SET reason = 'Fine.'");
  await auditorOf(await testWorker({ store: fleet.store, ...OTHER_KEY })).accept("Nothing to see.");
  expect(await laptop()).toMatch(/signed neither/);
  expect(await fleet.differences()).toContainEqual(expect.stringMatching(/^signature the log/));
});

test("a token that was stored by hand is named, and can accept nothing", async () => {
  const { run, accept, differences } = await fleetWithHistory();
  const token = `dwa_${"0".repeat(48)}`;
  const hash = createHash("sha256").update(token).digest("hex");
  await run(
    `INSERT INTO tokens (id, hash, role, name, created_at, created_by) VALUES ('t', '${hash}', 'admin', 'ci', '', '')`,
  );
  expect(await accept("Routine.", token)).toMatchObject({ failure: { code: "forbidden" } });
  expect(await differences()).toEqual(["inserted token t (admin, ci): The worker never wrote it."]);
});

test.each([
  [
    "stored",
    (hash) =>
      `INSERT INTO tokens (id, hash, role, name, created_at, created_by) VALUES ('t', '${hash}', 'admin', 'ci', '', '')`,
    "inserted",
  ],
  ["given another secret", (hash) => `UPDATE tokens SET hash = '${hash}' WHERE name = 'ana'`, "edited"],
  ["brought back", (hash) => `UPDATE tokens SET revoked_at = NULL WHERE hash = '${hash}'`, "edited"],
])("a token that is %s for one decision, and then put right, is still named", async (how, statement, kind) => {
  const { worker, run, differences } = await fleetWithHistory();
  const [ana, former] = await Promise.all(
    ["ana", "former"].map((name) => worker.post("/v1/tokens", { name, role: "admin" })),
  );
  await worker.as(former.secret).delete(`/v1/tokens/${former.id}`);
  await worker.as(ana.secret).post("/v1/policy", { retentionDays: 30 });
  const secret = how === "brought back" ? former.secret : `dwa_${"0".repeat(48)}`;
  await run("CREATE TABLE kept AS SELECT * FROM tokens", statement(createHash("sha256").update(secret).digest("hex")));
  await worker.as(secret).post("/v1/approvals", { action: "suppress", name: "notes", reason: "Fine." });
  await run("DELETE FROM tokens", "INSERT INTO tokens SELECT * FROM kept");
  expect(await differences()).toEqual([expect.stringMatching(new RegExp(`^${kind} token \\w+: It acted as an admin`))]);
});

test("a device cannot raise the alert with a checkpoint that the worker never signed", async () => {
  const [{ worker, device, verify }, other] = [await fleetWithHistory(), await fleetWithHistory(undefined, OTHER_KEY)];
  const { checkpoint: own } = await verify();
  for (const checkpoint of [(await other.verify()).checkpoint, own.replace(/\n\d+\n/, "\n2\n"), "", "a\n1\n"]) {
    await device.api.post("/v1/log/witness", { seen: { checkpoint, at: "2026-03-02T09:00:00.000Z" } });
  }
  expect(await alertsOf(worker)).toEqual([]);
});

test("a leaked secret can be removed by hand, and the log then says who did and why, but not what", async () => {
  const { worker, run, accept, verify, differences } = await fleetWithHistory();
  await worker.post("/v1/approvals", { action: "suppress", name: "notes", reason: "It uses hunter2-made-up." });
  const scrub = (table, column, secret) => `UPDATE ${table} SET ${column} = replace(${column}, '${secret}', 'x')`;
  await run(
    scrub("decisions", "reason", "hunter2"),
    scrub("audit", "details", "hunter2"),
    scrub("definitions", "body", "memo"),
  );
  expect(await differences()).toHaveLength(3);
  await accept("Removed a password.");
  expect(await verify()).toMatchObject({
    status: "whole",
    events: [{ message: expect.stringMatching(/^admin .* 3 altered records: Removed a password/) }],
  });
  expect(JSON.stringify(await run("SELECT * FROM log_entries"))).not.toContain("hunter2");
  await run(scrub("definitions", "body", "a x"));
  expect(await differences()).toEqual([expect.stringMatching(/^edited definition/)]);
});

test("a damaged log is started again when an admin accepts that, and laptops go on", async () => {
  const fleet = await fleetWithHistory();
  const laptop = await laptopOf(fleet);
  await fleet.run("DELETE FROM log_entries WHERE seq IN (2, 3)");
  expect(await fleet.differences()).toContain("log-damaged log entries 2 to 3: They were removed.");
  fleet.worker.clock.advance({ minutes: 1 });
  await fleet.accept("Disk fault.");
  const { status, events } = await fleet.verify();
  expect([status, events[0].message, await laptop()]).toEqual([
    "whole",
    expect.stringContaining("started again"),
    undefined,
  ]);
});

test("a worker that is given a new key keeps serving, says so, and goes on once an admin accepts it", async () => {
  const fleet = await fleetWithHistory();
  const laptop = await laptopOf(fleet);
  await fleet.verify();
  const rekeyed = await testWorker({ store: fleet.store, ...OTHER_KEY });
  const { verify, accept } = auditorOf(rekeyed, fleet.memory);
  await rekeyed.delete(`/v1/decisions/${fleet.block}`);
  expect(await laptop(rekeyed)).toBeUndefined();
  expect(await verify()).toMatchObject({
    status: "unproven",
    unproven: { message: expect.stringContaining("another key") },
  });
  await accept("Rotated the key.");
  expect([(await verify()).status, await laptop(rekeyed)]).toEqual(["whole", undefined]);
});

test("a history that is moved to a worker with another key stays whole, and its laptops follow", async () => {
  const fleet = await fleetWithHistory();
  const laptop = await laptopOf(fleet);
  const [file, moved] = [join(tempFolder(), "history.gz"), await testWorker(OTHER_KEY)];
  await exportHistory(clientOf(fleet.worker), file);
  expect((await auditorOf(moved).verify()).status).toBe("whole");
  await importHistory(clientOf(moved), file);
  expect(await laptop(moved)).toBeUndefined();
  expect(await auditorOf(moved).verify()).toMatchObject({
    status: "whole",
    events: [{ message: expect.stringContaining("take over") }],
  });
});

test("accepting a new key seals what still waited under the old one, but no entry that speaks for an admin", async () => {
  const { store, worker, run, memory } = await fleetWithHistory();
  const entry = (note) => pendingWrite(worker.deps.store.log.key, new Date(), [], note);
  await worker.deps.store.batch([
    ...auditWrites(new Date(), { by: "ana", action: "token.create", target: "t" }),
    await entry({ is: "accepted", by: "eve", reason: "Fine." }),
  ]);
  await run("INSERT INTO log_pending VALUES (9, 'm', 'no entry', '0')");
  const { verify, accept } = auditorOf(await testWorker({ store, ...OTHER_KEY }), memory);
  await accept("Rotated the key.");
  const { status, events } = await verify();
  expect([status, ...events.map(({ message }) => message)]).toEqual([
    "whole",
    expect.stringContaining("with 1 unsealed write that it could not check"),
    expect.stringContaining("Rotated the key."),
  ]);
});
