import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { expect, onTestFinished, test, vi } from "vitest";
import { exportHistory, importHistory } from "../../../collector/archive/transfer.ts";
import { createClient } from "../../../collector/send/client.ts";
import { sql } from "../../../worker/store/sql.ts";
import { select } from "../../../worker/store/store.ts";
import { OWN_FINDINGS, TABLES } from "../../../worker/store/tables.ts";
import { tempFolder } from "../../support/files.ts";
import { POISON, server, skill, testDevice, tool } from "../../support/snapshots.ts";
import { describeOnStores, sqliteInMemory } from "../../support/stores.ts";
import { ADMIN_TOKEN, testWorker } from "../../support/worker.ts";

const clientOf = (worker, fetch = worker.fetch) =>
  createClient({
    url: "http://worker.test",
    fetch,
    headers: { authorization: `Bearer ${ADMIN_TOKEN}` },
    compress: false,
    wait: async () => {},
  });

// Together these are more than one page of an export holds.
const LONG = skill(
  "long",
  Object.fromEntries(["a", "b", "c"].map((name) => [`${name}.csv`, `${name},`.padEnd(520_000, " ")])),
);
const installed = (text, more = []) => [server("notes", [tool("save", text)]), ...more];

/** A worker with a rug pull and a block, and its archive. */
async function exported(store, more) {
  const worker = await testWorker({ store });
  const device = testDevice(worker, "laptop");
  await device.scan(installed("Saves.", more));
  const { changes } = await device.scan(installed(POISON, more));
  await worker.post("/v1/approvals", { action: "block", review: changes[0].review, reason: "Poisoned." });
  const file = join(tempFolder(), "history.gz");
  expect(await exportHistory(clientOf(worker), file)).toMatchObject({ value: { devices: 1, changes: 1 } });
  return { worker, device, file };
}

async function contentsOf({ deps }) {
  const tables = await deps.store.batch(
    TABLES.filter(({ name }) => !name.startsWith("log_")).map(
      ({ name }) =>
        () =>
          `SELECT * FROM ${name}`,
    ),
  );
  // Moving a history adds to its audit log, and so to its signed log.
  const isOfTheMove = ({ action, name }) => action?.startsWith("history.") || name === "audit";
  return tables.map((rows) => rows.flatMap((row) => (isOfTheMove(row) ? [] : JSON.stringify(row))).sort());
}

describeOnStores("An archive", (newStore) => {
  test("moves a whole history out of one store and into another, where it carries on", async () => {
    const { worker, device, file } = await exported(await newStore(), [LONG]);
    const [onSqlite, back] = [await testWorker(), await testWorker({ store: await newStore() })];
    await importHistory(clientOf(onSqlite), file);
    await exportHistory(clientOf(onSqlite), file);
    expect(await importHistory(clientOf(back), file)).toMatchObject({ ok: true });
    expect(await contentsOf(back)).toEqual(await contentsOf(worker));
    expect((await back.get("/v1/audit")).entries.map(({ id, action }) => `${id} ${action}`)).toEqual([
      "5 history.import",
      "4 history.export",
      "3 history.import",
      "2 history.export",
      "1 decision.block",
    ]);

    expect((await back.post("/v1/snapshots", device.snapshot(installed(POISON, [LONG])))).blocked).toHaveLength(1);
    await back.post("/v1/snapshots", device.snapshot(installed("Saves again.", [LONG])));
    expect((await back.get("/v1/changes?cursor=1")).changes).toMatchObject([{ id: "2" }]);
  });

  test("is not read from a cursor that no export gave", async () => {
    const admin = await testWorker({ store: await newStore() });
    const statusOf = async (cursor) =>
      (await admin.send("GET", `/v1/export?cursor=${encodeURIComponent(JSON.stringify(cursor))}`)).status;
    for (const cursor of [["changes", "x"], ["devices", 1], ["changes", 1, 2], ["sessions"], {}])
      expect(await statusOf(cursor), JSON.stringify(cursor)).toBe(400);
    expect(await statusOf(["snapshots", "laptop", "first", 1])).toBe(200);
  });

  test("is refused by a store that has history, which stays as it was", async () => {
    const { worker, file } = await exported(await newStore());
    const before = await contentsOf(worker);
    expect(await importHistory(clientOf(worker), file)).toMatchObject({ failure: { code: "store-not-empty" } });
    expect(await contentsOf(worker)).toEqual(before);
  });
});

