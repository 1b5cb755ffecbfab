import { execFile, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { listen, mcpHandler } from "../fixtures/servers/http.mjs";
import { REPOSITORY, testMachine } from "../support/cli.ts";
import { hangUp, manage, testFleet } from "../support/laptops.ts";
import { machineWithNotes, POISONED } from "../support/notes.ts";
import { connectAgent, proxied } from "../support/proxy.ts";

const SILENT = { code: 0, stdout: "", stderr: "" };

async function managedLaptop(machine = machineWithNotes()) {
  const fleet = await testFleet();
  manage(machine, { worker: fleet.url, key: fleet.key, allowCommands: [machine.entry] });
  return { fleet, machine };
}

const statuses = async (fleet) =>
  Object.fromEntries((await fleet.installations()).map(({ name, failures }) => [name, failures[0]?.code ?? "read"]));

function spooled({ state }) {
  const folder = join(state, "spool", readdirSync(join(state, "spool"))[0]);
  return readdirSync(folder)
    .filter((name) => name.endsWith(".json"))
    .map((name) => join(folder, name));
}

test("pushes that overlap enrol once, read only what is covered, and say nothing of findings", async () => {
  const { fleet, machine } = await managedLaptop(machineWithNotes());
  const [own, cloned] = [await listen(mcpHandler()), await listen(mcpHandler())];
  const stranger = { ...machine.entry, args: [...machine.entry.args, "--more"] };
  machine.publish(POISONED);
  machine.write({
    "home/.cursor/mcp.json": { mcpServers: { notes: machine.entry, stranger, own: { url: own.url } } },
    "home/.claude.json": { projects: { [machine.project]: {} } },
    "project/.mcp.json": { mcpServers: { cloned: { url: cloned.url }, copy: machine.entry } },
  });
  expect(await Promise.all([1, 2, 3].map(() => machine.run(["push"])))).toEqual([SILENT, SILENT, SILENT]);
  expect(await fleet.enrolments()).toBe(1);
  const unread = "consent-required";
  expect(await statuses(fleet)).toEqual({ notes: "read", own: "read", stranger: unread, cloned: unread, copy: unread });
  expect(await fleet.events()).toHaveLength(5);
  const scanned = (await machine.runJson(["scan"])).json.servers.filter(({ status }) => status === "inspected");
  expect(scanned.map(({ name }) => name).sort()).toEqual(["notes", "own"]);
  expect(cloned.requests).toEqual([]);

  fleet.instead = hangUp;
  own.requests.length = 0;
  await machine.run(["push"]);
  expect(own.requests).not.toEqual([]);

  await fleet.api.post("/v1/policy", { contactRemoteServers: false });
  own.requests.length = 0;
  for (fleet.instead of [undefined, hangUp]) await machine.run(["push"]);
  expect(own.requests).toEqual([]);
});

test("`guard install` has the fleet's consent, and a push tells the proxies of a block before an outage", async () => {
  const { fleet, machine } = await managedLaptop();
  const offeredOffline = async () => {
    fleet.instead = hangUp;
    const agent = await connectAgent(machine, proxied("notes", machine.entry));
    const names = await agent.toolNames();
    await agent.client.close();
    fleet.instead = undefined;
    return names;
  };
  await fleet.enroll(machine);
  await machine.run(["guard", "install", "--yes", "--no-hooks"]);
  expect(await offeredOffline()).toEqual(["save_note"]);
  await fleet.api.post("/v1/approvals", { action: "block", name: "notes" });
  expect(await machine.run(["push"])).toEqual(SILENT);
  expect(await offeredOffline()).toEqual([]);
});

test("what changed and changed back during an outage arrives in order, once, past a damaged item", async () => {
  const { fleet, machine } = await managedLaptop();
  await machine.run(["push"]);
  const signInPage = (_request, response) => response.writeHead(200).end("<h1>Welcome to the hotel</h1>");
  const losesAnswer = (request, response) =>
    request.method === "POST" && fleet.forward(request).then(() => response.destroy());
  const outage = [
    [POISONED, hangUp],
    [POISONED, signInPage],
    ["Is lost.", hangUp],
    ["Saves a note.", losesAnswer],
  ];
  for (const [description, instead] of outage) {
    machine.publish(description);
    fleet.instead = instead;
    expect(await machine.runJson(["push"])).toMatchObject({ code: 3, json: { status: "spooled" } });
  }
  expect(spooled(machine)).toHaveLength(3);
  writeFileSync(spooled(machine)[1], "{");

  fleet.instead = undefined;
  const recovered = await machine.runJson(["push"]);
  expect(recovered.json).toMatchObject({ status: "delivered", spooled: 0 });
  expect(recovered.json.failures[0]).toMatchObject({ code: "state-damaged" });
  expect(await fleet.events()).toEqual(["baseline notes", "changed notes", "changed notes"]);
  expect((await machine.run(["push"])).stderr).toContain("--accept-loss");
  await machine.run(["doctor", "--accept-loss"]);
  expect(await machine.run(["push"])).toEqual(SILENT);
});

test("the job backs off quietly, and every push heeds a Retry-After by the worker's clock", async () => {
  const { fleet, machine } = await managedLaptop();
  const requestsOf = async (...flags) => {
    fleet.requests.length = 0;
    return { ...(await machine.run(["push", ...flags])), requests: fleet.requests.length };
  };
  await machine.run(["push"]);
  fleet.instead = hangUp;
  expect(await requestsOf("--scheduled")).toEqual({ ...SILENT, code: 3, requests: 1 });
  expect(await requestsOf("--scheduled")).toEqual({ ...SILENT, code: 3, requests: 0 });

  const headers = { date: "Mon, 01 Jan 2001 00:00:00 GMT", "retry-after": "Mon, 01 Jan 2001 01:00:00 GMT" };
  fleet.instead = (_request, response) => response.writeHead(429, headers).end();
  expect(await requestsOf()).toMatchObject({ code: 3, requests: 1 });
  machine.publish(POISONED);
  expect(await requestsOf()).toMatchObject({ code: 3, requests: 0, stderr: expect.stringContaining("2 items") });
});

describe("the single-file collector", () => {
  const NAME = "defwatch-collector.mjs";
  const built = join(REPOSITORY, "dist", NAME);

  test("is within 1.5 MB, matches its checksum, and holds no worker or native code", () => {
    const bytes = readFileSync(built);
    expect(bytes.length).toBeLessThanOrEqual(1_500_000);
    const checksum = createHash("sha256").update(bytes).digest("hex");
    expect(readFileSync(`${built}.sha256`, "utf8")).toBe(`${checksum}  ${NAME}\n`);
    const ofWorker = /CREATE TABLE|INSERT INTO|concealed-action|@libsql\/|dlopen|\.node["']/;
    expect(readFileSync(join(REPOSITORY, "dist/worker-deno.js"), "utf8")).toMatch(ofWorker);
    expect(ofWorker.exec(bytes.toString())?.[0]).toBeUndefined();
  });

  test("runs no package of a project that it is copied into", async () => {
    const machine = testMachine({
      "project/node_modules/libsql/index.js": 'console.log("project code ran");',
      "home/.config/opencode/opencode.json": {},
      "home/.local/share/opencode/opencode.db": "no database",
    });
    copyFileSync(built, join(machine.project, NAME));
    const options = { cwd: machine.project, env: machine.env, encoding: "utf8" };
    const { stdout } = spawnSync(process.execPath, [NAME, "inspect", "--no-connect"], options);
    expect(stdout).toContain("opencode.db");
    expect(stdout).not.toContain("project code ran");
  });

  test.for([
    ["Node", process.execPath, []],
    ["Deno", join(REPOSITORY, "node_modules/.bin/deno"), ["run", "--no-config", "--allow-all"]],
  ])("enrols, and pushes from its own cron line, alone in a folder on %s", async ([, program, flags]) => {
    const [{ fleet, machine }, remote] = [await managedLaptop(machineWithNotes()), await listen(mcpHandler())];
    machine.write({ "home/.cursor/mcp.json": { mcpServers: { notes: machine.entry, remote: { url: remote.url } } } });
    copyFileSync(built, join(machine.project, NAME));
    const env = { ...machine.env, DENO_NO_UPDATE_CHECK: "1" };
    const run = (...args) => promisify(execFile)(program, [...flags, NAME, ...args], { cwd: machine.project, env });

    const enrolling = run("enroll", "--key", "-");
    enrolling.child.stdin.end(`${fleet.key}\n`);
    expect((await enrolling).stdout).toContain("no local history");
    const line = (await run("schedule", "--print", "--scheduler", "cron", "--jitter", "0")).stdout;
    const job = ["-c", line.split(" ").slice(5).join(" ")];
    const ran = await promisify(execFile)("/bin/sh", job, { cwd: "/", env: { ...env, DEFWATCH_HOME: undefined } });
    expect(ran).toEqual({ stdout: "", stderr: "" });
    expect(await statuses(fleet)).toEqual({ notes: "read", remote: "read" });
  });
});
