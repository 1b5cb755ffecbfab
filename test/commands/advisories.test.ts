import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { strToU8, zipSync } from "fflate";
import { expect, test } from "vitest";
import { recordsAt } from "../../collector/advisories/files.ts";
import { testMachine } from "../support/cli.ts";
import { tempFolder } from "../support/files.ts";
import { osvBucket } from "../support/osv-bucket.ts";
import { osvFlaw, osvRecord, zipOf, zipOfRecords } from "../support/osv-records.ts";

const MALWARE = osvRecord("MAL-2026-1", "npm:notes", [{ introduced: "2.0.0" }]);
const FLAW = osvFlaw("GHSA-aaaa-bbbb-cccc", "PyPI:tidy", "1.10");
const SERVERS = { notes: { command: "npx", args: ["notes@2.0.0"] }, tidy: { command: "uvx", args: ["tidy==1.9"] } };

const laptop = (files = {}) => testMachine({ "project/.mcp.json": { mcpServers: SERVERS }, ...files });
const scan = (machine, ...flags) => machine.runJson(["scan", "--no-connect", ...flags]);
const rulesOf = ({ json }) => json.findings.filter(({ advisories }) => advisories).map(({ rule }) => rule);

function saved(machine, name, bytes) {
  writeFileSync(join(machine.project, name), bytes);
  return name;
}

test("an import names who has the package, and later scans fail, with or without history", async () => {
  const machine = laptop();
  expect((await machine.run(["scan", "--no-connect"])).stdout).toMatch(/Advisories: only the \d+ built in/);
  const zip = saved(machine, "all.zip", zipOfRecords([MALWARE, FLAW, osvRecord("GO-1", "Go:other")]));
  const imported = await machine.runJson(["advisories", "import", zip]);
  expect(imported.code).toBe(1);
  expect(imported.json).toMatchObject({ records: 2, changed: 2, passedOver: 1, unread: 0 });
  expect(imported.json.alerts.map(({ evidence }) => evidence)).toEqual([MALWARE.id, FLAW.id]);
  for (const flags of [[], ["--no-history"]])
    expect(rulesOf(await scan(machine, ...flags))).toEqual(["package-malicious", "package-vulnerable"]);
  expect((await machine.run(["scan", "--no-connect"])).stdout).toMatch(/Advisories: 1 for npm \([\d,]+ days old\)/);
  expect((await machine.run(["admin", "find", "--advisory", MALWARE.id])).stdout).toContain("notes");
  expect(await machine.runJson(["advisories", "import", zip])).toMatchObject({
    code: 0,
    json: { changed: 0, alerts: [] },
  });
});

test("a rescan that was being confirmed as unchanged shows what has been loaded since", async () => {
  const machine = laptop({ "project/other.json": osvRecord("MAL-2026-9", "npm:other") });
  for (let count = 0; count < 3; count++) await scan(machine);
  await machine.run(["advisories", "import", "other.json"]);
  expect((await scan(machine)).json.advisories.feeds).toMatchObject([{ ecosystem: "npm", advisories: 1 }]);
});

test("a folder may hold JSON as Windows saves it, YAML, lists and ordinary zips", async () => {
  const yaml = `id: PYSEC-2026-1\nmodified: 2026-03-01T00:00:00Z\naffected:\n- package: {ecosystem: PyPI, name: tidy}\n  versions: [1.10]\n`;
  const machine = laptop({
    "project/db/a/one.yaml": yaml,
    "project/db/.git/config.json": {},
    "project/db/list.json": { vulns: [FLAW] },
  });
  saved(
    machine,
    "db/two.json",
    Buffer.from(`\uFEFF${JSON.stringify(MALWARE, null, 2).replaceAll("\n", "\r\n")}`, "utf16le"),
  );
  saved(
    machine,
    "db/more.zip",
    zipSync({ "x/three.json": strToU8(JSON.stringify({ ...FLAW, id: "X-3" })) }, { level: 0 }),
  );
  expect(await machine.runJson(["advisories", "import", "db"])).toMatchObject({
    code: 0,
    json: { records: 4, unread: 0 },
  });
});

test("what cannot be read is named and fails the import, and the rest is kept", async () => {
  const machine = laptop();
  const zip = saved(
    machine,
    "all.zip",
    zipOf([
      ["a.json", "{"],
      ["b.json", '{"id":"B"}'],
      ["c.json", JSON.stringify(MALWARE)],
    ]),
  );
  const { code, json } = await machine.runJson(["advisories", "import", zip]);
  expect([code, json.changed, json.faults]).toEqual([
    3,
    1,
    ["a.json is not valid JSON.", expect.stringContaining("b.json is not an OSV record (modified")],
  ]);

  const cut = saved(machine, "cut.zip", zipOfRecords([FLAW]).subarray(0, -30));
  expect(await machine.run(["advisories", "import", cut])).toMatchObject({
    code: 3,
    stdout: expect.stringContaining("cut short"),
  });
  expect((await machine.run(["advisories", "import", "absent.zip"])).code).toBe(2);
  expect((await machine.run(["advisories", "import", machine.home])).stderr).toContain("No OSV record");
});

