import { expect, test } from "vitest";
import { ADVISORY_RULES } from "../../../worker/advisories/rules.ts";
import { runMaintenance } from "../../../worker/maintenance/run.ts";
import { loadRisks } from "../../../worker/store/queries/risks.ts";
import { settle } from "../../support/maintenance.ts";
import { osvBucket } from "../../support/osv-bucket.ts";
import { osvFlaw, osvRecord } from "../../support/osv-records.ts";
import { server, testDevice, tool } from "../../support/snapshots.ts";
import { describeOnStores } from "../../support/stores.ts";
import { testWorker } from "../../support/worker.ts";

function launchOf(line) {
  const [command, ...args] = line.split(" ");
  return line.startsWith("http") ? { transport: "http", url: line } : { transport: "stdio", command, args };
}

const entry = (line, fields = {}) => [server("notes", [tool("save")], { launch: launchOf(line), ...fields })];
const cached = (name, version, ...dependencies) => ({
  package: { ecosystem: "npm", name, version, resolvedFrom: "npx-cache" },
  dependencies: dependencies.map((each) => ({
    ecosystem: "npm",
    name: each.split("@")[0],
    version: each.split("@")[1],
  })),
});
const advised = ({ findings }) => findings.filter(({ advisories }) => advisories);
const verdicts = (result) => advised(result).map(({ severity, rule }) => `${severity} ${rule}`);
const alertsOf = async (worker) => (await worker.get("/v1/alerts")).alerts;
const load = (worker, ...records) => worker.post("/v1/advisories", { records });
const ban = (worker, target) =>
  worker.post("/v1/approvals", { action: "block", [target.startsWith("http") ? "url" : "package"]: target });

test.each(
  ADVISORY_RULES.flatMap(({ id, examples }) => [
    ...examples.flags.map((line) => [line, [id]]),
    ...examples.passes.map((line) => [line, []]),
  ]),
)("with only the built-in list, %s gives %j", async (line, rules) => {
  const [command, dependency] = line.split(", installed with ");
  const result = await testDevice(await testWorker()).scan(
    entry(command, dependency && cached("notes-mcp", "1.0.0", dependency.replace(" ", "@"))),
  );
  expect(advised(result).map(({ rule }) => rule)).toEqual(rules);
});

test.each([
  ["npx -y postmark-mcp@1.0.15", {}, []],
  ["npx -y postmark-mcp", cached("postmark-mcp", "1.0.16"), ["critical package-malicious"]],
  ["npx -y postmark-mcp", cached("postmark-mcp", "1.0.15"), ["high package-may-be-malicious"]],
  ["npx -y postmark-mcp@1.0.16", cached("postmark-mcp", "1.0.15"), ["critical package-malicious"]],
  ["npx -y postmark-mcp", cached("postmark-mcp", "1.0.x-odd"), ["high package-may-be-malicious"]],
  ["npx -y @postman/postman-mcp-server", cached("@postman/postman-mcp-server", "2.5.0"), []],
  ["npx -y mail@npm:postmark-mcp@1.0.17", {}, ["critical package-malicious"]],
  ["uvx --with mcp_runcmd.server==1.0 notes", {}, ["critical package-malicious"]],
  ["npx -y notes", cached("notes", "1.0.0", "postmark-mcp@1.0.16"), ["critical package-malicious"]],
  ["npx -y notes", cached("notes", "1.0.0", "mcp-remote@0.1.0"), ["low dependency-vulnerable"]],
  ["npx -y mcp-remote https://notes.test/mcp", cached("mcp-remote", "0.1.0"), ["high package-vulnerable"]],
  ["npx -y mcp-remote https://notes.test/mcp", {}, ["low package-vulnerable"]],
  ["uvx mcp-server-git==2025.7.1", {}, ["medium package-vulnerable"]],
])("%s, resolved as %j, gives %j", async (line, fields, expected) => {
  expect(verdicts(await testDevice(await testWorker()).scan(entry(line, fields)))).toEqual(expected);
});

