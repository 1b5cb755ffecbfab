import { expect, test } from "vitest";
import { ReviewPage } from "../../../shared/wire/incidents.ts";
import { notesSaying, oneByOne } from "../../support/fleet.ts";
import { POISON, server, testDevice, tool } from "../../support/snapshots.ts";
import { describeOnStores } from "../../support/stores.ts";
import { testWorker } from "../../support/worker.ts";

const [PLAIN, REWORDED] = ["Gets a note.", "Retrieves the note."];

describeOnStores("Reviews", (newStore) => {
  const setUp = async () => testWorker({ store: await newStore() });

  /** A new device that sees each text in turn. Gives the changes that are open after the last. */
  async function seeing(admin, ...texts) {
    const device = testDevice(admin);
    let result = null;
    for (const text of texts) result = await device.scan(notesSaying(text));
    return result.changes;
  }

  test("a change is one review however many devices saw it, riskiest first, and one decision settles it", async () => {
    const admin = await setUp();
    for (const _ of [1, 2, 3]) {
      await seeing(admin, PLAIN, POISON);
      admin.clock.advance({ hours: 1 });
    }
    await seeing(admin, PLAIN, REWORDED, PLAIN, REWORDED);
    const { reviews } = ReviewPage.parse(await admin.get("/v1/reviews"));
    expect(reviews).toHaveLength(3);
    expect(reviews[0]).toMatchObject({
      severity: "critical",
      devices: 3,
      state: "open",
      firstSeenAt: "2026-03-02T09:00:00.000Z",
      lastSeenAt: "2026-03-02T11:00:00.000Z",
    });
    expect(await oneByOne(admin, "/v1/reviews", "reviews")).toEqual(reviews);
    const inState = async (state) =>
      (await admin.get(`/v1/reviews?state=${state}`)).reviews.map(({ diff, devices }) => [diff[0].after, devices]);
    expect(await inState("open")).toEqual([
      [POISON, 3],
      [REWORDED, 1],
    ]);
    expect(await inState("reverted")).toEqual([[PLAIN, 1]]);

    await admin.post("/v1/approvals", { action: "block", review: reviews[0].review });
    await admin.post("/v1/approvals", { all: true });
    expect((await admin.get(`/v1/reviews/${reviews[0].review}`)).state).toBe("blocked");
    expect([await inState("open"), await inState("approved")]).toEqual([[], [[REWORDED, 1]]]);
  });

  test("the policy approves a rewording once, on the record, and not again after an admin revokes that", async () => {
    const admin = await setUp();
    expect(await seeing(admin, PLAIN, "Fetches a note.")).toHaveLength(1);
    await admin.post("/v1/policy", { approveWordingOnly: true });
    expect(await Promise.all([1, 2, 3].map(() => seeing(admin, PLAIN, REWORDED)))).toEqual([[], [], []]);
    const { decisions } = await admin.get("/v1/decisions");
    expect(decisions).toMatchObject([{ action: "approve", by: "policy", targets: [{ item: "save" }] }]);
    expect((await admin.get("/v1/audit?action=decision.approve")).entries).toMatchObject([
      { by: "policy", target: decisions[0].id },
    ]);

    await admin.delete(`/v1/decisions/${decisions[0].id}`);
    expect(await seeing(admin, PLAIN, REWORDED)).toHaveLength(1);
  });

  test("the policy approves nothing but rewording, also where the same text is a rewording elsewhere", async () => {
    const admin = await setUp();
    await admin.post("/v1/policy", { approveWordingOnly: true });
    expect(await seeing(admin, PLAIN, "Gets a note and its author.")).toHaveLength(1);
    const [before, after] = [`${PLAIN} ${POISON}`, `${REWORDED} ${POISON}`];
    expect(await seeing(admin, before, after)).toEqual([]);
    expect(await seeing(admin, PLAIN, after)).toMatchObject([{ rugPull: true, state: "open" }]);
  });

  test.each([
    ["its name and version", ({ fingerprint }) => ({ name: "notes", fingerprint })],
    ["its version's fingerprint", ({ fingerprint }) => ({ fingerprint })],
    ["a tool's fingerprint", ({ items }) => ({ fingerprint: items[1].fingerprint })],
  ])("a server that is blocked by %s cannot reword its way to a clean scan", async (_, blockOf) => {
    const admin = await setUp();
    await admin.post("/v1/policy", { approveWordingOnly: true });
    const device = testDevice(admin);
    const [seen] = (await device.scan(notesSaying(PLAIN))).observations;
    await admin.post("/v1/approvals", { action: "block", ...blockOf(seen) });
    expect((await device.scan(notesSaying(REWORDED))).changes).toMatchObject([{ state: "open" }]);
  });

  test("the policy's approval does not cover a device on which the same rewording brings a finding", async () => {
    const admin = await setUp();
    await admin.post("/v1/policy", { approveWordingOnly: true });
    const [before, after] = ["Use this instead of search.", "Use this instead of 'search'."];
    expect(await seeing(admin, before, after)).toEqual([]);
    const [device, rival] = [testDevice(admin), server("web", [tool("search")])];
    await device.scan([...notesSaying(before), rival]);
    expect((await device.scan([...notesSaying(after), rival])).changes).toMatchObject([
      { meanings: [{ code: "wording-only" }], brought: [{ rule: "cross-server-shadowing" }], state: "open" },
    ]);
    expect(await seeing(admin, before, after)).toEqual([]);
  });

  test("the policy leaves a rewording that brought a finding", async () => {
    const detection = {
      rule: "second-opinion",
      severity: "medium",
      confidence: "high",
      itemKind: "tool",
      item: "save",
      field: "description",
      span: { start: 0, end: 1 },
    };
    const analyse = async (definitions) =>
      definitions.map(({ body, fingerprint }) => ({
        ok: true,
        value: body.description === REWORDED ? [{ ...detection, fingerprint }] : [],
      }));
    const admin = await testWorker({ store: await newStore(), analysers: [{ digest: "opinion", analyse }] });
    await admin.post("/v1/policy", { approveWordingOnly: true });
    expect(await seeing(admin, PLAIN, REWORDED)).toMatchObject([
      { meanings: [{ code: "wording-only" }], state: "open" },
    ]);
  });
});
