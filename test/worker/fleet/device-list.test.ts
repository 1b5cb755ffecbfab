import { expect, test } from "vitest";
import { enrolledDevice, notesSaying, oneByOne } from "../../support/fleet.ts";
import { describeOnStores } from "../../support/stores.ts";
import { testWorker } from "../../support/worker.ts";

describeOnStores("the list of devices", (newStore) => {
  test("counts those that enrolled and never reported, and lists them when asked", async () => {
    const admin = await testWorker({ store: await newStore() });
    const [reporting, waiting, retired] = await Promise.all([1, 2, 3].map(() => enrolledDevice(admin)));
    await reporting.scan(notesSaying("Saves a note."));
    await admin.post("/v1/tokens", { name: "second", role: "device", device: waiting.id });
    await admin.post(`/v1/devices/${retired.id}/retire`);

    const listed = { id: reporting.id, service: "reporting", hasReported: true, servers: 1 };
    expect(await admin.get("/v1/devices")).toMatchObject({ devices: [listed], neverReported: 1 });
    const unheard = { hostname: "laptop", hasReported: false, servers: 0, failures: [] };
    expect(await oneByOne(admin, "/v1/devices?all=true", "devices")).toMatchObject(
      [
        listed,
        { ...unheard, id: waiting.id, service: "never-reported" },
        { ...unheard, id: retired.id, service: "retired" },
      ].sort((a, b) => (a.id < b.id ? -1 : 1)),
    );
    expect(await reporting.api.get("/v1/devices?all=true")).toMatchObject({ devices: [listed], neverReported: 0 });
    expect((await admin.send("GET", `/v1/devices/${waiting.id}/state`)).body.error.message).toContain("never reported");

    await waiting.scan([]);
    expect(await admin.get("/v1/devices")).toMatchObject({ devices: [{}, {}], neverReported: 0 });
  });
});
