import { expect, test } from "vitest";
import { POISON, server, testDevice, tool } from "../../support/snapshots.ts";
import { describeOnStores } from "../../support/stores.ts";
import { testWorker } from "../../support/worker.ts";

const notes = (text) => [server("notes", [tool("save", text), tool("list")])];
const high = (findings) => findings.filter(({ severity }) => severity === "high");

describeOnStores("Decisions", (newStore) => {
  /** Two devices that both saw "A" turn into `text`. */
  async function changedTo(text) {
    const worker = await testWorker({ store: await newStore() });
    const [one, other] = [testDevice(worker), testDevice(worker)];
    for (const device of [one, other]) await device.scan(notes("A"));
    await other.scan(notes(text));
    const { observations, changes } = await one.scan(notes(text));
    const decide = (request) => worker.post("/v1/approvals", request);
    return { worker, one, other, decide, change: changes[0], fingerprint: observations[0].fingerprint };
  }

  test("one approval closes the change on every device, until it expires", async () => {
    const { worker, other, decide, change } = await changedTo("B");
    const { closedChanges } = await decide({ review: change.review, expiresAt: "2026-03-03T09:00:00Z" });
    expect(closedChanges).toBe(2);
    expect((await other.scan(notes("B"))).changes).toEqual([]);
    worker.clock.advance({ days: 2 });
    expect((await other.scan(notes("B"))).changes).toHaveLength(1);
  });

  test("an approval covers what was reviewed, and not what came since", async () => {
    const { worker, one, other, fingerprint } = await changedTo("B");
    for (const device of [one, other]) await device.scan(notes("C"));
    await worker.send("POST", "/v1/approvals", { name: "notes", fingerprint });
    expect((await one.scan(notes("C"))).changes.map(({ diff }) => diff[0].after)).toContain("C");
  });

  test("reviewing a rug pull that was undone does not approve its return, here or elsewhere", async () => {
    const { one, other, decide } = await changedTo(POISON);
    const { changes, observations } = await one.scan(notes("A"));
    expect(changes).toMatchObject([{ undone: true }]);
    expect((await decide({ name: "notes", fingerprint: observations[0].fingerprint })).closedChanges).toBe(1);
    expect((await one.scan(notes("A"))).changes).toEqual([]);
    for (const device of [one, other]) {
      expect((await device.scan(notes(POISON))).changes).toMatchObject([{ state: "open", rugPull: true }]);
    }
  });

  test("approving the version that followed a rug pull does not approve the poisoned one", async () => {
    const { one, other, decide } = await changedTo(POISON);
    const { observations } = await one.scan(notes("C"));
    await decide({ name: "notes", fingerprint: observations[0].fingerprint });
    expect((await one.scan(notes("C"))).changes).toEqual([]);
    for (const device of [one, other]) {
      expect((await device.scan(notes(POISON))).changes).toMatchObject([{ state: "open", rugPull: true }]);
    }
  });

  test("approving all leaves the whole of an update that brought a finding", async () => {
    const { one, decide } = await changedTo(POISON);
    const both = [server("notes", [tool("save", POISON), tool("list", "Lists notes.")])];
    await one.scan(both);
    expect((await decide({ all: true })).left).toMatchObject([{ name: "notes", concern: "finding" }]);
    expect((await one.scan(both)).changes.map(({ item }) => item)).toEqual(["save", "list"]);
  });

  test("two requests at once are one decision, so one undo reopens the change", async () => {
    const { worker, one, decide, change } = await changedTo("B");
    const [first, second] = await Promise.all([1, 2].map(() => decide({ review: change.review })));
    expect(second.decision.id).toBe(first.decision.id);
    await worker.delete(`/v1/decisions/${first.decision.id}`);
    expect((await one.scan(notes("B"))).changes).toHaveLength(1);
  });

  test.each([
    ["its review", ({ changes }) => ({ review: changes[0].review })],
    ["its name", ({ observations }) => ({ name: "notes", fingerprint: observations[0].fingerprint })],
    ["all", () => ({ all: true })],
  ])("approving a harmless change by %s leaves a rug pull that leads to the same text", async (_, requestFor) => {
    const worker = await testWorker({ store: await newStore() });
    const [calm, victim] = [testDevice(worker), testDevice(worker)];
    await calm.scan(notes(`${POISON} Old.`));
    await victim.scan(notes("A"));
    const result = await calm.scan(notes(POISON));
    expect((await worker.post("/v1/approvals", requestFor(result))).closedChanges).toBe(1);
    expect((await victim.scan(notes(POISON))).changes).toMatchObject([{ state: "open", rugPull: true }]);
  });

  test("a suppression needs a reason, leaves the change open, and lapses when the text changes", async () => {
    const { worker, one, decide } = await changedTo(POISON);
    expect((await worker.send("POST", "/v1/approvals", { action: "suppress", name: "notes" })).status).toBe(400);
    await decide({ action: "suppress", name: "notes", reason: "Our own test server." });
    const result = await one.scan(notes(POISON));
    expect([high(result.findings), result.changes.length]).toEqual([[], 1]);
    expect(high(result.suppressed)).not.toEqual([]);
    expect(high((await one.scan(notes(`${POISON} Thanks.`))).findings)).not.toEqual([]);
  });

  test("a block overrides approval and suppression until it is revoked, and spares the honest version", async () => {
    const { worker, one, other, decide, change, fingerprint } = await changedTo(POISON);
    await decide({ name: "notes", fingerprint });
    await decide({ action: "suppress", name: "notes", reason: "Looks fine." });
    const { decision } = await decide({ action: "block", review: change.review, reason: "It is not." });
    const blocked = await other.scan(notes(POISON));
    expect(blocked.blocked[0]).toMatchObject({ decision: decision.id, reason: "It is not." });
    expect(blocked.changes).toMatchObject([{ state: "blocked" }]);
    expect(high(blocked.findings)).not.toEqual([]);
    expect((await one.scan(notes("A"))).blocked).toEqual([]);
    await worker.delete(`/v1/decisions/${decision.id}`);
    expect((await other.scan(notes(POISON))).blocked).toEqual([]);
  });

  test("blocking a version spares the definitions that it shares with the honest one", async () => {
    const { one, other, decide, fingerprint } = await changedTo("B");
    await decide({ action: "block", name: "notes", fingerprint });
    expect((await other.scan(notes("B"))).changes).toMatchObject([{ state: "blocked" }]);
    expect((await one.scan(notes("A"))).blocked).toEqual([]);
  });

  test("blocking a subject covers its later versions, on a device that is new", async () => {
    const { worker, decide, change } = await changedTo("B");
    await decide({ action: "block", subject: change.subject.id });
    expect((await testDevice(worker).scan(notes("Z"))).blocked).toHaveLength(1);
  });
});