test("every table that holds history is exported, by its primary key", async () => {
  const rows = await select(
    await sqliteInMemory(),
    sql`SELECT t.name, (SELECT group_concat(name) FROM (SELECT name FROM pragma_table_info(t.name) WHERE pk > 0 ORDER BY pk)) AS key
      FROM sqlite_master t WHERE type = 'table'`,
  );
  const ofOneStoreOnly = ["schema_migrations", "imports", "sessions", "tasks", "clean_up", "renames", "stamp"];
  const stored = rows.filter(({ name }) => !ofOneStoreOnly.includes(name)).map(({ name, key }) => `${name} ${key}`);
  expect([...TABLES, OWN_FINDINGS].map(({ name, key }) => `${name} ${key}`).sort()).toEqual(stored.sort());
});

test("an interrupted import is finished by running it again, by no other archive, and is not exported half done", async () => {
  const [{ worker, file }, other] = [await exported(), await exported()];
  const target = await testWorker();
  const backUp = () => exportHistory(clientOf(target), join(tempFolder(), "nightly.gz"));
  expect((await backUp()).ok).toBe(true);
  let requests = 0;
  const failing = (...call) => (++requests > 3 ? Promise.reject(new Error("cut off")) : target.fetch(...call));
  expect((await importHistory(clientOf(target, failing), file)).ok).toBe(false);
  expect(await backUp()).toMatchObject({ failure: { message: expect.stringContaining("through an import") } });
  expect(await importHistory(clientOf(target), other.file)).toMatchObject({ failure: { code: "store-not-empty" } });
  expect((await importHistory(clientOf(target), file)).ok).toBe(true);
  expect(await contentsOf(target)).toEqual(await contentsOf(worker));
});

test("a damaged archive is named, and nothing of it is imported", async () => {
  const { file } = await exported();
  const whole = readFileSync(file);
  const lines = gunzipSync(whole).toString().split("\n");
  const target = await testWorker();
  const empty = await contentsOf(target);
  const sqlInColumn = JSON.stringify({ table: "changes", rows: [{ "seq) --": 1 }] });
  for (const damaged of [
    whole.subarray(0, -20),
    gzipSync(lines.slice(0, -2).join("\n")),
    gzipSync(lines.toSpliced(-2, 0, sqlInColumn).join("\n")),
    "plain text",
  ]) {
    writeFileSync(file, damaged);
    expect(await importHistory(clientOf(target), file)).toMatchObject({
      failure: { message: expect.stringContaining(file) },
    });
    expect(await contentsOf(target)).toEqual(empty);
  }
});

test("an export that fails leaves the last good archive in place", async () => {
  const { worker, file } = await exported();
  const good = readFileSync(file);
  const failing = (url, init) =>
    url.includes("definitions") ? Promise.reject(new Error("cut off")) : worker.fetch(url, init);
  expect((await exportHistory(clientOf(worker, failing), file)).ok).toBe(false);
  expect(readFileSync(file)).toEqual(good);
});

test("a store that can no longer be written is still exported, and the worker's log says so", async () => {
  const { worker, file } = await exported();
  const log = vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => log.mockRestore());
  await worker.deps.store.batch([sql`PRAGMA query_only = ON`]);
  expect(await exportHistory(clientOf(worker), file)).toMatchObject({ value: { changes: 1 } });
  expect(log).toHaveBeenCalledWith(expect.stringContaining("missing from the audit log"));
});
