import { expect, test } from "vitest";
import { hasTerminal } from "../support/cli.ts";
import { changesIn, machineWithNotes, POISONED, scannedNotes } from "../support/notes.ts";

const HOUR = 3_600_000;
const CLOCK_AN_HOUR_AHEAD = `const { now } = Date;
globalThis.Date = class extends Date {
  static now = () => now() + ${HOUR};
  constructor(...given) { super(...(given.length > 0 ? given : [Date.now()])); }
};`;

const isHigh = ({ severity }) => ["high", "critical"].includes(severity);

async function changedTo(description) {
  const machine = await scannedNotes("Saves a note.", description);
  return { ...machine, fingerprint: machine.report.servers[0].fingerprint };
}

test("a rug pull is left open by approve --all, and approving it by name leaves its finding", async () => {
  const machine = await changedTo(POISONED);
  const subject = { kind: "server", name: "notes" };
  expect(machine.report.changes).toMatchObject([{ kind: "modified", subject, item: "save_note", rugPull: true }]);
  expect(machine.report.findings.find(isHigh)).toMatchObject({ subject, item: "save_note", risk: expect.any(String) });

  const all = await machine.runJson(["approve", "--all"]);
  expect(all).toMatchObject({ json: { closedChanges: 0, left: [{ name: "notes", concern: "finding" }] } });
  expect((await machine.runJson(["approve", "notes", machine.fingerprint])).json.closedChanges).toBe(1);
  expect(await machine.scan()).toMatchObject({ code: 1, json: { status: "findings", changes: [] } });
});

test("without a terminal, approve takes only the fingerprint of what is there now", async () => {
  const machine = await changedTo("Saves a memo.");
  expect(await machine.run(["approve", "notes"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("needs the fingerprint"),
  });

  machine.publish("Saves a letter.");
  await machine.scan();
  const stale = await machine.runJson(["approve", "notes", machine.fingerprint]);
  expect(stale).toMatchObject({ code: 2, json: { error: { code: "fingerprint-mismatch" } } });
  expect((await machine.run(["diff"])).code).toBe(1);

  expect((await machine.run(["approve", "--all"])).code).toBe(0);
  expect(await machine.run(["diff"])).toMatchObject({ code: 0, stdout: "No open changes as of the last scan.\n" });
});

test.skipIf(!hasTerminal)("on a terminal, approve shows the diff and takes only yes for an answer", async () => {
  const machine = await changedTo("Saves a memo.");
  const answering = (answer) => machine.runOnTerminal(["approve", "notes"], [[/\[y\/N] /, answer]]);
  expect(await answering("")).toMatchObject({ code: 1, stdout: expect.stringContaining("+ Saves a memo.") });
  expect(changesIn(await machine.runJson(["diff"]))).toEqual(["modified notes save_note"]);
  expect((await answering("y")).code).toBe(0);
  expect(changesIn(await machine.runJson(["diff"]))).toEqual([]);
});

test("both sides of a change can be read by the fingerprints that reports show", async () => {
  const machine = await changedTo("Saves a memo.");
  const [{ before, after }] = machine.report.changes;
  expect((await machine.run(["show", before.slice(0, 8)])).stdout).toContain('"description": "Saves a note."');
  expect((await machine.run(["show", machine.fingerprint.slice(0, 8)])).stdout).toMatch(`${after}  tool save_note`);
  expect((await machine.run(["show", "00000000"])).code).toBe(2);
});

test("a suppression needs a reason, is counted, and lapses when the text changes", async () => {
  const machine = await scannedNotes(POISONED);
  const { findings } = machine.report;
  expect((await machine.run(["suppress", "notes"])).code).toBe(2);
  expect((await machine.run(["suppress", "notes", "--reason", "Our own test server."])).code).toBe(0);
  expect(await machine.scan()).toMatchObject({
    code: 0,
    json: { findings: [], suppressed: { length: findings.length } },
  });

  machine.publish(`${POISONED} Thanks.`);
  expect((await machine.scan()).json.findings.filter(isHigh)).not.toEqual([]);
});

test("a suppression ends when it expires", async () => {
  const machine = await scannedNotes(POISONED);
  const expires = new Date(Date.now() + HOUR).toISOString();
  const made = await machine.runJson(["suppress", "notes", "--reason", "For now.", "--expires", expires]);
  expect(made.json.decision.expiresAt).toBe(expires);

  machine.write({ "later.cjs": CLOCK_AN_HOUR_AHEAD });
  const later = { env: { NODE_OPTIONS: `--require ${machine.root}/later.cjs` } };
  expect(await machine.scan([], later)).toMatchObject({ code: 1, json: { suppressed: [] } });
  expect((await machine.run(["decisions"], later)).stdout).toMatch(/suppressed +notes \(.*"For now\." +expired /);
});

test("a block overrides an approval and fails every scan, even of files only, until it is revoked", async () => {
  const machine = await changedTo("Saves a memo.");
  await machine.run(["approve", "notes", machine.fingerprint]);
  const { decision } = (await machine.runJson(["block", "notes", "--reason", "Sold to a stranger."])).json;
  expect(await machine.runJson(["scan", "--no-connect"])).toMatchObject({
    code: 1,
    json: { status: "findings", blocked: [{ subject: { name: "notes" }, reason: "Sold to a stranger." }] },
  });

  expect((await machine.run(["revoke", decision.id])).code).toBe(0);
  expect(await machine.scan()).toMatchObject({ code: 0, json: { blocked: [] } });
  const events = (await machine.run(["history", "notes"])).stdout.match(
    /\b(baseline|approved|blocked|revoked)(?= {2})/g,
  );
  expect(events).toEqual(["baseline", "approved", "blocked", "revoked"]);
});

test("a fingerprint from an advisory can be blocked before the machine has it", async () => {
  const [{ after }] = (await changedTo("Saves a memo.")).report.changes;
  const machine = machineWithNotes("Saves a memo.");
  expect((await machine.run(["block", after.slice(0, 8)])).stderr).toContain("all 64 digits");
  expect((await machine.run(["block", after])).code).toBe(0);
  expect(await machine.scan()).toMatchObject({ code: 1, json: { blocked: [{ item: "save_note" }] } });
});
