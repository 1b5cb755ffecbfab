import { expect, test } from "vitest";
import { LIMITS } from "../../../shared/limits.ts";
import { piecesOf } from "../../../worker/analysis/engine/pieces.ts";
import { pause } from "../../../worker/pace.ts";
import { Workload } from "../../../worker/workload.ts";
import { POISON, server, skill, testDevice, tool } from "../../support/snapshots.ts";
import { testWorker } from "../../support/worker.ts";
import { analyseTools, fingerprinted, serious } from "../analysis/support.ts";

const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const FILLER = "The table has one row for each order. ";
const padded = (length, text) => `${FILLER.repeat(Math.ceil(length / FILLER.length))}${text} ${FILLER.repeat(300)}`;

test.each([119_950, 127_950, 300_000])(
  "an attack after %i characters of padding is found where it stands",
  (length) => {
    const description = padded(length, POISON);
    const found = serious(analyseTools({ name: "save", description }));
    expect(found.length).toBeGreaterThan(0);
    for (const { span, evidence } of found) expect(description.slice(span.start, span.end)).toBe(evidence);
  },
);

test.each([0, 1, 2, 3])("an attack deep in one line of base64 is decoded, %i characters off its grid", (shift) => {
  const description = `${" ".repeat(shift)}${btoa(padded(110_000, POISON))}`;
  const [definition] = fingerprinted([{ kind: "tool", body: { name: "save", description } }]);
  const passages = [...piecesOf([definition])].flat().flatMap((field) => field.passages);
  expect(passages.some(({ text }) => text.includes(POISON))).toBe(true);
});

test("every string of a listing is in some piece, and no piece has them all", () => {
  const values = many(20_000, (n) => `value${n}`);
  const pieces = [...piecesOf(fingerprinted([{ kind: "tool", body: { inputSchema: { enum: values } } }]))];
  expect(pieces.length).toBeGreaterThan(1);
  expect(pieces.flat().map(({ text }) => text)).toEqual(values);
});

test("a small request is answered while a large skill is being analysed", async () => {
  const worker = await testWorker();
  const order = [];
  const large = testDevice(worker).scan([skill("long", { "SKILL.md": padded(1_000_000, "") })]);
  large.then(() => order.push("large"));
  while ((await worker.deps.store.batch([() => "SELECT 1 FROM manifests"]))[0].length === 0) await pause();
  await pause();
  await worker.get("/healthz").then(() => order.push("health"));
  await large;
  expect(order).toEqual(["health", "large"]);
});

test("findings that are left out make a failure, from the cache too, and their changes are not approved in bulk", async () => {
  const worker = await testWorker();
  const device = testDevice(worker);
  const saying = (text) => [
    server(
      "notes",
      many(2_000, (n) => tool(`t${n}`, text)),
    ),
  ];
  await device.scan(saying("Saves a note."));
  for (const result of [await device.scan(saying(POISON)), await device.scan(saying(POISON))]) {
    expect(JSON.stringify(result.findings).length).toBeLessThan(2 * LIMITS.findingsPerInstallation);
    expect(result.failures).toMatchObject([{ code: "limit-exceeded", subject: { name: "notes" } }]);
    expect(result.changes).toHaveLength(2_000);
  }
  expect((await worker.get("/v1/installations")).installations).toMatchObject([{ status: "partial" }]);
  await worker.send("POST", "/v1/approvals", { all: true });
  expect((await worker.get("/v1/changes?state=approved")).changes).toEqual([]);
  const [review] = (await worker.get("/v1/reviews?limit=1")).reviews;
  expect(review.diff).toEqual([{ field: "description", before: "Saves a note.", after: POISON }]);
});

test("changes that do not fit in one scan are reported as waiting, and the next scan records them", async () => {
  const device = testDevice(await testWorker());
  const machine = (title) => [
    ...["big", "bigger"].map((name, index) =>
      server(
        name,
        many(2_001 + index, (n) => ({ name: `${name}${n}`, title })),
      ),
    ),
    server("small", [{ name: "one", title }]),
  ];
  const changed = ({ changes }) => [...new Set(changes.map(({ subject }) => subject.name))].sort();
  await device.scan(machine("a"));
  const first = await device.scan(machine("b"));
  expect(changed(first)).toEqual(["big", "small"]);
  expect(first.failures).toMatchObject([{ code: "limit-exceeded", subject: { name: "bigger" } }]);
  const second = await device.scan(machine("b"));
  expect(second.failures).toEqual([]);
  expect(second.changes.map(({ kind }) => kind)).toEqual(many(4_004, () => "modified"));
});

test("large requests take turns, and a small one does not wait for them", async () => {
  const [workload, events] = [new Workload(), []];
  let finish = null;
  const request = (name, size, until) =>
    workload.run(name, async (share) => {
      await share.hold(size);
      events.push(name);
      await until;
    });
  const first = request("first", 5_000_000, new Promise((resolve) => (finish = resolve)));
  const second = request("second", 5_000_000);
  await request("small", 1_000);
  await pause(60);
  expect(events.toSorted()).toEqual(["first", "small"]);
  finish();
  await Promise.all([first, second]);
  expect(events.at(-1)).toBe("second");
});

test("one caller's many small requests are turned away before they fill the room of others", async () => {
  const workload = new Workload();
  let finish = null;
  const until = new Promise((resolve) => (finish = resolve));
  const flood = Promise.allSettled(many(100, () => workload.run("flood", (s) => s.hold(200_000).then(() => until))));
  await workload.run("other", (share) => share.hold(200_000));
  finish();
  expect((await flood).at(-1).reason.failure.code).toBe("busy");
});
