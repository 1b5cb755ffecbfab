// Random scans, decisions, undos and expiries, against a model that keeps a list of decisions and nothing else.
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { POISON, server, testDevice, tool } from "../../support/snapshots.ts";
import { describeOnStores } from "../../support/stores.ts";
import { testWorker } from "../../support/worker.ts";

const DEVICES = [0, 1];
const HOUR = 3_600_000;

const step = fc.oneof(
  { weight: 3, arbitrary: fc.record({ does: fc.constant("scan"), device: fc.nat(1), isPoisoned: fc.boolean() }) },
  {
    weight: 3,
    arbitrary: fc.record({
      does: fc.constantFrom("approve", "approve", "block"),
      pick: fc.nat(),
      expires: fc.boolean(),
      isDoubled: fc.boolean(),
    }),
  },
  fc.record({ does: fc.constant("bulk") }),
  { weight: 2, arbitrary: fc.record({ does: fc.constant("undo"), pick: fc.nat() }) },
  fc.record({ does: fc.constant("wait") }),
);

/** Versions are never used twice, so a change is known by its two texts. */
function modelOf() {
  const model = { now: 0, changes: [], decisions: [] };
  const holds = (decision) => !decision.isUndone && decision.until > model.now;
  const covering = (action, change) =>
    model.decisions.filter((one) => one.action === action && one.changes.includes(change));
  model.stateOf = (change) => {
    // What was approved when the server moved on is past, unless that approval is undone.
    if (change.isPast) return "approved";
    const blocks = model.decisions.filter(({ action, changes }) => action === "block" && changes[0].to === change.to);
    if (blocks.some(holds)) return "blocked";
    return covering("approve", change).some(holds) ? "approved" : "open";
  };
  model.undo = (decision) => {
    decision.isUndone = true;
    for (const change of decision.changes)
      change.isPast &&= covering("approve", change).some(({ isUndone }) => !isUndone);
  };
  return model;
}

describeOnStores("The decision model", (newStore) => {
  test("every change is in the state that the decisions in force give it", async () => {
    const worker = await testWorker({ store: await newStore() });
    let run = 0;
    await fc.assert(
      fc.asyncProperty(fc.array(step, { minLength: 6, maxLength: 12 }), async (steps) => {
        const [name, model] = [`notes-${run++}`, modelOf()];
        const devices = DEVICES.map(() => ({ ...testDevice(worker), text: "Version none." }));
        const scan = (device) => device.scan([server(name, [tool("save", device.text)])]);
        for (const device of devices) await scan(device);

        async function decide(action, changes, request, { expires, isDoubled } = {}) {
          const expiresAt = expires ? new Date(worker.clock.now().getTime() + HOUR).toISOString() : undefined;
          const send = () => worker.post("/v1/approvals", { action, expiresAt, ...request });
          const { decision } = await send();
          if (isDoubled) expect((await send()).decision.id).toBe(decision.id);
          expect(decision !== undefined).toBe(changes.length > 0);
          if (decision)
            model.decisions.push({ id: decision.id, action, changes, until: expires ? model.now + 1 : 1e9 });
        }

        for (const [index, next] of steps.entries()) {
          worker.clock.advance({ seconds: 1 });
          const open = model.changes.filter((change) => model.stateOf(change) === "open");
          const [picked, inForce] = [
            open[next.pick % open.length],
            model.decisions.filter(({ isUndone }) => !isUndone),
          ];
          if (next.does === "scan") {
            const device = devices[next.device];
            const isRugPull = next.isPoisoned && !device.text.includes(POISON);
            const to = `Version ${"abcdefghijkl"[index].repeat(3)}. ${next.isPoisoned ? POISON : ""}`.trim();
            const earlier = model.changes.findLast((change) => change.device === device.id);
            if (earlier && model.stateOf(earlier) === "approved") earlier.isPast = true;
            device.text = to;
            const { review } = (await scan(device)).changes.find(({ diff }) => diff[0].after === to);
            model.changes.push({ device: device.id, to, review, isRugPull, follows: earlier });
          } else if (next.does === "wait") {
            worker.clock.advance({ hours: 2 });
            model.now += 1;
          } else if (next.does === "undo" && inForce.length > 0) {
            const { id } = inForce[next.pick % inForce.length];
            await worker.delete(`/v1/decisions/${id}`);
            for (const decision of model.decisions.filter((one) => one.id === id)) model.undo(decision);
          } else if (next.does === "bulk") {
            const isLeft = ({ isRugPull, follows }) => isRugPull || (follows && model.stateOf(follows) === "blocked");
            await decide("approve", open.some(isLeft) ? [] : open, { all: true, name });
          } else if (picked && next.does !== "undo") {
            // Approving a rug pull that is over closes it for good, which only an undo takes back.
            const isOver = picked.isRugPull && devices.every(({ text }) => text !== picked.to);
            await decide(next.does, [picked], { review: picked.review }, next);
            if (isOver && next.does === "approve") picked.isPast = true;
          }
          const { changes } = await worker.get(`/v1/changes?name=${name}`);
          expect(changes.map(({ state }) => state)).toEqual(model.changes.map(model.stateOf));
        }
      }),
      { seed: 16, numRuns: 25 },
    );
  });
});
