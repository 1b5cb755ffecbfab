import { expect, test, vi } from "vitest";
import { runMaintenance } from "../../../worker/maintenance/run.ts";
import { raw, render } from "../../../worker/store/sql.ts";
import { tempFolder } from "../../support/files.ts";
import { enrolledDevice, isSignedWith, notesSaying, webhookReceiver } from "../../support/fleet.ts";
import { startCloudflare, startDeno, startNode } from "../../support/hosts.ts";
import { POISON, server, testDevice, tool, unreadServer } from "../../support/snapshots.ts";
import { describeOnStores } from "../../support/stores.ts";
import { testWorker } from "../../support/worker.ts";

const DETECTION = {
  rule: "newer-rule",
  severity: "high",
  confidence: "high",
  title: "Found",
  itemKind: "tool",
  field: "name",
  span: { start: 0, end: 1 },
};

/** Stands for a newer ruleset: it flags every tool called save. */
const newerRules = (digest = "newer") => ({
  digest,
  analyse: vi.fn(async (definitions) =>
    definitions.map(({ name, fingerprint }) => ({
      ok: true,
      value: name === "save" ? [{ ...DETECTION, item: name, fingerprint }] : [],
    })),
  ),
});

const outcomeOf = async (admin, name) => (await admin.post("/v1/maintenance")).tasks.find(({ task }) => task === name);
const rowsIn = async ({ deps }, table) => (await deps.store.batch([raw(`SELECT 1 FROM ${table}`)]))[0].length;
const flagged = async (admin) => (await admin.get("/v1/findings?rule=newer-rule")).findings;

describeOnStores("Scheduled work", (newStore) => {
  test("new rules reach what is stored, raise an alert, and are never shown as a change", async () => {
    const admin = await testWorker({ store: await newStore() });
    const devices = [testDevice(admin), testDevice(admin)];
    for (const device of devices) await device.scan(notesSaying("Saves a note."));
    await outcomeOf(admin, "reanalysis");
    const history = await admin.get("/v1/history");

    admin.deps.analysers = [newerRules()];
    expect(await outcomeOf(admin, "reanalysis")).toMatchObject({ status: "done", count: 2 });
    expect(await flagged(admin)).toHaveLength(2);
    expect((await admin.get("/v1/alerts")).alerts).toMatchObject([{ kind: "high-finding", rule: "newer-rule" }]);
    expect(await outcomeOf(admin, "reanalysis")).toMatchObject({ count: 0 });
    expect((await devices[0].scan(notesSaying("Saves a note."))).changes).toEqual([]);
    expect(await admin.get("/v1/history")).toEqual(history);

    const failure = { code: "analysis-failed", message: "It is down.", next: "Wait." };
    admin.deps.analysers = [{ digest: "down", analyse: async (all) => all.map(() => ({ ok: false, failure })) }];
    expect([await outcomeOf(admin, "reanalysis"), (await flagged(admin)).length]).toMatchObject([{ failure }, 2]);
    admin.deps.analysers = [];
    await outcomeOf(admin, "reanalysis");
    expect(await flagged(admin)).toEqual([]);
  });

  test("retention drops old receipts and caches, keeps the history, and an old retry still adds nothing", async () => {
    const admin = await testWorker({ store: await newStore(), analysers: [newerRules()] });
    const device = testDevice(admin);
    const old = ["A", "B", "C"].map((text) => device.snapshot(notesSaying(text)));
    for (const snapshot of old) await device.upload(snapshot);
    expect(await outcomeOf(admin, "retention")).toMatchObject({ count: 0 });
    const [history, cached] = [await admin.get("/v1/history"), await rowsIn(admin, "analyses")];

    admin.deps.analysers = [];
    admin.clock.advance({ days: 89 });
    expect(await outcomeOf(admin, "retention")).toMatchObject({ count: 0 });
    admin.clock.advance({ days: 2 });
    await outcomeOf(admin, "retention");
    expect(await rowsIn(admin, "snapshots")).toBe(1);
    expect(await rowsIn(admin, "analyses")).toBeLessThan(cached);
    for (const snapshot of old) expect((await device.upload(snapshot)).latestCounter).toBe(3);
    expect(await admin.get("/v1/history")).toEqual(history);
    expect((await admin.get(`/v1/definitions/${history.changes[0].before}`)).body.description).toBe("A");
    expect((await admin.send("POST", "/v1/snapshots", { ...old[2], id: "restored" })).body.error.code).toBe(
      "epoch-conflict",
    );
    await device.scan(notesSaying("D"));
    expect(await device.changes()).toHaveLength(3);
  });
});

test("a large fleet is re-analysed in steps, each distinct definition once", async () => {
  const admin = await testWorker();
  for (let count = 0; count < 25; count++) await testDevice(admin).scan(notesSaying("Saves a note."));
  const rules = newerRules();
  admin.deps.analysers = [rules];
  expect(await outcomeOf(admin, "reanalysis")).toMatchObject({ status: "more", count: 20 });
  expect(await outcomeOf(admin, "reanalysis")).toMatchObject({ status: "done", count: 5 });
  expect([(await flagged(admin)).length, rules.analyse.mock.calls.length]).toEqual([25, 1]);
});