test("a zip with any byte changed gives its own records or a fault, and never other records", async () => {
  const [zip, path] = [zipOfRecords([MALWARE, FLAW]), join(tempFolder(), "all.zip")];
  await fc.assert(
    fc.asyncProperty(fc.nat(zip.length - 1), fc.integer({ min: 1, max: 255 }), async (at, mask) => {
      writeFileSync(
        path,
        zip.map((byte, index) => (index === at ? byte ^ mask : byte)),
      );
      const parts = [];
      for await (const part of recordsAt(path)) parts.push(part);
      const records = parts.flatMap((part) => part.records);
      expect([MALWARE, FLAW]).toEqual(expect.arrayContaining(records));
      expect(records.length === 2 || parts.some(({ faults }) => faults.length > 0)).toBe(true);
    }),
    { seed: 1, numRuns: 600 },
  );
});

test("one new record does not make a large, old set look current", async () => {
  const machine = laptop({
    "project/old.json": [1, 2, 3].map((at) => osvRecord(`MAL-1-${at}`, `npm:a${at}`)),
    "project/new.json": { ...MALWARE, modified: new Date().toISOString() },
  });
  for (const file of ["old.json", "new.json"]) await machine.run(["advisories", "import", file]);
  expect((await machine.run(["advisories", "status"])).stdout).toMatch(
    /npm +4 +as of 2026-03-01.*\nPyPI +0 +never loaded/,
  );
});

test("an update reads the zips once and then only what changed, and names no package", async () => {
  const [machine, bucket] = [laptop(), await osvBucket([FLAW])];
  const update = (...flags) => machine.runJson(["advisories", "update", "--from", bucket.url, ...flags]);
  await scan(machine);
  expect((await update()).json).toMatchObject({ changed: 3, alerts: [{ evidence: FLAW.id }] });
  expect((await machine.run(["advisories", "status"])).stdout).toContain("under a day old");

  bucket.publish([FLAW, { ...MALWARE, modified: new Date().toISOString() }]);
  bucket.requests.length = 0;
  expect((await update()).json).toMatchObject({ changed: 1, alerts: [{ evidence: MALWARE.id }] });
  expect(bucket.requests).toEqual(["/npm/modified_id.csv", "/npm/MAL-2026-1.json", "/PyPI/modified_id.csv"]);
  expect((await update("--full")).json).toMatchObject({ records: 5, changed: 0 });
});

test("an update that has fallen too far behind reads the zip again", async () => {
  const [machine, bucket] = [laptop(), await osvBucket([], "2026-03-01T00:00:00Z")];
  await machine.run(["advisories", "update", "--from", bucket.url]);
  const many = Array.from({ length: 1_200 }, (_, at) =>
    osvRecord(`MAL-${"0".repeat(100)}${at}`, `npm:a${at}`, undefined, { modified: "2026-04-01T00:00:00Z" }),
  );
  bucket.publish(many);
  bucket.requests.length = 0;
  expect((await machine.runJson(["advisories", "update", "--from", bucket.url])).json.changed).toBe(1_200);
  expect(bucket.requests.filter((path) => path.includes("MAL"))).toEqual([]);
});

test.each([
  ["is missing", (files) => files.delete("/npm/all.zip"), "HTTP 404"],
  [
    "is a sign-in page",
    (files) => files.set("/npm/all.zip", Buffer.from("<html>Sign in to go on. </html>")),
    "not a zip",
  ],
  ["has a list that is none", (files) => files.set("/npm/modified_id.csv", Buffer.from("<html>")), "not a list"],
])("an update from a bucket that %s fails, and the data is not called current", async (_, spoil, message) => {
  const [machine, bucket] = [laptop(), await osvBucket()];
  spoil(bucket.files);
  expect(await machine.run(["advisories", "update", "--from", bucket.url])).toMatchObject({
    code: 3,
    stderr: expect.stringContaining(message),
  });
  expect((await machine.runJson(["advisories", "status"])).json.feeds.filter(({ asOf }) => asOf)).toEqual([]);
});

test("a ban is made before anything is installed, fails the scan that finds it, and can be undone", async () => {
  const machine = laptop();
  expect((await machine.run(["block", "npm:notes@>=two"])).code).toBe(2);
  expect((await machine.run(["block", "pypi:Tidy@<2", "--reason", "Unmaintained"])).stdout).toContain(
    "Banned pypi:tidy@<2.",
  );
  const { code, stdout } = await machine.run(["scan", "--no-connect"]);
  expect([code, stdout]).toEqual([1, expect.stringContaining("It uses pypi:tidy@<2, banned by")]);
  const [{ id }] = (await machine.runJson(["decisions"])).json.decisions;
  await machine.run(["revoke", id]);
  expect((await scan(machine)).code).toBe(0);
});

test("SARIF and CycloneDX say how old the advisories are", async () => {
  const machine = laptop({ "project/record.json": MALWARE });
  await machine.run(["advisories", "import", "record.json"]);
  const documentIn = async (format) =>
    JSON.parse((await machine.run(["scan", "--no-connect", "--format", format])).stdout);
  const [run] = (await documentIn("sarif")).runs;
  expect(run.invocations[0].toolExecutionNotifications.at(-1).message.text).toMatch(/1 for npm \([\d,]+ days old\)/);
  expect(run.properties.advisories.feeds).toMatchObject([{ asOf: expect.stringMatching(/^2026-03-01/) }]);
  expect((await documentIn("cyclonedx")).metadata.properties).toContainEqual({
    name: "defwatch:advisories-as-of:npm",
    value: expect.stringMatching(/^2026-03-01/),
  });
});
