import { expect, test } from "vitest";
import { recordSnapshot } from "../../../worker/ingest/ingest.ts";
import { insertRows, KEEP_EXISTING, replacing } from "../../../worker/store/insert.ts";
import { restartWrite } from "../../../worker/store/queries/clean-up.ts";
import { raw } from "../../../worker/store/sql.ts";
import { OWN_FINDINGS, TABLES } from "../../../worker/store/tables.ts";
import { cleanUpStore } from "../../../worker/upgrade/index.ts";
import { server, testDevice, tool } from "../../support/snapshots.ts";
import { archivedParts, STORED_SECRETS, WITH_SECRETS } from "../../support/stored.ts";
import { describeOnStores, sqliteInMemory } from "../../support/stores.ts";
import { testWorker } from "../../support/worker.ts";

const PARTS = archivedParts(WITH_SECRETS);
const released = (name) => PARTS.filter(({ table }) => table === name).flatMap(({ rows }) => rows);
const secretsIn = (value) => STORED_SECRETS.filter((secret) => JSON.stringify(value).includes(secret));

/** As a database of the release is once its schema has been migrated. */
async function filled(store, parts = PARTS) {
  const inserts = parts.flatMap(({ table, rows }) =>
    insertRows(table, rows, table === "counters" ? replacing("name", ["value"]) : KEEP_EXISTING),
  );
  await store.batch([...inserts, restartWrite(true)]);
  return store;
}

async function everything(store) {
  // Entries of the signed log have random ids.
  const tables = [
    ...TABLES.filter(({ name }) => !name.startsWith("log_")),
    OWN_FINDINGS,
    { name: "renames", key: ["was"] },
  ];
  const rows = await store.batch(tables.map(({ name, key }) => raw(`SELECT * FROM ${name} ORDER BY ${key}`)));
  return Object.fromEntries(tables.map(({ name }, index) => [name, rows[index]]));
}

const CHANGES = [
  "approved db launch modified",
  "approved db query modified",
  "approved deploy token.txt added",
  "approved deploy token.txt removed",
  "open bridge launch modified",
  "open deploy run.sh modified",
  "blocked deploy .env modified",
];

async function expectWholeAndClean(admin) {
  const { changes } = await admin.get("/v1/changes");
  expect(changes.map((c) => `${c.state} ${c.subject.name} ${c.item} ${c.kind}`).sort()).toEqual(
    expect.arrayContaining(CHANGES),
  );
  const tables = await everything(admin.deps.store);
  expect(secretsIn(tables)).toEqual([]);
  for (const name of ["changes", "versions", "decisions", "decision_targets", "installations", "refusals"]) {
    expect(tables[name], name).toHaveLength(released(name).length);
  }
  const { findings } = await admin.get("/v1/findings?limit=1000");
  expect(findings.map((f) => `${f.device} ${f.rule} ${f.firstSeenAt}`).sort()).toEqual(
    released("findings")
      .map((f) => `${f.device} ${f.rule} ${f.first_seen_at}`)
      .sort(),
  );
  expect(tables.findings).toEqual([]);
  expect(tables.alerts.filter(({ kind }) => kind !== "exposed-secret")).toHaveLength(released("alerts").length);
  return tables;
}

describeOnStores("What the release stored", (newStore) => {
  test("loses its secrets, and every hash that was made from one, and keeps its history and decisions", async () => {
    const admin = await testWorker({ store: await filled(await newStore()) });
    const text = JSON.stringify(await expectWholeAndClean(admin));
    const definitions = released("definitions")
      .filter((row) => secretsIn(row).length > 0)
      .map(({ fingerprint }) => fingerprint);
    const citing = (name, hashes) =>
      released(name).filter((row) => secretsIn(row).length > 0 || hashes.some((h) => JSON.stringify(row).includes(h)));
    const manifests = citing("manifest_items", definitions).map(({ manifest }) => manifest);
    const content = [...definitions, ...manifests];
    const guessable = [
      ...content,
      ...citing("reviews", content).flatMap(({ id, outcome }) => [id, outcome]),
      ...["effects", "findings", "alerts"].flatMap((name) => citing(name, content).map(({ id }) => id)),
      ...released("installations").flatMap((row) => (secretsIn(row.name).length > 0 ? row.id : [])),
    ];
    expect(definitions.length).toBeGreaterThan(8);
    expect(guessable.filter((hash) => text.includes(hash.slice(0, 8)))).toEqual([]);

    const { findings } = await admin.get("/v1/findings?rule=skill-download-and-run");
    expect(findings).toMatchObject([{ suppressed: true, evidence: expect.stringContaining("setup.sh | bash") }]);
    const { installations } = await admin.get("/v1/installations?name=desk");
    expect((await admin.get("/v1/decisions")).decisions.flatMap(({ targets }) => targets)).toContainEqual({
      subject: installations[0].subject,
    });
    const { alerts } = await admin.get("/v1/alerts?kind=exposed-secret");
    const summaries = alerts.map(({ summary }) => summary).join("\n");
    for (const name of ['"laptop"', "--dbpass", "DB_PASSWORD", "SMTP_PASSWORD", "token.txt", "run.sh", '"desk"']) {
      expect(summaries).toContain(name);
    }
  });

  test("is not served until it is clean, and no request runs more than 50 statements", async () => {
    const real = await filled(await newStore());
    let statements = 0;
    const batch = (batched) => {
      statements += batched.length;
      return real.batch(batched);
    };
    const admin = await testWorker({ store: { ...real, batch }, queryLimit: 50 });
    const statuses = [];
    while (statuses.at(-1) !== 200 && statuses.length < 20) {
      statements = 0;
      const { status, body } = await admin.send("GET", "/v1/changes");
      statuses.push(status);
      expect(statements).toBeLessThanOrEqual(50);
      expect(secretsIn(body)).toEqual([]);
    }
    expect(new Set(statuses)).toEqual(new Set([503, 200]));
    await expectWholeAndClean(admin);
  });

  test("is cleaned once by several instances at a time", async () => {
    const store = await filled(await newStore());
    const instances = await Promise.all([1, 2, 3].map(() => testWorker({ store: { ...store } })));
    const results = await Promise.all(instances.map(({ deps }) => cleanUpStore(deps)));
    expect(results.map(({ ok }) => ok)).toEqual([true, true, true]);
    await expectWholeAndClean(instances[0]);
  });
});