test("re-analysis does not undo an upload that lands in the middle of it", async () => {
  const admin = await testWorker();
  const device = testDevice(admin);
  await device.scan(notesSaying("A"));
  const rules = newerRules();
  const analyse = rules.analyse.getMockImplementation();
  rules.analyse.mockImplementationOnce(async (definitions) =>
    device.scan(notesSaying("B")).then(() => analyse(definitions)),
  );
  admin.deps.analysers = [rules];
  await outcomeOf(admin, "reanalysis");
  await device.scan(notesSaying("B"));
  expect(await device.changes()).toHaveLength(1);
});

/** The statements that `act` runs. */
async function statementsOf({ deps }, act) {
  const batch = vi.spyOn(deps.store, "batch");
  await act();
  const statements = batch.mock.calls
    .flatMap(([statements]) => statements)
    .map((statement) => render(statement, "sqlite").text.trim());
  batch.mockRestore();
  return statements;
}

test.for([false, true])(
  "a busy round (forced: %s) fits the 50 queries of free D1, and later ones do the rest",
  async (isForced) => {
    const fetch = vi.fn(async () => new Response(null, { status: 204 }));
    const admin = await testWorker({ queryLimit: 50, fetch });
    for (let index = 0; index < 12; index++)
      await admin.post("/v1/webhooks", { name: "siem", url: `http://127.0.0.1:1/${index}` });
    const shared = (text) =>
      ["a", "b", "c"].map((name) => server(name, [tool(`find_${name}`, text)], { serverInfo: { name, version: "1" } }));
    for (const [index, text] of ["Finds.", "Finds.", "Finds more."].entries())
      await testDevice(admin).scan([...notesSaying(`Saves ${index}.`), ...shared(text), unreadServer("db")]);
    admin.clock.advance({ days: 8 });
    await admin.deps.store.batch([raw("DELETE FROM analyses")]);
    admin.deps.analysers = [newerRules(), newerRules("other")];

    for (let round = 0; round < 30; round++) {
      // Three more may go on the store's format and the admin's token.
      expect((await statementsOf(admin, () => runMaintenance(admin.deps, { isForced }))).length).toBeLessThanOrEqual(
        47,
      );
      admin.clock.advance({ minutes: 1 });
    }
    const { alerts } = await admin.get("/v1/alerts");
    expect(new Set(alerts.map(({ kind }) => kind))).toEqual(new Set(["silent-device", "high-finding"]));
    expect(new Set((await flagged(admin)).map(({ device }) => device)).size).toBe(3);
    expect(fetch).toHaveBeenCalledTimes(12 * alerts.length);
  },
);

test("while alerts keep coming, webhooks that want none of them do not keep another from its turn", async () => {
  const fetch = vi.fn(async () => new Response(null, { status: 204 }));
  const admin = await testWorker({ queryLimit: 50, fetch });
  for (let index = 0; index < 9; index++)
    await admin.post("/v1/webhooks", { name: "idle", url: `http://127.0.0.1:1/${index}`, kinds: ["refused-call"] });
  await admin.post("/v1/webhooks", { name: "siem", url: "http://127.0.0.1:1/siem" });
  for (let round = 0; round < 6; round++) {
    await testDevice(admin).scan(notesSaying(`Saves ${round}. ${POISON}`));
    await runMaintenance(admin.deps);
    admin.clock.advance({ minutes: 1 });
  }
  expect(fetch).toHaveBeenCalled();
});

test("hourly tasks rest in between", async () => {
  const admin = await testWorker();
  await runMaintenance(admin.deps);
  const ranAfter = async (minutes) => {
    admin.clock.advance({ minutes });
    return (await runMaintenance(admin.deps)).tasks.map(({ task }) => task);
  };
  expect(await ranAfter(59)).toEqual(["log", "webhooks", "advisory-replay", "reanalysis"]);
  expect(await ranAfter(1)).toContain("silent-devices");
});

test("a device's unchanged rescan writes nothing for access, policy or alerts", async () => {
  const admin = await testWorker();
  await admin.post("/v1/policy", { approveWordingOnly: true });
  const device = await enrolledDevice(admin);
  const { definitions, ...place } = server("notes", [tool("save", POISON)]);
  const [{ manifest }] = (await device.scan([{ ...place, definitions }])).observations;
  const statements = await statementsOf(admin, () => device.scan([{ ...place, manifest }]));
  const written = statements.flatMap((text) => /^(?:INSERT INTO|UPDATE|DELETE FROM) (\w+)/.exec(text)?.[1] ?? []);
  expect(written.sort()).toEqual(["devices", "epochs", "installations", "snapshots"]);
});

const EVERY_SECOND = { DEFWATCH_MAINTENANCE_SECONDS: "1" };

test.for([
  ["Node", (folder) => startNode(`${folder}/history.db`, EVERY_SECOND)],
  ["Deno", (folder) => startDeno(`${folder}/history.db`, EVERY_SECOND)],
  ["workerd", (folder) => startCloudflare(folder)],
])("on %s the host's own schedule delivers an alert", async ([, start], { onTestFinished }) => {
  const [host, receiver] = [await start(tempFolder()), await webhookReceiver()];
  onTestFinished(() => host.stop());
  const { secret } = await host.api.post("/v1/webhooks", { name: "siem", url: receiver.url });
  await (await enrolledDevice(host.api)).scan(notesSaying(POISON));
  await (await host.miniflare?.getWorker())?.scheduled({ cron: "* * * * *" });
  await expect.poll(() => receiver.requests.length, { timeout: 60_000 }).toBe(1);
  expect([receiver.requests[0].json.type, isSignedWith(secret, receiver.requests[0])]).toEqual([
    "alert.high_finding",
    true,
  ]);
});
