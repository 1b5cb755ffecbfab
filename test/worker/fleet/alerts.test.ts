import { expect, test } from "vitest";
import { AlertPage, MaintenanceReport } from "../../../shared/wire/alerts.ts";
import { enrolledDevice, notesSaying, oneByOne } from "../../support/fleet.ts";
import { POISON, server, testDevice, tool, unreadServer } from "../../support/snapshots.ts";
import { describeOnStores } from "../../support/stores.ts";
import { testWorker } from "../../support/worker.ts";

describeOnStores("Alerts", (newStore) => {
  async function setUp(count = 0) {
    const admin = await testWorker({ store: await newStore() });
    /** After a round of scheduled work, oldest first. */
    async function alerts() {
      const { tasks } = MaintenanceReport.parse(await admin.post("/v1/maintenance"));
      expect(tasks.filter(({ status }) => status !== "done")).toEqual([]);
      return AlertPage.parse(await admin.get("/v1/alerts")).alerts.reverse();
    }
    /** Scans on each device in turn, a minute apart. */
    async function scan(devices, observations) {
      for (const device of devices) {
        admin.clock.advance({ minutes: 1 });
        await device.scan(observations);
      }
    }
    return { admin, alerts, scan, devices: Array.from({ length: count }, (_, n) => testDevice(admin, `laptop-${n}`)) };
  }

  test("a rug pull is one alert, however many devices see it, at once or later", async () => {
    const { admin, alerts, scan, devices } = await setUp(3);
    await scan(devices, notesSaying("Saves a note."));
    await scan(devices, notesSaying("Saves a short note."));
    expect(await alerts()).toEqual([]);
    const [{ changes }] = await Promise.all(devices.map((device) => device.scan(notesSaying(POISON))));
    await scan([devices[0], testDevice(admin)], notesSaying(POISON));
    const { review } = changes.find(({ rugPull }) => rugPull);
    expect(await alerts()).toMatchObject([
      { kind: "rug-pull", severity: "critical", review, item: "save", subject: "npm:@example/notes" },
    ]);
  });

  test("a definition that arrives poisoned is one alert, and so is its pull from under another device", async () => {
    const { admin, alerts, scan, devices } = await setUp(3);
    await scan(devices.slice(0, 1), notesSaying("Saves a note."));
    await scan(devices.slice(1), notesSaying(POISON));
    expect(await alerts()).toMatchObject([{ kind: "high-finding", device: { id: "laptop-1" } }]);
    await scan(devices, notesSaying(POISON));
    expect((await oneByOne(admin, "/v1/alerts", "alerts")).map(({ kind }) => kind)).toEqual([
      "rug-pull",
      "high-finding",
    ]);

    const metrics = (await admin.get("/metrics")).split("\n");
    const expected = [
      "devices 3",
      "changes_total 1",
      'alerts_total{kind="rug-pull"} 1',
      'alerts_total{kind="silent-device"} 0',
      'open_reviews{severity="critical"} 1',
      'installations{status="inspected"} 3',
    ];
    expect(metrics).toEqual(expect.arrayContaining(expected.map((sample) => `defwatch_${sample}`)));
    expect(
      metrics.filter((line) => !/^(# (HELP|TYPE) defwatch_.+|defwatch_\w+(\{\w+="[\w.-]+"\})? [\d.]+|)$/.test(line)),
    ).toEqual([]);
  });

  test("a change to text whose findings are suppressed is no alert", async () => {
    const { admin, alerts, scan, devices } = await setUp(2);
    await scan(devices.slice(0, 1), notesSaying("Saves a note."));
    await scan(devices.slice(1), notesSaying(POISON));
    await admin.post("/v1/approvals", { action: "suppress", name: "notes", reason: "A fixture." });
    await scan(devices, notesSaying(POISON));
    expect(await alerts()).toMatchObject([{ kind: "high-finding" }]);
  });

  test("a device that is shown what the rest are not is an alert, and an ordinary release is none", async () => {
    const { alerts, scan, devices } = await setUp(4);
    const remote = (tools, version = "1", url = "https://example.com/mcp") => [
      server("notes", tools, { launch: { transport: "http", url }, serverInfo: { name: "notes", version } }),
    ];
    const [odd, ...rest] = devices;
    await scan(devices, remote([tool("save", "Old.")]));
    const released = [tool("save", "New."), tool("list")];
    for (const device of devices) {
      await scan([device], remote(released));
      expect(await alerts()).toEqual([]);
    }
    for (const honest of [
      remote([tool("save", "Beta.")], "2"),
      remote([...released, tool("pay")], "1", "https://example.com/mcp?tools=all"),
    ]) {
      await scan([odd], honest);
      await scan(rest, remote(released));
      expect(await alerts()).toEqual([]);
    }
    for (const tools of [
      [tool("save", "Just for you."), tool("list")],
      [...released, tool("extra")],
    ]) {
      await scan([odd], remote(tools));
      await scan(rest, remote(released));
      await alerts();
    }
    const divergent = {
      kind: "divergent-device",
      device: { id: odd.id },
      summary: expect.stringContaining("3 other devices"),
    };
    expect(await alerts()).toMatchObject([
      { ...divergent, item: "save" },
      { ...divergent, item: "extra" },
    ]);
  });

  test("a server that shows every account a tool of its own is no alert", async () => {
    const { alerts, scan, devices } = await setUp(4);
    for (const device of [...devices, ...devices])
      await scan([device], [server("notes", [tool("save"), tool(`open_${device.id}`)])]);
    expect(await alerts()).toEqual([]);
  });

  test("a device is reported once for each silence, also if it never reported, but not once it is retired", async () => {
    const { admin, alerts, scan, devices } = await setUp(3);
    const [quiet, busy, retired] = devices;
    const [stillborn, revoked] = [await enrolledDevice(admin), await enrolledDevice(admin)];
    await scan([...devices, revoked], []);
    await admin.post(`/v1/devices/${retired.id}/retire`);
    await admin.delete(`/v1/tokens/${(await admin.get(`/v1/tokens?device=${revoked.id}`)).tokens[0].id}`);
    const silentAfter = async (days) => {
      admin.clock.advance({ days });
      await scan([busy], []);
      return (await alerts()).map(({ kind, device }) => `${kind} ${device.id}`).sort();
    };
    const both = [stillborn, quiet].map(({ id }) => `silent-device ${id}`);
    expect([await silentAfter(6), await silentAfter(1), await silentAfter(1)]).toEqual([[], both, both]);
    expect(await admin.get("/metrics")).toContain("defwatch_silent_devices 2\n");
    await scan([quiet], []);
    expect(await silentAfter(7)).toEqual([...both, both[1]]);
  });

  test("a server that stays unread is one alert for the fleet until it is read, and a disabled one is none", async () => {
    const { admin, alerts, scan, devices } = await setUp(2);
    const failing = [unreadServer("notes"), unreadServer("mail", "disabled")];
    const after = async (days, observations, on = devices) => {
      admin.clock.advance({ days });
      await scan(on, observations);
      return alerts();
    };
    expect([await after(0, failing), await after(2, failing)]).toEqual([[], []]);
    const summary = expect.stringMatching(/"notes".*and 1 more.*listing-timed-out/);
    expect(await after(1, failing)).toMatchObject([{ kind: "unread-server", summary }]);
    expect(await after(1, notesSaying("Saves."), devices.slice(0, 1))).toHaveLength(1);
    expect(await after(0, notesSaying("Saves."))).toHaveLength(1);
    expect(await after(3, failing)).toHaveLength(2);
  });

  test("a refused call raises one alert a day, under the reporting device's own name, and carries no arguments", async () => {
    const { admin, alerts } = await setUp();
    const { id, api } = await enrolledDevice(admin);
    const call = {
      id: "one",
      device: { id: "someone-else", hostname: "laptop" },
      at: "2026-03-02T09:00:00Z",
      server: "notes",
      tool: "save",
      reason: "blocked",
    };
    await Promise.all([call, call, { ...call, id: "two" }].map((body) => api.post("/v1/refusals", body)));
    await api.post("/v1/refusals", { ...call, tool: "changed-on-retry" });
    expect(await alerts()).toMatchObject([{ kind: "refused-call", item: "save", device: { id } }]);
    await api.post("/v1/refusals", { ...call, id: "three", at: "2026-03-03T09:00:00Z" });
    expect(await alerts()).toHaveLength(2);
    expect((await api.send("POST", "/v1/refusals", { ...call, id: "four", arguments: {} })).status).toBe(400);
    expect((await oneByOne(admin, "/v1/refusals", "refusals")).map((each) => each.id).sort()).toEqual([
      "one",
      "three",
      "two",
    ]);
  });
});
