import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test, vi } from "vitest";
import { exportHistory, importHistory } from "../../../collector/archive/transfer.ts";
import { ok } from "../../../shared/failure.ts";
import { tempFolder, writeTree } from "../../support/files.ts";

const HEADER = { defwatchArchive: 1, id: crypto.randomUUID(), format: 1, exportedAt: "" };
const PART = { table: "audit", rows: [{ seq: 1 }] };
const END = { end: true };
const archiveOf = (...lines) =>
  gzipSync(lines.map((line) => `${typeof line === "string" ? line : JSON.stringify(line)}\n`).join(""));
const fileWith = (content) => join(writeTree(tempFolder(), { history: content }), "history");
const giving = (cursors) => ({ url: "", get: async () => ok({ ...PART, format: 1, nextCursor: cursors.shift() }) });

test("a worker whose pages go round in a circle leaves the last backup as it was", async () => {
  const backup = archiveOf(HEADER, PART, END);
  const file = fileWith(backup);
  expect((await exportHistory(giving(["a", "b", "a", null]), file)).failure.code).toBe("worker-answer-invalid");
  expect([readFileSync(file), readdirSync(join(file, ".."))]).toEqual([backup, ["history"]]);
});

test("an export replaces an archive, but never another file such as the database", async () => {
  const database = fileWith("SQLite format 3\0");
  expect((await exportHistory(giving([null]), database)).failure.message).toContain("not replaced");
  expect(readFileSync(database, "utf8")).toBe("SQLite format 3\0");
  expect(await exportHistory(giving([null]), fileWith(archiveOf(HEADER, END)))).toEqual(ok({ audit: 1 }));
});

test("an export removes what a killed one left, but not what a running one is writing", async () => {
  const [killed, running] = [spawnSync(process.execPath, ["-v"]).pid, process.ppid].map(
    (pid) => `old.defwatch-${pid}.part`,
  );
  const folder = writeTree(tempFolder(), { [killed]: "x", [running]: "x" });
  await exportHistory(giving([null]), join(folder, "new"));
  expect(readdirSync(folder).sort()).toEqual(["new", running]);
});

test("an interrupted export leaves no unfinished file, and ends by the signal", async () => {
  const folder = tempFolder();
  const kill = vi.spyOn(process, "kill").mockReturnValue(true);
  onTestFinished(() => kill.mockRestore());
  const others = process.listeners("SIGINT");
  let left: string[] | undefined;
  async function get() {
    await vi.waitFor(() => expect(readdirSync(folder)).toHaveLength(1));
    for (const listener of process.listeners("SIGINT")) if (!others.includes(listener)) listener("SIGINT");
    left = readdirSync(folder);
    return ok({ ...PART, format: 1, nextCursor: null });
  }
  await exportHistory({ get }, join(folder, "history"));
  expect([left, kill.mock.calls, process.listeners("SIGINT")]).toEqual([
    [],
    [[process.pid, expect.any(String)]],
    others,
  ]);
});

test.each([
  ["not gzipped", () => JSON.stringify(HEADER)],
  ["newer defwatch", () => archiveOf({ defwatchArchive: 2 })],
  ["after its end", () => archiveOf(HEADER, PART, END, END)],
  ["line 3", () => archiveOf(HEADER, PART, { ...PART, rows: [] }, END)],
  ["line 2", () => archiveOf(HEADER, "[".repeat(2_000_000), END)],
])("a faulty archive is refused before anything is sent: %s", async (cause, content) => {
  const refusing = { post: () => expect.unreachable() };
  expect((await importHistory(refusing, fileWith(content()))).failure.message).toContain(cause);
});