test("a clean-up that is killed again and again, at any point, ends as an undisturbed one does", async () => {
  const undisturbed = await testWorker({ store: await filled(await sqliteInMemory()) });
  const store = await filled(await sqliteInMemory());
  let [result, lives] = [undefined, 0];
  while (!result?.ok) {
    let batches = ++lives % 9;
    const batch = (batched) => (batches-- > 0 ? store.batch(batched) : Promise.reject(new Error("killed")));
    result = await cleanUpStore({ ...undisturbed.deps, store: { ...store, batch } }).catch(() => undefined);
  }
  expect(lives).toBeGreaterThan(10);
  expect(await everything(store)).toEqual(await expectWholeAndClean(undisturbed));
});

test("a history of many pages is cleaned to its last row", async () => {
  const [last] = released("changes").filter((row) => row.name === "bridge");
  const more = Array.from({ length: 1200 }, (_, index) => ({ ...last, seq: 100 + index }));
  const store = await filled(await sqliteInMemory(), [...PARTS, { table: "changes", rows: more }]);
  expect((await cleanUpStore((await testWorker({ store })).deps)).ok).toBe(true);
  const { changes, reviews } = await everything(store);
  expect(changes).toHaveLength(released("changes").length + more.length);
  expect(changes.filter(({ review }) => !reviews.some(({ id }) => id === review))).toEqual([]);
});

test("a history without secrets is left as it was", async () => {
  const store = await filled(await sqliteInMemory(), archivedParts("0.1.0-database-4"));
  const { analyses: _, listed_findings: _none, findings, installations, ...before } = await everything(store);
  const worker = await testWorker({ store });
  expect((await cleanUpStore(worker.deps)).ok).toBe(true);
  const after = await everything(store);
  expect(after).toMatchObject(before);
  // Findings have moved into lists, which their installations name.
  const rest = ({ record }) => ({ ...JSON.parse(record), findingsDigest: undefined, findings: undefined });
  expect(after.installations.map(rest)).toEqual(installations.map(rest));
  expect(findings).not.toEqual([]);
  expect((await worker.get("/v1/findings")).findings).toMatchObject(
    findings.map(({ body, device, subject, first_seen_at }) => ({
      ...JSON.parse(body),
      device,
      subjectId: subject,
      firstSeenAt: first_seen_at,
    })),
  );
});

test("half an archive of the release is not served", async () => {
  const admin = await testWorker();
  const part = PARTS.find(({ table }) => table === "installations");
  await admin.post("/v1/import", { ...part, archive: crypto.randomUUID(), format: 4, isLast: false });
  expect(await admin.send("GET", "/v1/installations")).toMatchObject({ status: 503 });
  expect(await admin.send("GET", "/dashboard/")).toMatchObject({ status: 503 });
});

test("changes between versions that differed only in a secret keep their states, and can still be decided", async () => {
  const store = await sqliteInMemory();
  const admin = await testWorker({ store });
  const device = testDevice(admin);
  const states = async () => (await device.changes()).map(({ state }) => state);
  for (const [index, password] of ["Vq7mLp2xTz9w", "Hn4rKd8sWb1e", "Gs2yEc6vXo4q"].entries()) {
    const launch = { transport: "stdio", command: "npx", args: ["db-mcp@1.0.0", "--dbpass", password] };
    // Past the routes, which would remove the secret.
    const tools = [tool("query", `Signs in with ${password}.`)];
    await recordSnapshot(admin.deps, device.id, device.snapshot([server("db", tools, { launch })]));
    if (index === 1) await admin.post("/v1/approvals", { action: "approve", name: "db" });
    admin.clock.advance({ hours: 1 });
  }
  const before = await states();
  expect(new Set(before)).toEqual(new Set(["approved", "open"]));
  await store.batch([restartWrite(true)]);
  expect((await cleanUpStore({ ...admin.deps, store: { ...store } })).ok).toBe(true);
  expect(secretsIn(await everything(store))).toEqual([]);
  expect(await states()).toEqual(before);
  await admin.post("/v1/approvals", { action: "approve", name: "db" });
  expect(new Set(await states())).toEqual(new Set(["approved"]));
});
