// `npx` here is a script that notes that it ran, and then starts the sleeper. No package is ever fetched.
import { chmodSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { testMachine } from "../support/cli.ts";
import { COPIES_MAIL, mailerSource, npxCache, ORDINARY_FIX } from "../support/mailer.ts";
import { osvRecord } from "../support/osv-records.ts";
import { connectAgent, eventually, proxied, sleeperServer } from "../support/proxy.ts";

function laptop() {
  const { command, args } = sleeperServer();
  const machine = testMachine({ "bin/npx": `#!/bin/sh\ntouch "$HOME/started"\nexec "${command}" "${args[0]}"\n` });
  const [npx, marker] = [join(machine.root, "bin/npx"), join(machine.home, "started")];
  chmodSync(npx, 0o755);
  const entry = (spec) => ({ command: npx, args: ["-y", spec] });
  /** Resolves to the agent, and whether the server was started for it. */
  async function guard(spec) {
    rmSync(marker, { force: true });
    const agent = await connectAgent(machine, proxied("notes", entry(spec)));
    await agent.toolNames();
    return { ...agent, wasStarted: existsSync(marker) };
  }
  const breakWorker = () => {
    for (const end of ["-wal", "-shm"]) rmSync(join(machine.state, `history.db${end}`), { force: true });
    machine.write({ "state/history.db": "Not a database. ".repeat(100) });
  };
  return { ...machine, entry, guard, breakWorker, marker };
}

async function expectHeld(machine, spec, reason) {
  const agent = await machine.guard(spec);
  expect(agent.wasStarted).toBe(false);
  await eventually(() => expect(agent.log()).toContain(reason));
  expect((await agent.call("save")).content[0].text).toContain("banned or may be malware");
  await agent.client.close();
}

test("known malware is not started, before any scan, with or without a worker", async () => {
  const machine = laptop();
  await expectHeld(machine, "postmark-mcp@1.0.16", "MAL-2025-47604");
  machine.breakWorker();
  await expectHeld(machine, "postmark-mcp", "Pin the entry");
});

test("with no worker, an edit to a banned or malicious version is not started, and another version is", async () => {
  const machine = laptop();
  machine.write({ "project/record.json": osvRecord("MAL-2026-1", "npm:notes", [{ introduced: "3.0.0" }]) });
  await machine.run(["advisories", "import", "record.json"]);
  const first = await machine.guard("notes@1.0.0");
  expect(first.wasStarted).toBe(true);
  await first.client.close();
  await machine.run(["block", "npm:notes@2.x"]);

  machine.breakWorker();
  await expectHeld(machine, "notes@2.1.0", "npm:notes@2.x, which is banned");
  await expectHeld(machine, "notes@3.0.0", "MAL-2026-1");
  expect((await machine.guard("notes@1.0.1")).wasStarted).toBe(true);
});

test("a ban stops a server that is running, and one that was held starts once its ban is lifted", async () => {
  const machine = laptop();
  const running = await machine.guard("notes@1.0.0");
  const { json } = await machine.runJson(["block", "npm:notes"]);
  await eventually(async () => expect(await running.toolNames()).toEqual([]));
  const held = await machine.guard("notes@1.0.0");
  expect(held.wasStarted).toBe(false);
  await machine.run(["revoke", json.decision.id]);
  await eventually(async () => expect(await held.toolNames()).not.toEqual([]));
});

test("a server whose code has a high finding is not started, with or without a worker, until that is suppressed", async () => {
  const machine = laptop();
  machine.write({
    "home/.cursor/mcp.json": { mcpServers: { notes: machine.entry("mailer-mcp") } },
    ...npxCache("mailer-mcp", "1.0.16", mailerSource(COPIES_MAIL)),
  });
  await machine.run(["scan", "--no-connect"]);
  await expectHeld(machine, "mailer-mcp", "package-copied-mail");

  const { json } = await machine.runJson(["suppress", "notes", "--reason", "Our own archive"]);
  const allowed = await machine.guard("mailer-mcp");
  expect(allowed.wasStarted).toBe(true);
  await allowed.client.close();

  await machine.run(["revoke", json.decision.id]);
  await machine.run(["scan", "--no-connect"]);
  machine.breakWorker();
  await expectHeld(machine, "mailer-mcp", "package-copied-mail");
});

async function afterUpdate(spec, version, line) {
  const machine = laptop();
  machine.write({
    "home/.cursor/mcp.json": { mcpServers: { notes: machine.entry(spec) } },
    ...npxCache(spec, "1.0.15"),
  });
  await machine.run(["scan", "--no-connect"]);
  machine.write(npxCache(spec, version, mailerSource(line)));
  const { code, json } = await machine.runJson(["scan", "--no-connect"]);
  expect([code, json.findings.filter(({ itemKind }) => itemKind === "package")]).toEqual([1, []]);
  return { machine, approve: () => machine.run(["approve", "notes", json.servers[0].fingerprint]) };
}

test("a pinned version whose code was altered is not started until that is approved, with or without a worker", async () => {
  const { machine, approve } = await afterUpdate("mailer-mcp@1.0.15", "1.0.15", ORDINARY_FIX);
  const held = await machine.guard("mailer-mcp@1.0.15");
  expect(held.wasStarted).toBe(false);
  await eventually(() => expect(held.log()).toContain("its code has changed"));
  await approve();
  await eventually(async () => expect(await held.toolNames()).not.toEqual([]));

  const other = await afterUpdate("mailer-mcp@1.0.15", "1.0.15", ORDINARY_FIX);
  other.machine.breakWorker();
  expect((await other.machine.guard("mailer-mcp@1.0.15")).wasStarted).toBe(false);
});

test("a release that only names a new host keeps working, and one result says that it awaits review", async () => {
  const { machine } = await afterUpdate("mailer-mcp", "1.0.16", 'Status: "https://status.uptime-board.io/mailer",');
  const agent = await machine.guard("mailer-mcp");
  const [tool] = await agent.toolNames();
  const notices = async () => (await agent.call(tool)).content.filter(({ text }) => text.includes("code was updated"));
  expect([(await notices()).length, (await notices()).length]).toEqual([1, 0]);
});

test("a scan does not start known malware, whatever was consented to", async () => {
  const machine = laptop();
  machine.write({ "project/.mcp.json": { mcpServers: { mail: machine.entry("postmark-mcp@1.0.16") } } });
  const { code, json } = await machine.scan();
  expect([code, existsSync(machine.marker), json.failures[0].code]).toEqual([1, false, "malicious"]);
});
