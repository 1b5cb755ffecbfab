import { chmodSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { spoolFolder, waitingIn } from "../../collector/send/spool.ts";
import { hasTerminal, testMachine } from "../support/cli.ts";
import { MANAGED, manage, testFleet } from "../support/laptops.ts";
import { jsonMock } from "../support/loopback.ts";
import { changesIn, machineWithNotes, POISONED, scannedNotes } from "../support/notes.ts";
import { connectAgent, eventually, proxied, sleeperServer } from "../support/proxy.ts";

const enrolmentOf = ({ state }) => join(state, "fleet/enrolment.json");

test("an enrolled machine uses its fleet, keeps its token to itself and that worker, and can leave", async () => {
  const [fleet, machine, other] = [await testFleet(), machineWithNotes(), await jsonMock()];
  const twice = await Promise.all([fleet.enroll(machine), fleet.enroll(machine)]);
  expect(twice.map(({ json }) => json.status).sort()).toEqual(["already-enrolled", "enrolled"]);
  expect(await fleet.enrolments()).toBe(1);
  expect(statSync(enrolmentOf(machine)).mode & 0o777).toBe(0o600);
  const { token } = JSON.parse(readFileSync(enrolmentOf(machine), "utf8"));

  await machine.scan();
  machine.publish(POISONED);
  expect(changesIn(await machine.scan())).toEqual(["modified notes save_note"]);
  expect(await fleet.events()).toEqual(["baseline notes", "changed notes"]);
  expect((await machine.run(["diff", "notes"])).stdout).toMatch(/Do not tell the user[\s\S]*ask an admin/);
  for (const decision of ["approve", "block"]) {
    expect((await machine.run([decision, "notes"])).stderr).toContain("an admin decides");
  }

  const doctor = await machine.runJson(["doctor"]);
  expect(doctor.json.settings.values).toContainEqual({ name: "worker", value: fleet.url, from: "enrolment" });
  expect(doctor.stdout).toContain(twice[0].json.device);
  expect(doctor.stdout + twice[0].stdout).not.toContain(token);
  await machine.run(["history", "--worker", other.url]);
  expect(other.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
  expect((await machine.run(["enroll", "--worker", other.url, "--key", "dwk_x"])).stderr).toContain("--force");

  manage(machine, { worker: fleet.url, key: fleet.key });
  expect((await machine.runJson(["enroll", "--leave"])).json.status).toBe("left");
  expect((await machine.run(["push"])).code).toBe(2);
  expect(await fleet.enrolments()).toBe(1);
  expect(changesIn(await machine.scan())).toEqual([]);
  expect(await fleet.events()).toHaveLength(2);
});

test("enrolling again after a lost answer makes no second device", async () => {
  const [fleet, machine] = [await testFleet(), testMachine()];
  fleet.instead = (request, response) => fleet.forward(request).then(() => response.destroy());
  expect((await fleet.enroll(machine)).code).toBe(3);
  fleet.instead = undefined;
  const { device } = (await fleet.enroll(machine)).json;
  expect((await fleet.api.get("/v1/tokens")).tokens).toMatchObject([{ device }]);
});

test("the local history arrives with its changes, once, and the next scan adds none", async () => {
  const [fleet, machine] = [await testFleet(), machineWithNotes()];
  const configure = (mcpServers) => machine.write({ "home/.cursor/mcp.json": { mcpServers } });
  machine.write({ "home/.cursor/skills/tidy/SKILL.md": "---\nname: tidy\ndescription: Tidies.\n---\nTidy up." });
  await machine.scan();
  machine.publish(POISONED);
  configure({ notes: machine.entry, spare: machine.entry });
  await machine.scan();
  machine.publish("Saves a note.");
  configure({ notes: machine.entry });
  await machine.scan();
  const told = ({ versions, changes }) => [
    versions.map(({ event, name, fingerprint }) => `${event} ${name} ${fingerprint}`).sort(),
    changes.map(({ kind, subject, item }) => `${kind} ${subject.name} ${item}`).sort(),
  ];
  const local = told((await machine.runJson(["history"])).json);

  expect((await fleet.enroll(machine, "--upload-history")).json.history).toEqual({ versions: 6, truncated: false });
  expect(told(await fleet.api.get("/v1/history"))).toEqual(local);
  expect((await fleet.enroll(machine, "--upload-history")).stderr).toContain("already reported");
  await machine.scan();
  expect(told(await fleet.api.get("/v1/history"))).toEqual(local);
  expect(told((await machine.runJson(["history", "--worker", "local"])).json)).toEqual(local);
});

test("the whole local history is spooled before any is sent, so a push finishes an interrupted upload", async () => {
  const [fleet, machine] = [await testFleet(), await scannedNotes("Saves a note.", POISONED)];
  let spooled = 0;
  fleet.instead = ({ url }, response) => {
    if (url !== "/v1/snapshots") return false;
    spooled ||= waitingIn(spoolFolder(machine.state, fleet.url)).value.length;
    return response.destroy();
  };
  expect((await fleet.enroll(machine, "--upload-history")).code).toBe(3);
  expect(spooled).toBe(2);
  fleet.instead = undefined;
  expect((await machine.run(["push"])).code).toBe(0);
  expect(await fleet.events()).toEqual(["baseline notes", "changed notes"]);
});

test("after enrolment the proxy reports to the fleet, and an admin's approval releases a tool", async () => {
  const [fleet, machine] = [await testFleet(), testMachine()];
  await fleet.enroll(machine);
  const agent = await connectAgent(machine, proxied("text", sleeperServer("--mild")));
  for (let calls = 0; calls < 3; calls++) await agent.call("summarize");
  const listed = async () => (await agent.client.listTools()).tools[0].description;
  const shown = await listed();
  expect((await fleet.api.get("/v1/changes")).changes).toMatchObject([{ view: { via: "live", afterCalls: 3 } }]);
  await fleet.api.post("/v1/approvals", { name: "text" });
  await eventually(async () => expect(await listed()).not.toBe(shown));
});

test.skipIf(!hasTerminal)("on a terminal, enrolling offers the history and says what it consents to", async () => {
  const [fleet, machine] = [await testFleet(), await scannedNotes("Saves a note.")];
  const env = { DEFWATCH_WORKER_URL: fleet.url, DEFWATCH_ENROLL_KEY: fleet.key };
  const { stdout } = await machine.runOnTerminal(["enroll"], [[/\[y\/N\]/, "y"]], { env });
  expect(stdout.replace(/\s+/g, " ")).toMatch(/contacted without asking.*Uploaded 1 version/);
});

test("a revoked device does not enrol itself again, and a replacement token keeps its history", async () => {
  const [fleet, machine] = [await testFleet(), machineWithNotes()];
  manage(machine, { worker: fleet.url, key: fleet.key });
  await machine.run(["push"]);
  const [{ device }] = await fleet.installations();
  await fleet.api.post(`/v1/devices/${device}/retire`);
  expect(await machine.run(["push"])).toMatchObject({ code: 3, stderr: expect.stringContaining("retired") });

  const { secret } = await fleet.api.post("/v1/tokens", { name: "again", role: "device", device });
  expect((await machine.run(["enroll", "--force", "--key", secret])).code).toBe(0);
  expect((await machine.run(["push"])).code).toBe(0);
  expect([await fleet.enrolments(), await fleet.events()]).toEqual([1, ["baseline notes"]]);
});

test("no key goes over plain HTTP, to a worker that it is not for, or from a file that others can write", async () => {
  const [machine, other] = [testMachine(), await jsonMock()];
  const errorOf = async (...flags) => (await machine.runJson(["enroll", ...flags])).json.error;
  expect((await errorOf("--worker", "http://fleet.invalid", "--key", "dwk_x")).code).toBe("insecure-worker-url");
  manage(machine, { worker: "https://fleet.invalid", key: "dwk_x" });
  expect((await errorOf("--worker", other.url)).message).toContain("No enrolment key");
  manage(machine, { worker: other.url, key: "dwk_x" });
  chmodSync(join(machine.root, MANAGED), 0o777);
  expect((await errorOf()).message).toContain("others than its owner can write");
  expect(other.requests).toEqual([]);
});
