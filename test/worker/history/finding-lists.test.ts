// Devices share the stored list of an installation's findings. Each must still have only its own, with its own times.
import { expect, test } from "vitest";
import { sql } from "../../../worker/store/sql.ts";
import { select } from "../../../worker/store/store.ts";
import { POISON, server, testDevice, tool } from "../../support/snapshots.ts";
import { describeOnStores } from "../../support/stores.ts";
import { testWorker } from "../../support/worker.ts";

const notes = (...names) =>
  server(
    "notes",
    names.map((name) => tool(name, POISON)),
  );

describeOnStores("Findings", (newStore) => {
  test("are stored once for devices that have the same, and each device's are its own", async () => {
    const worker = await testWorker({ store: await newStore() });
    const [first, second] = [testDevice(worker), testDevice(worker)];
    const timesOn = async ({ id }) => {
      const { findings } = await worker.get(`/v1/findings?device=${id}`);
      return Object.fromEntries(findings.map(({ item, firstSeenAt }) => [item, firstSeenAt.slice(5, 10)]));
    };
    const rows = async () => (await select(worker.deps.store, sql`SELECT id FROM listed_findings`)).length;
    const { findings } = await first.scan([notes("save")]);
    worker.clock.advance({ days: 1 });
    await second.scan([notes("save")]);
    expect(await rows()).toBe(findings.length);
    expect((await worker.get(`/v1/findings?device=${first.id}`)).findings).toMatchObject(
      findings.toSorted((a, b) => (a.id < b.id ? -1 : 1)),
    );

    for (const names of [
      ["save", "load"],
      ["save", "load", "list"],
    ]) {
      worker.clock.advance({ days: 1 });
      await first.scan([notes(...names)]);
    }
    expect(await timesOn(first)).toEqual({ save: "03-02", load: "03-04", list: "03-05" });
    expect(await timesOn(second)).toEqual({ save: "03-03" });

    await first.scan([]);
    expect(await timesOn(first)).toEqual({});
    worker.clock.advance({ days: 1 });
    await first.scan([notes("save")]);
    expect(await timesOn(first)).toEqual({ save: "03-06" });
  });

  test("are stored again if the database has lost them under a running worker", async () => {
    const worker = await testWorker({ store: await newStore() });
    const { findings } = await testDevice(worker).scan([notes("save")]);
    await worker.deps.store.batch([sql`DELETE FROM listed_findings`, sql`DELETE FROM installations`]);
    await testDevice(worker).scan([notes("save")]);
    expect((await worker.get("/v1/findings")).findings).toHaveLength(findings.length);
  });

  test("stay on the same one of two like servers, in whatever order those come", async () => {
    const worker = await testWorker({ store: await newStore() });
    const twins = ["a.json", "b.json"].map((source) => server("files", [tool("read_file")], { source }));
    const others = [server("tracker", [tool("get_issue")]), server("mail", [tool("send_email")])];
    const sourcesOfFlows = async (device, servers) => {
      const { findings, observations } = await device.scan([...servers, ...others]);
      const flows = findings.filter(({ rule }) => rule === "toxic-flow").map(({ installation }) => installation);
      return servers.filter((_, at) => flows.includes(observations[at].installation)).map(({ source }) => source);
    };
    const [first, second] = [testDevice(worker), testDevice(worker)];
    expect(await sourcesOfFlows(first, twins)).toEqual(["a.json"]);
    expect(await sourcesOfFlows(second, twins.toReversed())).toEqual(["a.json"]);
  });

  test("that nobody has had for the time of retention are dropped, and come back with their server", async () => {
    const worker = await testWorker({ store: await newStore() });
    const [staying, changing, late] = [testDevice(worker), testDevice(worker), testDevice(worker)];
    const itemsAfter = async (days) => {
      worker.clock.advance({ days });
      await worker.post("/v1/maintenance", {});
      const rows = await select(worker.deps.store, sql`SELECT body FROM listed_findings`);
      return [...new Set(rows.map(({ body }) => JSON.parse(body).item))].sort();
    };
    await staying.scan([notes("kept")]);
    for (const name of ["kept", "back", "gone", "last"]) await changing.scan([notes(name)]);
    expect(await itemsAfter(100)).toEqual(["back", "gone", "kept", "last"]);

    await late.scan([notes("back")]);
    await late.scan([]);
    expect(await itemsAfter(89)).toEqual(["back", "gone", "kept", "last"]);
    expect(await itemsAfter(2)).toEqual(["back", "kept", "last"]);
    expect(await itemsAfter(91)).toEqual(["kept", "last"]);

    const { findings } = await late.scan([notes("gone")]);
    expect((await worker.get(`/v1/findings?device=${late.id}`)).findings).toHaveLength(findings.length);
  });

  test("are kept if retention took them for unused just as an upload named them", async () => {
    const worker = await testWorker({ store: await newStore() });
    const { findings } = await testDevice(worker).scan([notes("save")]);
    await worker.deps.store.batch([sql`UPDATE listed_findings SET unused_since = '2020-01-01T00:00:00.000Z'`]);
    await worker.post("/v1/maintenance", {});
    expect((await worker.get("/v1/findings")).findings).toHaveLength(findings.length);
  });

  test("are paged without a gap or a repeat", async () => {
    const worker = await testWorker({ store: await newStore() });
    for (let count = 0; count < 3; count++) await testDevice(worker).scan([notes("save", "load")]);
    const paged = [];
    for (let page = { nextCursor: "" }; page.nextCursor !== null; paged.push(...page.findings))
      page = await worker.get(`/v1/findings?limit=3&cursor=${page.nextCursor}`);
    expect(paged.length).toBeGreaterThan(5);
    expect(paged).toEqual((await worker.get("/v1/findings?limit=1000")).findings);
  });
});
