import { expect, test } from "vitest";
import { AuditPage, Enrolment, KeyPage, NewToken, TokenPage } from "../../../shared/wire/access.ts";
import { sql } from "../../../worker/store/sql.ts";
import { enrolledDevice, notesSaying, oneByOne } from "../../support/fleet.ts";
import { POISON } from "../../support/snapshots.ts";
import { describeOnStores } from "../../support/stores.ts";
import { testWorker } from "../../support/worker.ts";

describeOnStores("Access", (newStore) => {
  const setUp = async () => testWorker({ store: await newStore() });
  const statusOf = async (api) => (await api.send("GET", "/v1/devices")).status;
  const enrolWith = (admin, { secret }, body = {}) =>
    admin.as(secret).send("POST", "/v1/enroll", { hostname: "laptop", ...body });

  test("a token works until it expires or is revoked, shows its last use, and is never stored or shown again", async () => {
    const admin = await setUp();
    const expiresAt = "2026-03-03T11:00:00+02:00";
    const brief = NewToken.parse(await admin.post("/v1/tokens", { name: "audit", role: "reader", expiresAt }));
    admin.clock.advance({ hours: 1 });
    const lasting = await admin.post("/v1/tokens", { name: "ada", role: "admin" });
    expect(await statusOf(admin.as(brief.secret))).toBe(200);
    const { tokens } = TokenPage.parse(await admin.get("/v1/tokens"));
    expect(tokens.map(({ name, lastUsedAt }) => [name, lastUsedAt])).toEqual([
      ["audit", "2026-03-02T10:00:00.000Z"],
      ["ada", undefined],
    ]);
    expect(await oneByOne(admin, "/v1/tokens", "tokens")).toEqual(tokens);
    const stored = await admin.deps.store.batch([sql`SELECT * FROM tokens`, sql`SELECT * FROM audit`]);
    expect(JSON.stringify([tokens, stored])).not.toContain(brief.secret.slice(4));

    admin.clock.advance({ hours: 23 });
    expect([await statusOf(admin.as(brief.secret)), await statusOf(admin.as(lasting.secret))]).toEqual([401, 200]);
    await admin.delete(`/v1/tokens/${lasting.id}`);
    expect(await statusOf(admin.as(lasting.secret))).toBe(401);
    for (const wrong of [
      { expiresAt },
      { expiresAt: "soon" },
      { device: "laptop" },
      { expires: "2030-01-01T00:00:00Z" },
    ])
      expect((await admin.send("POST", "/v1/tokens", { name: "x", role: "reader", ...wrong })).status).toBe(400);
  });

  test("a key enrols no more devices than its limit, even all at once, and none once expired or revoked", async () => {
    const admin = await setUp();
    const limited = await admin.post("/v1/keys", { name: "three", maxUses: 3 });
    const answers = await Promise.all(Array.from({ length: 6 }, () => enrolWith(admin, limited)));
    expect(answers.map(({ status }) => status).sort()).toEqual([201, 201, 201, 401, 401, 401]);
    expect(KeyPage.parse(await admin.get("/v1/keys")).keys).toMatchObject([{ uses: 3, maxUses: 3 }]);

    const [weekly, revoked] = [
      await admin.post("/v1/keys", { name: "a" }),
      await admin.post("/v1/keys", { name: "b" }),
    ];
    const device = await enrolledDevice(admin, revoked);
    await admin.delete(`/v1/keys/${revoked.id}`);
    expect([(await enrolWith(admin, revoked)).status, (await enrolWith(admin, weekly)).status]).toEqual([401, 201]);
    admin.clock.advance({ days: 7 });
    expect((await enrolWith(admin, weekly)).body.error.message).toContain("enrolment key");
    expect(await statusOf(device.api)).toBe(200);
  });

  test("a key cannot take over a device, and an admin can give it a new token or retire it", async () => {
    const admin = await setUp();
    const key = await admin.post("/v1/keys", { name: "laptops" });
    const first = await enrolledDevice(admin, key);
    await first.scan(notesSaying("Saves a note."));
    const second = Enrolment.parse(
      (await enrolWith(admin, key, { hostname: first.id, device: first.id, id: first.id })).body,
    );
    expect((await admin.as(second.token).get("/v1/installations")).installations).toEqual([]);

    const renewed = await admin.post("/v1/tokens", { name: "renewed", role: "device", device: first.id });
    expect((await admin.as(renewed.secret).get("/v1/installations")).installations).toHaveLength(1);
    expect(await admin.post(`/v1/devices/${first.id}/retire`)).toEqual({ device: first.id, revokedTokens: 2 });
    const statuses = [first.token, renewed.secret, second.token].map((token) => statusOf(admin.as(token)));
    expect(await Promise.all(statuses)).toEqual([401, 401, 200]);
    expect((await admin.get("/v1/installations")).installations).toHaveLength(1);
  });

  test("a retried enrolment gets the same device and spends nothing, and nobody else gets that device", async () => {
    const admin = await setUp();
    const [single, open] = [
      await admin.post("/v1/keys", { name: "one", maxUses: 1 }),
      await admin.post("/v1/keys", { name: "open" }),
    ];
    const retry = { retryKey: "5e".repeat(16) };
    const attempts = await Promise.all([1, 2, 3].map(() => enrolWith(admin, single, retry)));
    const granted = Enrolment.parse((await enrolWith(admin, single, retry)).body);
    expect(attempts.map(({ body }) => body)).toEqual([granted, granted, granted]);
    expect((await admin.get("/v1/audit?action=device.enroll")).entries).toHaveLength(1);
    for (const other of [{}, { retryKey: "6f".repeat(16) }, { ...retry, hostname: "clone" }])
      expect((await enrolWith(admin, single, other)).status).toBe(401);
    expect((await enrolWith(admin, open, { retryKey: "1" })).status).toBe(400);

    expect(await statusOf(admin.as(granted.token))).toBe(200);
    expect((await enrolWith(admin, single, retry)).status).toBe(401);
    const retired = (await enrolWith(admin, open, retry)).body;
    await admin.post(`/v1/devices/${retired.device}/retire`);
    const after = (await enrolWith(admin, open, retry)).body;
    expect(new Set([granted.device, retired.device, after.device]).size).toBe(3);
  });

  test("a device may contact remote servers only while both its key and the policy say so", async () => {
    const admin = await setUp();
    const withholding = await admin.post("/v1/keys", { name: "lab", contactRemoteServers: false });
    expect((await enrolWith(admin, withholding)).body.policy.contactRemoteServers).toBe(false);
    const devices = [await enrolledDevice(admin), await enrolledDevice(admin, withholding)];
    const mayContact = () =>
      Promise.all(devices.map(async ({ api }) => (await api.get("/v1/policy")).contactRemoteServers));
    expect(await mayContact()).toEqual([true, false]);
    await admin.post("/v1/policy", { contactRemoteServers: false });
    expect(await admin.post("/v1/policy", { retentionDays: 30 })).toMatchObject({
      contactRemoteServers: false,
      retentionDays: 30,
    });
    expect(await mayContact()).toEqual([false, false]);
    expect((await admin.send("POST", "/v1/policy", { contactRemote: true })).status).toBe(400);
  });

  test("the audit log says who did what, once, and holds nothing that was refused and no secret", async () => {
    const root = await setUp();
    const token = await root.post("/v1/tokens", { name: "ada", role: "admin" });
    const ada = root.as(token.secret);
    const key = await ada.post("/v1/keys", { name: "laptops" });
    await (await enrolledDevice(ada, key)).scan(notesSaying(POISON));
    await ada.post("/v1/approvals", { name: "notes" });
    await ada.send("POST", "/v1/approvals", { action: "suppress", name: "notes" });
    await ada.post("/v1/approvals", { action: "suppress", name: "notes", reason: "A fixture." });
    const { decision } = await ada.post("/v1/approvals", { action: "block", name: "notes" });
    await Promise.all([1, 2, 3].map(() => ada.delete(`/v1/decisions/${decision.id}`)));
    await ada.post("/v1/policy", { retentionDays: 30 });
    const webhook = await ada.post("/v1/webhooks", { name: "chat", url: "http://127.0.0.1:1/made-up-path" });
    await ada.delete(`/v1/webhooks/${webhook.id}`);
    await ada.delete(`/v1/keys/${key.id}`);
    await Promise.all([1, 2].map(() => root.delete(`/v1/tokens/${token.id}`)));

    const { entries } = AuditPage.parse(await root.get("/v1/audit"));
    const byAda = [
      "decision.approve",
      "decision.suppress",
      "decision.block",
      "decision.revoke",
      "policy.update",
      "webhook.create",
      "webhook.remove",
      "key.revoke",
    ];
    expect(entries.map(({ by, action }) => `${by} ${action}`).reverse()).toEqual([
      "admin token.create",
      `ada (${token.id}) key.create`,
      `laptops (${key.id}) device.enroll`,
      ...byAda.map((action) => `ada (${token.id}) ${action}`),
      "admin token.revoke",
    ]);
    expect(JSON.stringify(entries)).not.toMatch(/dw[adk]_|whsec_|made-up-path/);
    expect((await root.get("/v1/audit?action=decision.suppress")).entries).toMatchObject([
      { details: { name: "notes", reason: "A fixture." } },
    ]);
  });
});
