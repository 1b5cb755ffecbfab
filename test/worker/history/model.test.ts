// Random histories, checked against a model that is too simple to be wrong in the same way.
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { diffFields } from "../../../shared/diff/fields.ts";
import { server, testDevice, tool } from "../../support/snapshots.ts";
import { testWorker } from "../../support/worker.ts";

const TOOLS = ["a", "b", "c"];

const reading = fc.record({
  texts: fc.dictionary(fc.constantFrom(...TOOLS), fc.constantFrom("one", "two", "three")),
  isWhole: fc.nat(3).map((n) => n > 0),
  delay: fc.oneof({ weight: 4, arbitrary: fc.constant(0) }, fc.nat(4)),
  isRetried: fc.boolean(),
  isApproved: fc.nat(4).map((n) => n === 0),
});

function modelOf(baseline) {
  const current = { ...baseline };
  const log = [];
  let newest = -1;
  return {
    current,
    log,
    see({ texts, isWhole }, counter) {
      const readNothing = !isWhole && Object.keys(texts).length === 0;
      if (counter <= newest || readNothing) return;
      newest = counter;
      for (const name of TOOLS) {
        if (texts[name] === current[name] || (texts[name] === undefined && !isWhole)) continue;
        log.push(`${name}: ${current[name]} > ${texts[name]}`);
        current[name] = texts[name];
      }
    },
  };
}

function logged({ item, diff }) {
  const { before, after } = diff.find(({ field }) => field === "description");
  return `${item}: ${before} > ${after}`;
}

const observed = ({ texts, isWhole }) => [
  server(
    "notes",
    Object.entries(texts).map(([name, text]) => tool(name, text)),
    isWhole ? {} : { status: "partial", complete: ["launch"] },
  ),
];

test("under any partial, late and retried uploads, history holds exactly the changes that happened", async () => {
  const worker = await testWorker();
  let run = 0;
  await fc.assert(
    fc.asyncProperty(fc.array(reading, { minLength: 1, maxLength: 10 }), async (readings) => {
      const device = testDevice(worker);
      // A package of its own keeps one run's approvals from covering another's changes.
      const launch = { kind: "launch", body: { transport: "stdio", command: "npx", args: [`notes-${run++}@1`] } };
      const snapshotOf = (read) =>
        device.snapshot(observed(read).map((o) => ({ ...o, definitions: [launch, ...o.definitions.slice(1)] })));
      const baseline = { a: "one", b: "one" };
      await device.upload(snapshotOf({ texts: baseline, isWhole: true }));
      const model = modelOf(baseline);
      const accepted = Object.fromEntries(TOOLS.map((name) => [name, new Set([baseline[name]])]));
      const arrivals = readings
        .map((read, index) => ({ read, index, snapshot: snapshotOf(read) }))
        .sort((x, y) => x.index + x.read.delay - (y.index + y.read.delay));

      for (const { read, index, snapshot } of arrivals) {
        const { changes } = await device.upload(snapshot);
        if (read.isRetried) await device.upload(snapshot);
        model.see(read, index);
        const unaccepted = TOOLS.filter((name) => model.current[name] && !accepted[name].has(model.current[name]));
        expect(changes.map(({ item }) => item)).toEqual(expect.arrayContaining(unaccepted));
        if (!read.isApproved) continue;
        await worker.post("/v1/approvals", { all: true, device: device.id });
        for (const { item, diff } of changes)
          accepted[item].add(diff.find(({ field }) => field === "description").after);
        expect((await device.upload(snapshot)).changes).toEqual([]);
      }
      expect((await device.changes()).map(logged).sort()).toEqual(model.log.sort());
    }),
    { seed: 6, numRuns: 60 },
  );
});

test("a field diff is empty only for equal values, and reads the same backwards", () => {
  const body = fc
    .dictionary(fc.constantFrom("a", "b", "a.b", "__proto__"), fc.jsonValue({ maxDepth: 3 }))
    .map(JSON.stringify);
  fc.assert(
    fc.property(body, body, (left, right) => {
      const [before, after] = [JSON.parse(left), JSON.parse(right)];
      const diff = diffFields(before, after);
      expect(diffFields(before, JSON.parse(left))).toEqual([]);
      if (diff.length === 0) expect(before).toEqual(after);
      expect(new Set(diff.map(({ field }) => field)).size).toBe(diff.length);
      expect(diffFields(after, before)).toEqual(
        diff.map((d) => ({ field: d.field, before: d.after, after: d.before })),
      );
    }),
    { seed: 6, numRuns: 500 },
  );
});
