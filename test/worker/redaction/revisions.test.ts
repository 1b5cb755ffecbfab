import { expect, test } from "vitest";
import { server, testDevice, tool } from "../../support/snapshots.ts";
import { testWorker } from "../../support/worker.ts";

const launchedWith = (...args) => ({
  transport: "stdio",
  command: "npx",
  args: ["-y", "@example/notes@1.0.0", ...args],
});
const notes = (...args) => [server("notes", [tool("save")], { launch: launchedWith(...args) })];
const VALUE = "[REDACTED:value]";

test("a value that an installed collector sends, and the worker withholds, still opens a change", async () => {
  const worker = await testWorker();
  const [device, other] = [testDevice(worker), testDevice(worker)];
  await device.scan(notes("bluefinch", "--dbpass", "dragonfly"));
  await other.scan(notes("redstart", "--dbpass", "dragonfly"));
  expect((await device.scan(notes("bluefinch", "--dbpass", "marmalade"))).changes).toEqual([]);

  const { changes } = await device.scan(notes("redstart", "--dbpass", "marmalade"));
  expect(changes).toMatchObject([{ itemKind: "launch", meanings: [{ code: "withheld-value-changed" }] }]);
  expect(JSON.stringify(changes)).not.toMatch(/bluefinch|redstart/);
  expect((await device.scan(notes("bluefinch", "--dbpass", "marmalade"))).changes).toEqual([]);
});

test("so it does in a comparison", async () => {
  const [before, after] = ["bluefinch", "redstart"].map((team) => [{ kind: "launch", body: launchedWith(team) }]);
  const pair = { id: "1", kind: "server", name: "notes", agents: [], complete: ["launch"] };
  const { pairs } = await (await testWorker()).post("/v1/compare", {
    pairs: [
      { ...pair, before, after },
      { ...pair, id: "2", before, after: before },
    ],
  });
  expect(pairs.map(({ changes }) => changes.length)).toEqual([1, 0]);
});

const withHost = (host, withheld) => [
  server("notes", [tool("save")], { launch: { ...launchedWith(), env: { NOTES_HOST: host, TEAM: VALUE }, withheld } }),
];

test("upgrading a collector opens nothing, and a block on its launch settings follows them", async () => {
  const worker = await testWorker();
  const device = testDevice(worker);
  await device.scan(withHost(VALUE));
  await worker.post("/v1/approvals", { action: "block", name: "notes", item: "launch" });
  const upgraded = await device.scan(withHost("notes.example"), { redactorVersion: 2 });
  expect(upgraded).toMatchObject({ changes: [], blocked: [{ itemKind: "launch" }] });
});

test("devices share the review of a withheld value, but its approval covers none that reports later", async () => {
  const worker = await testWorker();
  const devices = [testDevice(worker), testDevice(worker), testDevice(worker)];
  const scan = (device, withheld) => device.scan(withHost("notes.example", withheld), { redactorVersion: 2 });
  for (const device of devices) await scan(device);
  const reviewOf = async (device) => (await scan(device, { "env.TEAM": 1 })).changes[0]?.review;
  const review = await reviewOf(devices[0]);
  expect(await reviewOf(devices[1])).toBe(review);

  await worker.post("/v1/approvals", { review });
  expect(await reviewOf(devices[1])).toBeUndefined();
  expect(await reviewOf(devices[2])).toMatch(new RegExp(`^(?!${review})\\w+$`));
});
