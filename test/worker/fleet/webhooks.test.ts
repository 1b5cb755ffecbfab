import { expect, test } from "vitest";
import { WebhookList } from "../../../shared/wire/alerts.ts";
import { runMaintenance } from "../../../worker/maintenance/run.ts";
import { isSignedWith, notesSaying, webhookReceiver } from "../../support/fleet.ts";
import { POISON, testDevice, unique } from "../../support/snapshots.ts";
import { describeOnStores } from "../../support/stores.ts";
import { testWorker } from "../../support/worker.ts";

async function setUp(options = {}, webhookFields = {}) {
  const [admin, receiver] = [await testWorker(options), await webhookReceiver()];
  const webhook = await admin.post("/v1/webhooks", { name: "siem", url: receiver.url, ...webhookFields });
  const device = { id: "laptop", hostname: "laptop" };
  return {
    admin,
    receiver,
    webhook,
    alert: (tool = unique("tool")) =>
      admin.post("/v1/refusals", {
        id: unique("call"),
        device,
        at: "2026-03-02T09:00:00Z",
        server: "notes",
        tool,
        reason: "blocked",
      }),
    /** Lets time pass, runs the schedule, and says how many requests that made. */
    async sentAfter(time) {
      const before = receiver.requests.length;
      admin.clock.advance(time);
      await runMaintenance(admin.deps);
      return receiver.requests.length - before;
    },
    status: async () => WebhookList.parse(await admin.get("/v1/webhooks")).webhooks.find(({ id }) => id === webhook.id),
  };
}

describeOnStores("Webhooks", (newStore) => {
  test("each alert reaches each webhook that wants it once, signed, though several instances deliver", async () => {
    const { admin, receiver, webhook, alert, status } = await setUp({ store: await newStore() });
    await alert();
    const [later, picky] = [await webhookReceiver(), await webhookReceiver()];
    await admin.post("/v1/webhooks", { name: "later", url: later.url });
    await admin.post("/v1/webhooks", { name: "picky", url: picky.url, kinds: ["high-finding"] });
    await testDevice(admin).scan(notesSaying(POISON));
    await alert();
    expect(await status()).toMatchObject({ pending: 3, origin: new URL(receiver.url).origin });
    await Promise.all([1, 2, 3].map(() => runMaintenance(admin.deps)));
    await runMaintenance(admin.deps);

    const [refused, high] = ["alert.refused_call", "alert.high_finding"];
    const types = [receiver, later, picky].map(({ requests }) => requests.map(({ json }) => json.type));
    expect(types).toEqual([[refused, high, refused], [high, refused], [high]]);
    expect(receiver.requests.map(({ json }) => json.data)).toEqual((await admin.get("/v1/alerts")).alerts.reverse());
    expect([receiver, later].map(({ requests }) => isSignedWith(webhook.secret, requests[0]))).toEqual([true, false]);
    expect(await status()).toMatchObject({ pending: 0, failed: 0, lastDeliveredAt: "2026-03-02T09:00:00.000Z" });
    expect(JSON.stringify(await admin.get("/v1/webhooks"))).not.toMatch(/made-up-path|whsec_/);
  });

  test("a failed delivery is retried later under the same id, no sooner than the receiver asks", async () => {
    const { receiver, alert, sentAfter, status } = await setUp({ store: await newStore() });
    await alert();
    receiver.answer = [500];
    expect([await sentAfter({}), await sentAfter({ seconds: 59 })]).toEqual([1, 0]);
    receiver.answer = [429, { "Retry-After": "600" }];
    expect([await sentAfter({ seconds: 1 }), await sentAfter({ minutes: 9 })]).toEqual([1, 0]);
    expect(await status()).toMatchObject({ pending: 1, lastError: expect.stringContaining("429") });
    receiver.answer = [200];
    expect([await sentAfter({ minutes: 1 }), await sentAfter({ days: 1 })]).toEqual([1, 0]);
    const distinct = (header) => new Set(receiver.requests.map(({ headers }) => headers[header])).size;
    expect([distinct("webhook-id"), distinct("webhook-timestamp"), (await status()).lastError]).toEqual([
      1,
      3,
      undefined,
    ]);
  });
});

test("a delivery fails for good after ten attempts, and an admin can send it again", async () => {
  const { admin, receiver, webhook, alert, sentAfter, status } = await setUp();
  await alert();
  receiver.answer = [503];
  for (let day = 0; day < 12; day++) await sentAfter({ days: 1 });
  expect([receiver.requests.length, await status()]).toMatchObject([10, { pending: 0, failed: 1 }]);
  receiver.answer = [200];
  expect(await admin.post(`/v1/webhooks/${webhook.id}/retry`)).toMatchObject({ pending: 1, failed: 0 });
  expect(await sentAfter({})).toBe(1);
});

test("a redirect is not followed, and a receiver that is down holds up no other", async () => {
  const { admin, receiver, webhook, alert, sentAfter, status } = await setUp();
  const other = await webhookReceiver();
  await admin.post("/v1/webhooks", { name: "other", url: other.url });
  receiver.answer = [307, { Location: `${other.url}/elsewhere` }];
  await alert();
  await alert();
  expect(await sentAfter({})).toBe(1);
  expect(other.requests.map(({ path }) => path)).toEqual(Array(2).fill("/hooks/made-up-path"));
  expect((await status()).lastError).toContain("redirect");
  receiver.close();
  expect(await admin.post(`/v1/webhooks/${webhook.id}/test`)).toMatchObject({
    delivered: false,
    error: expect.stringContaining("could not be reached"),
  });
});

test("when an instance dies in mid-delivery, another delivers once its lease has run out", async () => {
  const { admin, alert, sentAfter } = await setUp();
  await alert();
  await new Promise((reached) => void runMaintenance({ ...admin.deps, fetch: () => new Promise(() => reached()) }));
  expect([await sentAfter({ minutes: 4 }), await sentAfter({ minutes: 1 })]).toEqual([0, 1]);
});

test("in Slack, scanned text cannot mention, link or format", async () => {
  const { receiver, alert, sentAfter } = await setUp({}, { format: "slack" });
  await alert(`<!channel> @here #general <https://evil.example|x> www.evil.example *b* \u202e${"\u200b".repeat(400)}`);
  await sentAfter({});
  const { text, blocks } = receiver.requests[0].json;
  expect(text).toBe("defwatch: refused call (high)");
  for (const block of blocks) {
    expect(block.text).toMatchObject({ type: "plain_text", emoji: false });
    expect(block.text.text).not.toMatch(/[<>@#\u202e\u200b]|:\/\/|evil\.example/);
    expect(block.text.text.length).toBeLessThanOrEqual(3_000);
  }
  expect(blocks[1].text.text).toContain("https[:]//evil[.]example");
});

test.each(["http://example.com/hook", "https://user:pw@example.com/", "file:///hook", "hook"])(
  "%s is refused as a webhook",
  async (url) => {
    const admin = await testWorker({ fetch: () => expect.unreachable() });
    expect((await admin.send("POST", "/v1/webhooks", { name: "x", url })).status).toBe(400);
  },
);
