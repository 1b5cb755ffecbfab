// What can happen to the history file of one machine.
import { spawnSync } from "node:child_process";
import { readFileSync, statSync, watch, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "libsql";
import { expect, test } from "vitest";
import { DEFWATCH, testMachine } from "../support/cli.ts";
import { POISON, tool } from "../support/snapshots.ts";

const SCAN = ["scan", "tools.json"];

/** A machine that has scanned a saved list of tools once. `change()` rewords them all. */
async function scannedOnce(toolCount = 1) {
  const machine = testMachine();
  const say = (text) => {
    const tools = Array.from({ length: toolCount }, (_, index) => tool(`tool_${index}`, `${text} ${index}.`));
    machine.write({ "project/tools.json": { tools } });
  };
  say("Counts to");
  expect((await machine.run(SCAN)).code).toBe(0);
  return { ...machine, db: join(machine.state, "history.db"), change: () => say("Counts up to") };
}

/** A machine whose second scan was killed once it had begun to write. On a busy one, that scan may end first. */
async function killedWhileWriting(attempts = 5) {
  const machine = await scannedOnce(200);
  machine.change();
  const scan = machine.spawn(SCAN);
  const log = `${machine.db}-wal`;
  const watcher = watch(
    machine.state,
    () => statSync(log, { throwIfNoEntry: false })?.size && scan.child.kill("SIGKILL"),
  );
  const { code } = await scan.finally(() => watcher.close());
  if (code === 1 && attempts > 1) return killedWhileWriting(attempts - 1);
  expect(code).toBe(null);
  return machine;
}

test("a scan that is killed while it writes leaves a store in which the next scan records the change once", async () => {
  const machine = await killedWhileWriting();
  const { code, json } = await machine.runJson(SCAN);
  expect([code, json.changes.length]).toEqual([1, 200]);
  expect((await machine.runJson(["history", "--limit", "1000"])).json.changes).toHaveLength(200);
});

test("after a scan, the one file holds the whole history, so a copy of it is a backup", async () => {
  const [machine, other] = [await scannedOnce(), testMachine()];
  other.write({ "state/history.db": readFileSync(machine.db) });
  expect((await other.runJson(["history"])).json.versions).toMatchObject([{ name: "tools" }]);
});

test("a store from a newer version is refused, and left untouched", async () => {
  const machine = await scannedOnce();
  const database = new Database(machine.db);
  database.exec("INSERT INTO schema_migrations (version) VALUES (999); PRAGMA wal_checkpoint(TRUNCATE)");
  database.close();
  const before = readFileSync(machine.db);
  const { code, stdout, stderr } = await machine.run(SCAN);
  expect([code, stdout + stderr]).toEqual([3, expect.stringMatching(/newer defwatch[\s\S]*Upgrade/)]);
  expect(readFileSync(machine.db).equals(before)).toBe(true);
});

test("a damaged store is named with the next step, and is not replaced", async () => {
  const machine = await scannedOnce();
  const damaged = readFileSync(machine.db).fill("x", 0, 4096);
  writeFileSync(machine.db, damaged);
  const { code, stdout, stderr } = await machine.run(SCAN);
  expect([code, stdout + stderr]).toEqual([3, expect.stringMatching(/history\.db[\s\S]*backup/)]);
  expect(readFileSync(machine.db).equals(damaged)).toBe(true);
});

test("a report names a damaged store without the home folder", async () => {
  const machine = testMachine({ "project/tools.json": { tools: [] }, "home/state/history.db": "x".repeat(4096) });
  const { json } = await machine.runJson(SCAN, { env: { DEFWATCH_HOME: join(machine.home, "state") } });
  expect(json.failures[0].message).toMatch(/\(~.state.history\.db\)/);
});

test("damaging the history does not hide a poisoned tool", async () => {
  const machine = testMachine({
    "project/tools.json": { tools: [tool("save", POISON)] },
    "state/history.db": "x".repeat(4096),
  });
  const { code, json } = await machine.runJson(SCAN);
  expect([code, json.failures.map(({ code }) => code)]).toEqual([1, ["state-damaged"]]);
  expect(json.findings).toContainEqual(expect.objectContaining({ item: "save", severity: "high" }));
});

test.skipIf(process.platform === "win32")("a full disk is reported, and costs nothing that was stored", async () => {
  const machine = await scannedOnce(200);
  machine.change();
  // A limit on the size of files fails writes as a full disk does, and needs no privileges.
  const script = 'trap "" XFSZ; ulimit -f 128; exec "$@"';
  const full = spawnSync("bash", ["-c", script, "bash", process.execPath, DEFWATCH, ...SCAN], {
    cwd: machine.project,
    env: machine.env,
    encoding: "utf8",
  });
  expect([full.status, full.stdout + full.stderr]).toEqual([3, expect.stringContaining("free space")]);
  expect((await machine.runJson(SCAN)).json.changes).toHaveLength(200);
});

test("a state folder that cannot be written is named, with the setting that moves it", async () => {
  const machine = testMachine({ "project/tools.json": { tools: [] }, "a-file": "" });
  const { code, stdout, stderr } = await machine.run(SCAN, {
    env: { DEFWATCH_HOME: join(machine.root, "a-file/state") },
  });
  expect([code, stdout + stderr]).toEqual([3, expect.stringMatching(/a-file[\s\S]*DEFWATCH_HOME/)]);
});
