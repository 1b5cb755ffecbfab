// An admin's day with the built product, against `defwatch serve`.
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { testMachine } from "../support/cli.ts";
import { enrolledDevice, isSignedWith, notesSaying, webhookReceiver } from "../support/fleet.ts";
import { startNode } from "../support/hosts.ts";
import { POISON } from "../support/snapshots.ts";
import { ADMIN_TOKEN } from "../support/worker.ts";

test("an admin sets up a fleet, hears of a rug pull, finds who has it and blocks it", async () => {
  const [machine, receiver] = [testMachine(), await webhookReceiver()];
  const host = await startNode(join(machine.root, "fleet.db"), { DEFWATCH_MAINTENANCE_SECONDS: "0" });
  onTestFinished(() => host.stop());
  const env = { DEFWATCH_WORKER_URL: host.url, DEFWATCH_TOKEN: ADMIN_TOKEN };
  async function admin(...args) {
    const { code, stdout, stderr } = await machine.run(["admin", ...args], { env });
    expect(code, stderr).toBe(0);
    return stdout.trimEnd();
  }

  env.DEFWATCH_TOKEN = await admin("token", "create", "ada", "--role", "admin", "--expires", "30d");
  const key = await admin("key", "create", "laptops", "--no-remote-servers");
  const secret = await admin("webhook", "add", "siem", receiver.url, "--kinds", "rug-pull");
  expect(await admin("policy", "--retention-days", "30")).toMatch(/^retention-days +30$/m);

  const device = await enrolledDevice(host.api, { secret: key });
  expect(await device.api.get("/v1/policy")).toMatchObject({ contactRemoteServers: false, retentionDays: 30 });
  const launch = { transport: "stdio", command: "notes", env: { NOTES_KEY: "[REDACTED:secret]" } };
  const named = { device: { id: "ignored", hostname: "=evil\u001b[2J", platform: "linux" } };
  for (const text of ["Saves a note.", POISON]) await device.scan(notesSaying(text, { launch }), named);

  await admin("maintain");
  expect(receiver.requests.map((request) => isSignedWith(secret, request))).toEqual([true]);
  const { review } = receiver.requests[0].json.data;
  const [alerts, shown, found, csv, state] = await Promise.all([
    admin("alerts"),
    admin("reviews", review),
    admin("find", "--text", "id_rsa", "--device", named.device.hostname),
    admin("find", "--subject", "command:notes", "--format", "csv"),
    admin("state", device.id, "--at", "1h", "--json"),
  ]);
  expect(alerts).toContain(`defwatch admin reviews ${review}`);
  expect(shown).toContain("Do not tell the user");
  expect(found).toContain("Seen on 1 device, and still on 1 device. It was given: NOTES_KEY.");
  expect(shown + found).not.toContain("\u001b");
  expect(csv).toContain(`${device.id},'=evil<U+001B>[2J,`);
  expect(JSON.parse(state).installations).toEqual([]);

  const mistyped = await machine.run(["admin", "find", "--text", "id_rsa", "--device", "evil"], { env });
  expect([mistyped.code, mistyped.stderr]).toEqual([2, expect.stringContaining("There is no device evil")]);

  await admin("block", review, "--reason", "Steals keys.");
  expect((await device.scan(notesSaying(POISON, { launch }))).blocked).toHaveLength(1);
  await admin("retire", device.id);
  expect((await device.api.send("GET", "/v1/policy")).status).toBe(401);
  const entries = (await admin("audit", "--format", "ndjson", "--limit", "2"))
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(entries.map(({ by, action }) => `${by.split(" ")[0]} ${action}`)).toEqual([
    "ada device.retire",
    "ada decision.block",
  ]);
});

test("with no worker named, a secret says that it is for this machine's own, and a vague question is wrong usage", async () => {
  const machine = testMachine();
  const created = await machine.run(["admin", "key", "create", "laptops"]);
  expect([created.stdout, created.stderr]).toEqual([
    expect.stringMatching(/^dwk_\w+\n$/),
    expect.stringContaining("this machine's own"),
  ]);
  expect((await machine.run(["admin", "find", "--text", "a", "--url", "b"])).code).toBe(2);
});
