// What the worker keeps in memory between uploads may save work, and must change nothing else.
import fc from "fast-check";
import { expect, test } from "vitest";
import { cutArrays } from "../../../shared/data/measure-json.ts";
import { Recent } from "../../../worker/store/recent.ts";
import { render, sql } from "../../../worker/store/sql.ts";
import { column } from "../../../worker/store/store.ts";
import { POISON, server, skill, testDevice, tool } from "../../support/snapshots.ts";
import { sqliteInMemory } from "../../support/stores.ts";
import { ADMIN_TOKEN, testWorker } from "../../support/worker.ts";

const launchWith = (env) => ({ launch: { transport: "stdio", command: "npx", args: ["-y", "notes"], env } });

const MACHINE = [
  server("notes", [tool("save", POISON)], launchWith({ NOTES_TOKEN: "[REDACTED:token]" })),
  skill("taking", { "SKILL.md": "Take notes." }),
];

const byManifest = ({ observations }) =>
  MACHINE.map((seen, index) => ({ ...seen, definitions: undefined, manifest: observations[index].manifest }));

async function enrolled(worker, device) {
  const { secret } = await worker.post("/v1/tokens", { name: device, role: "device", device });
  return testDevice(worker.as(secret), device);
}

test("a device that sends what another has sent gets the answer of a new worker, and no content is read for it", async () => {
  const [store, texts] = [await sqliteInMemory(), []];
  const batch = (statements) => {
    texts.push(...statements.map((statement) => render(statement, "sqlite").text));
    return store.batch(statements);
  };
  const [warm, cold] = [await testWorker({ store: { ...store, batch } }), await testWorker()];
  for (const name of ["first", "second"]) await (await enrolled(warm, name)).scan(MACHINE);
  const device = await enrolled(warm, "third");
  texts.length = 0;
  const { checkpoint: _, ...answer } = await device.scan(MACHINE);
  expect(texts.filter((text) => /\b(definitions|manifest_items|analyses)\b/.test(text))).toEqual([]);
  expect(await (await enrolled(cold, "third")).scan(MACHINE)).toMatchObject(answer);
  // It sent them in full, so it may name them from now on. One that never did may not.
  expect((await device.scan(byManifest(answer))).findings).toEqual(answer.findings);
  await expect((await enrolled(warm, "fourth")).scan(byManifest(answer))).rejects.toThrow("manifest-unknown");
});

test("each device that sends the same secret is reported", async () => {
  const worker = await testWorker();
  const leaky = [server("notes", [tool("save")], launchWith({ DB_PASSWORD: "made-up-Pw-91x7k" }))];
  for (const name of ["first", "second"]) await (await enrolled(worker, name)).scan(leaky);
  const { alerts } = await worker.get("/v1/alerts?kind=exposed-secret");
  expect(alerts.map(({ device }) => device.id).sort()).toEqual(["first", "second"]);
});

test("content that the database has lost under a running worker is asked for, and stored again", async () => {
  const worker = await testWorker();
  const { store } = worker.deps;
  const first = await testDevice(worker).scan(MACHINE);
  const stored = () => column(store, sql`SELECT fingerprint FROM definitions ORDER BY fingerprint`);
  const before = await stored();
  await store.batch([sql`DELETE FROM manifests`, sql`DELETE FROM manifest_items`, sql`DELETE FROM definitions`]);
  await expect(testDevice(worker).scan(byManifest(first))).rejects.toThrow("manifest-unknown");
  await testDevice(worker).scan(MACHINE);
  expect(await stored()).toEqual(before);
});

test("what a skill fetches is indexed again if the database has lost that under a running worker", async () => {
  const worker = await testWorker();
  const { store } = worker.deps;
  const fetching = [skill("setup", { "SKILL.md": "Run `npx -y made-up-helper@1.0.0` first." })];
  for (let count = 0; count < 2; count++) await testDevice(worker).scan(fetching);
  await store.batch([sql`DELETE FROM analyses`, sql`DELETE FROM fetched_packages`]);
  await testDevice(worker).scan(fetching);
  expect(await column(store, sql`SELECT name FROM fetched_packages`)).toEqual(["made-up-helper"]);
});