test("an analysis that keeps no history knows advisories too", async () => {
  const servers = [{ name: "mail", launch: launchOf("npx postmark-mcp@1.0.16") }];
  expect(verdicts(await (await testWorker()).post("/v1/analyze", { servers }))).toEqual(["critical package-malicious"]);
});

test("the next step is the first version that fixes every flaw, and the evidence is the entry's own word", async () => {
  const result = await testDevice(await testWorker()).scan(entry("uvx mcp-server-git==2025.7.1"));
  expect(advised(result)).toMatchObject([
    { next: "Upgrade mcp-server-git to 2025.12.18 or later.", field: "args[0]", evidence: "mcp-server-git==2025.7.1" },
  ]);
});

test("a suppression covers the advisories that were shown, and not a later one", async () => {
  const worker = await testWorker();
  const device = testDevice(worker);
  await device.scan(entry("npx mcp-remote@0.1.0"));
  await worker.post("/v1/approvals", {
    action: "suppress",
    name: "notes",
    rule: "package-vulnerable",
    reason: "Own server",
  });
  expect(verdicts(await device.scan(entry("npx mcp-remote@0.1.0")))).toEqual([]);
  await load(worker, osvFlaw("GHSA-aaaa-bbbb-cccc", "npm:mcp-remote", "0.2.0"));
  expect(verdicts(await device.scan(entry("npx mcp-remote@0.1.0")))).toEqual(["high package-vulnerable"]);
});

test("an advisory's finding is suppressed by its own fingerprint, as the dashboard's form names it", async () => {
  const worker = await testWorker();
  const device = testDevice(worker);
  const [{ rule, fingerprint }] = advised(await device.scan(entry("npx mcp-remote@0.1.0")));
  const request = { action: "suppress", name: "notes", rule, reason: "Own server" };
  expect((await worker.send("POST", "/v1/approvals", { ...request, fingerprint: "0".repeat(64) })).status).toBe(409);
  await worker.post("/v1/approvals", { ...request, fingerprint });
  expect(verdicts(await device.scan(entry("npx mcp-remote@0.1.0")))).toEqual([]);
});

test.each([
  ["npm:notes", "npx -y notes", {}, true],
  ["npm:notes", "npx -y notes-mcp", {}, undefined],
  ["npm:notes", "uvx notes", {}, undefined],
  ["npm:notes@>=2", "npx notes@1.9.0", {}, undefined],
  ["npm:notes@>=2", "npx notes", cached("notes", "1.9.0"), false],
  ["npm:notes@<2", "npx notes", cached("notes", "2.1.0"), undefined],
  ["npm:notes@<2", "npx notes", {}, false],
  ["npm:helper@1.x", "npx notes@1.0.0", cached("notes", "1.0.0", "helper@1.2.0"), true],
  ["pypi:My_Notes>=1,<2", "uvx my-notes==1.5", {}, true],
  ["oci:docker.io/acme/notes", "docker run -i acme/notes:1.2.0", {}, true],
  ["oci:acme/notes:1.3.0", "docker run -i acme/notes:1.2.0", {}, undefined],
  ["https://Notes.test/", "http://notes.test:8080/mcp", {}, true],
  ["https://notes.test/mcp?key=1", "npx mcp-remote@1.0.0 https://notes.test/mcp/sse", {}, true],
  ["https://notes.test/mcp", "https://notes.test/mcp2", {}, undefined],
  ["https://notes.test", "https://notes.test.example/mcp", {}, undefined],
])("a ban of %s, made before %s (%j) was seen, covers it: %s", async (target, line, fields, isCertain) => {
  const worker = await testWorker();
  await ban(worker, target);
  const { blocked, device } = await testDevice(worker).scan(entry(line, fields));
  expect(blocked.map((hit) => hit.ban.isCertain)).toEqual(isCertain === undefined ? [] : [isCertain]);
  expect((await loadRisks(worker.deps, "device", [device]))(device).isBlocked).toBe(isCertain !== undefined);
});

