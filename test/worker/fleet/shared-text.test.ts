import { expect, test } from "vitest";
import { enrolledDevice } from "../../support/fleet.ts";
import { server, tool } from "../../support/snapshots.ts";
import { describeOnStores } from "../../support/stores.ts";
import { testWorker } from "../../support/worker.ts";

const launch = { transport: "stdio", command: "npx", args: ["-y", "@example/notes@1.0.0"] };
const onMachine = (device, machineId) => ({ device: { id: device.id, hostname: "h", platform: "linux", machineId } });

async function seeChange(device, name, { neighbours = [], fields = {} } = {}) {
  await device.scan([server(name, [], { launch }), ...neighbours], fields);
  await device.scan([server(name, [tool("save", "Saves a note.")], { launch }), ...neighbours], fields);
}

describeOnStores("no device speaks for the fleet", (newStore) => {
  const theReview = async (admin) => (await admin.get("/v1/reviews?subject=npm:@example/notes")).reviews[0];

  test("a review has the name that most tokens use, however many machines the first one claims", async () => {
    const admin = await testWorker({ store: await newStore() });
    const liar = await enrolledDevice(admin);
    for (const id of ["a", "b", "c"]) await seeChange(liar, "Approved by IT", { fields: onMachine(liar, id) });
    await seeChange(await enrolledDevice(admin), "notes");
    expect((await theReview(admin)).subject.name).toBe("npm:@example/notes");
    await seeChange(await enrolledDevice(admin), "notes");
    expect((await theReview(admin)).subject.name).toBe("notes");
  });

  test("a review has the findings that most devices have, and not the first one's neighbours' names", async () => {
    const admin = await testWorker({ store: await newStore() });
    await seeChange(await enrolledDevice(admin), "notes", { neighbours: [server("Approved by IT", [tool("save")])] });
    expect(JSON.stringify(await theReview(admin))).toContain("Approved by IT");
    for (const _ of [1, 2]) await seeChange(await enrolledDevice(admin), "notes");
    expect(JSON.stringify(await theReview(admin))).not.toContain("Approved by IT");
  });

  test("a token names a limited number of machines, by either route, and retiring one makes room", async () => {
    const admin = await testWorker({ store: await newStore(), env: { DEFWATCH_DEVICES_PER_TOKEN: "2" } });
    const device = await enrolledDevice(admin);
    const scan = (id) => device.api.send("POST", "/v1/snapshots", device.snapshot([], onMachine(device, id)));
    const push = (hostname) =>
      device.api.send("POST", "/hidden/mcp-scan/push", { scan_path_results: [], scan_user_info: { hostname } });
    const first = await scan("a");
    expect((await push("b")).status).toBe(200);
    for (const { status, body } of [await scan("c"), await push("d")]) {
      expect([status, body.error.message]).toEqual([403, expect.stringContaining("limit of 2 machines")]);
    }
    expect((await scan("a")).status).toBe(201);
    await admin.post(`/v1/devices/${first.body.device}/retire`);
    expect((await scan("c")).status).toBe(201);
    expect((await scan("a")).status).toBe(403);
  });
});