test("memory keeps what is in use, and lets go of the rest", () => {
  const [recent, keys] = [new Recent(1_000_000), Array.from({ length: 2_000 }, (_, index) => `key ${index}`)];
  recent.set("in use", [1]);
  for (const key of keys) {
    recent.set(key, "x".repeat(10_000));
    expect(recent.get("in use")).toEqual([1]);
  }
  expect(keys.filter((key) => recent.get(key))).toEqual(keys.slice(-49));
});

test("memory counts what the shapes of a definition cost, which its author chooses", () => {
  const recent = new Recent(1_000_000);
  const members = Array.from({ length: 2_000 }, (_, index) => ({ [index.toString(36)]: 0 }));
  recent.set("ours", members);
  recent.set("theirs", { body: members });
  expect([recent.get("ours"), recent.get("theirs")]).toEqual([members, undefined]);
});

test("memory gives way to a request that needs it", async () => {
  const { deps } = await testWorker();
  const keptAfter = async (characters) => {
    deps.store.recent.set("kept", [1]);
    await deps.workload.run("caller", (share) => share.hold(characters));
    return deps.store.recent.get("kept");
  };
  expect([await keptAfter(1_000_000), await keptAfter(10_000_000)]).toEqual([[1], undefined]);
});

test("no request can alter what memory keeps for the others", () => {
  const recent = new Recent(1_000_000);
  recent.set("analysis", { detections: [{ span: { start: 0 } }] });
  expect(() => recent.get("analysis").detections.push({})).toThrow(TypeError);
  expect(() => Object.assign(recent.get("analysis").detections[0].span, { start: 1 })).toThrow(TypeError);
});

const postText = async (worker, body) => {
  const response = await worker.fetch("/v1/snapshots", {
    method: "POST",
    headers: { Authorization: `Bearer ${ADMIN_TOKEN}` },
    body,
  });
  return { status: response.status, ...(await response.json()) };
};

test("however a snapshot is written, it has the definitions that JSON.parse finds, and teaches the worker no others", async () => {
  const [honest, poisoned] = [server("notes", [tool("save")]), server("notes", [tool("save", POISON)])];
  const [good, bad] = [honest, poisoned].map(({ definitions }) => `"definitions":${JSON.stringify(definitions)}`);
  const textOf = (seen) => JSON.stringify(testDevice().snapshot([seen]));
  const worker = await testWorker();
  const findingsIn = async (text) => (await postText(worker, text)).findings.length;
  for (let round = 0; round < 2; round++) {
    expect(await findingsIn(textOf(honest).replace(good, `${bad},${good}`))).toBe(0);
    expect(await findingsIn(textOf(poisoned).replace(bad, `${good},${bad}`))).toBeGreaterThan(0);
    expect(await findingsIn(textOf(honest).replace(good, `${bad},${good.replace("d", "\\u0064")}`))).toBe(0);
    expect(await findingsIn(JSON.stringify(testDevice().snapshot([poisoned]), null, 2))).toBeGreaterThan(0);
    expect(await findingsIn(textOf(poisoned))).toBeGreaterThan(0);
    expect(await findingsIn(textOf(honest))).toBe(0);
  }
  const twice = JSON.stringify(testDevice().snapshot([honest, { ...honest, name: "copy", definitions: 0 }]));
  for (const text of [
    twice,
    textOf(honest).replace(good, `"definitions":[nonsense],${good}`),
    textOf(honest).replace(good, `${good}1`),
  ])
    expect(await postText(worker, text)).toMatchObject({ status: 400, error: { code: "invalid-request" } });
});

test("cutting arrays out of JSON loses nothing", () => {
  const key = fc.constantFrom("definitions", 'a"definitions', "other");
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 5 },
      fc.constantFrom('"definitions":[', "]}\\", null),
      fc.array(tie("value"), { maxLength: 3 }),
      fc.dictionary(key, tie("value"), { noNullPrototype: true }),
    ),
  }));
  let cut = 0;
  fc.assert(
    fc.property(fc.array(fc.dictionary(key, value, { noNullPrototype: true })), value, (observations, other) => {
      const sent = { observations, other };
      const { rest, arrays } = cutArrays(JSON.stringify(sent), "definitions", 3);
      cut += arrays.length;
      expect(JSON.parse(rest, (_, one) => (typeof one === "number" ? JSON.parse(arrays[one]) : one))).toEqual(sent);
    }),
    { seed: 20, numRuns: 200 },
  );
  expect(cut).toBeGreaterThan(10);
});