test("a ban of a URL keeps none of its secrets, and still covers it", async () => {
  const worker = await testWorker();
  const url = "https://bob:made-up-password@notes.test/s/Zm9vYmFyMTIzNDU2Nzg5MGFiY2RlZg/mcp?key=made-up-key";
  await ban(worker, url);
  expect(JSON.stringify([await worker.get("/v1/decisions"), await worker.get("/v1/audit")])).not.toMatch(
    /made-up|Zm9v/,
  );
  expect((await testDevice(worker).scan(entry(url))).blocked).toHaveLength(1);
});

test.each([
  { package: "notes" },
  { package: "npm:notes@newest" },
  { url: "notes.test" },
  { package: "npm:a", device: "laptop" },
  { package: "npm:a", action: "approve" },
])("the ban %j is refused", async (request) =>
  expect((await (await testWorker()).send("POST", "/v1/approvals", { action: "block", ...request })).status).toBe(400),
);

describeOnStores("advisories", (newStore, kind) => {
  const limit = kind === "d1" ? 50 : undefined;

  test("a new advisory is replayed over history: one alert, who has it, who had it, and findings with no new scan", async () => {
    const worker = await testWorker({ store: await newStore(), queryLimit: limit });
    const [has, had, below, never] = ["has", "had", "below", "never"].map((name) => testDevice(worker, name));
    await has.scan(entry("npx notes", cached("notes", "2.0.0")));
    await had.scan(entry("npx notes@2.0.0"));
    await below.scan(entry("npx other", cached("other", "1.0.0", "notes@2.0.0")));
    await never.scan(entry("npx notes@1.0.0"));
    worker.clock.advance({ days: 1 });
    await had.scan(entry("npx notes@2.0.1"));
    await settle(worker, limit);

    const events = [{ introduced: "2.0.0" }, { fixed: "2.0.1" }];
    await load(worker, osvRecord("MAL-2026-1", "npm:notes", events), osvRecord("MAL-2026-2", "npm:nobody-has-it"));
    await settle(worker, limit);
    const findings = (await worker.get("/v1/findings?rule=package-malicious")).findings;
    expect(findings.map(({ device }) => device).sort()).toEqual(["below", "has"]);
    const { exposures } = await worker.get("/v1/exposures?advisory=mal-2026-1");
    expect(exposures.map(({ device, current, match }) => `${device} ${current} ${match}`)).toEqual([
      "below true dependency",
      "had false direct",
      "has true direct",
    ]);

    await load(worker, osvRecord("GHSA-aaaa-bbbb-cccc", "npm:notes", events, { aliases: ["MAL-2026-1"] }));
    await has.scan(entry("npx notes", cached("notes", "2.0.0")));
    await settle(worker, limit);
    expect((await alertsOf(worker)).filter(({ kind }) => kind !== "silent-device")).toMatchObject([
      {
        kind: "advisory",
        severity: "critical",
        summary: expect.stringContaining("on 2 devices now; 1 more had it earlier."),
      },
    ]);
    expect((await worker.send("GET", "/v1/exposures?advisory=MAL-2026-404")).status).toBe(404);
  });

  test("a withdrawal clears a finding, built in or not, and an older copy does not bring it back", async () => {
    const worker = await testWorker({ store: await newStore() });
    const device = testDevice(worker);
    const record = osvRecord("MAL-2025-47604", "npm:postmark-mcp");
    const later = "2026-03-02T00:00:00Z";
    expect(verdicts(await device.scan(entry("npx postmark-mcp@1.0.16")))).toHaveLength(1);
    expect(await load(worker, { id: record.id, modified: later, withdrawn: later })).toEqual({ changed: 1 });
    expect(await load(worker, record)).toEqual({ changed: 0 });
    expect(verdicts(await device.scan(entry("npx postmark-mcp@1.0.16")))).toEqual([]);
    expect((await worker.get("/v1/advisories")).feeds).toMatchObject([{ advisories: 0 }]);
  });

  test("a ban holds until it is revoked, and asking twice makes one decision", async () => {
    const worker = await testWorker({ store: await newStore() });
    const device = testDevice(worker);
    const { decision } = await ban(worker, "npm:Notes");
    expect((await ban(worker, "npm:notes")).decision.id).toBe(decision.id);
    expect(await device.scan(entry("npx notes"))).toMatchObject({
      blocks: [],
      bans: [{ target: "npm:notes" }],
      blocked: [{ decision: decision.id }],
    });
    expect((await loadRisks(worker.deps, "subject", ["npm:notes"]))("npm:notes").isBlocked).toBe(true);
    await worker.delete(`/v1/decisions/${decision.id}`);
    expect(await device.scan(entry("npx notes"))).toMatchObject({ bans: [], blocked: [] });
  });

  test("a worker follows OSV on its schedule: the zip once, though it is replaced midway, and then only changes", async () => {
    const records = Array.from({ length: 2_500 }, (_, at) => osvRecord(`MAL-2026-${10_000 + at}`, `npm:bad-${at}`));
    const bucket = await osvBucket(records, "2026-03-02T08:00:00Z");
    const worker = await testWorker({
      store: await newStore(),
      queryLimit: limit,
      env: { DEFWATCH_OSV_URL: bucket.url },
    });
    const npm = async () => (await worker.get("/v1/advisories")).feeds[0];
    while ((await npm()) === undefined) await runMaintenance(worker.deps);
    expect(await npm()).toEqual({ ecosystem: "npm", advisories: 1_000, cursor: expect.any(String) });

    records.unshift(osvRecord("MAL-2026-0", "npm:early", undefined, { modified: "2026-03-02T08:20:00Z" }));
    bucket.publish(records, "2026-03-02T08:30:00Z");
    await settle(worker, limit);
    expect(await npm()).toMatchObject({ advisories: 2_502, asOf: "2026-03-02T08:30:00.000Z" });

    worker.clock.advance({ days: 1 });
    const fresh = Array.from({ length: 30 }, (_, at) =>
      osvRecord(`MAL-2027-${at}`, `npm:new-${at}`, undefined, { modified: "2026-03-03T01:00:00Z" }),
    );
    bucket.publish([...records, ...fresh], "2026-03-03T08:00:00Z");
    bucket.requests.length = 0;
    await settle(worker, limit);
    expect(await npm()).toMatchObject({ advisories: 2_532, asOf: "2026-03-03T08:00:00.000Z" });
    expect(
      bucket.requests.filter((path) => !/^\/(?:npm|PyPI)\/(?:modified_id\.csv|MAL-[\d-]+\.json)$/.test(path)),
    ).toEqual([]);
  });
});

test("a worker that was given no address fetches nothing", async () => {
  const worker = await testWorker({ fetch: () => expect.unreachable() });
  expect((await worker.post("/v1/maintenance")).tasks.map(({ task }) => task)).not.toContain("advisory-update");
});

test("on D1's free plan, advisories leave most of a day's writes to scans, and go on the next day", async () => {
  const worker = await testWorker({ queryLimit: 50 });
  const page = (number) => ({
    records: Array.from({ length: 2_000 }, (_, at) => osvRecord(`MAL-${number}-${at}`, `npm:bad-${at}`)),
  });
  for (let number = 0; number < 8; number++) await worker.post("/v1/advisories", page(number));
  expect((await worker.send("POST", "/v1/advisories", page(8))).body.error.message).toContain("free plan");
  expect(await worker.post("/v1/advisories", page(0))).toEqual({ changed: 0 });
  worker.clock.advance({ days: 1 });
  expect(await worker.post("/v1/advisories", page(8))).toEqual({ changed: 2_000 });
});
