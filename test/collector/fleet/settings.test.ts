import { chmodSync, chownSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { fleetConsent } from "../../../collector/fleet/coverage.ts";
import { thisMachine } from "../../../collector/machine/machine.ts";
import { loadSettings } from "../../../collector/settings/settings.ts";
import { chooseWorker } from "../../../collector/settings/worker-choice.ts";
import { ok } from "../../../shared/failure.ts";
import { testMachine } from "../../support/cli.ts";
import { MANAGED, manage } from "../../support/laptops.ts";

const contextOf = ({ root, state }, env = {}) => ({
  machine: { ...thisMachine(), env, systemRoot: join(root, "system") },
  stateFolder: state,
  hosts: {},
});
const ENROLMENT = { version: 1, worker: "https://enrolled.invalid", token: "dwd_x", enrolledAt: "", managed: false };

test("a flag outranks the environment, the user's file, the admin's and the enrolment, in that order", () => {
  const machine = testMachine({ "state/fleet/enrolment.json": ENROLMENT });
  const from = (env, flags) => loadSettings(contextOf(machine, env), flags).worker.from;
  expect(from()).toBe("enrolment");
  manage(machine, { worker: "https://admin.invalid", contactRemoteServers: false });
  expect(from()).toBe("admin-file");
  expect(chooseWorker(contextOf(machine), {}).value).toMatchObject({ url: ENROLMENT.worker, token: "dwd_x" });
  const own = JSON.stringify({ worker: "https://user.invalid", contactRemoteServers: true });
  machine.write({ "state/settings.json": Buffer.from(`\uFEFF${own}`, "utf16le") });
  expect(from()).toBe("user-file");
  expect(loadSettings(contextOf(machine)).remoteServersOff).toBe("admin-file");
  const env = { DEFWATCH_WORKER_URL: "https://env.invalid" };
  expect([from(env), from(env, { worker: "local" })]).toEqual(["environment", "flag"]);
});

test.for([
  ["state/fleet/enrolment.json", "{", "state-damaged"],
  ["state/settings.json", { wroker: "https://a.invalid" }, "settings-invalid"],
  ["state/settings.json", { allowCommands: [] }, "settings-invalid"],
])("a faulty %s never sends a scan to the local history unnoticed", ([path, content, code]) => {
  expect(chooseWorker(contextOf(testMachine({ [path]: content })), {}).failure.code).toBe(code);
});

test("the admin's file is not used if another could write it, and that does not stop the proxy", () => {
  const machine = testMachine({ "state/fleet/enrolment.json": ENROLMENT });
  const file = join(machine.root, MANAGED, "managed.json");
  const faults = [() => chmodSync(file, 0o646), () => chmodSync(join(file, "../.."), 0o777)];
  if (process.getuid() === 0) faults.push(() => chownSync(file, 1234, 1234));
  for (const spoil of faults) {
    manage(machine, { allowCommands: [{ command: "notes" }] });
    expect(loadSettings(contextOf(machine)).allowCommands).toHaveLength(1);
    spoil();
    expect(loadSettings(contextOf(machine))).toMatchObject({
      allowCommands: [],
      adminFile: { content: { ok: false } },
    });
    expect(chooseWorker(contextOf(machine), {}).value.url).toBe(ENROLMENT.worker);
  }
});

test.for([
  ["as listed", {}, true],
  ["with a listed variable", { env: { NOTES_KEY: "any", MODE: "read" } }, true],
  ["with another argument", { args: ["notes@1.0.0", "--write"] }, false],
  ["with another value", { env: { MODE: "write" } }, false],
  ["with a variable that is not listed", { env: { npm_config_registry: "https://a.invalid" } }, false],
  ["with any value for a variable that loads code", { env: { NODE_OPTIONS: "--require a" } }, false],
  ["in another folder", { cwd: "/home/ada/clone" }, false],
  ["from a project", { scope: "project" }, false],
  ["from a plugin", { scope: "plugin" }, false],
])("the admin's command %s", ([, { scope = "user", ...fields }, isCovered]) => {
  const listed = { command: "npx", args: ["notes@1.0.0"] };
  const allowCommands = [{ ...listed, cwd: "~", env: { NOTES_KEY: "*", MODE: "read", NODE_OPTIONS: "*" } }];
  const launch = { transport: "stdio", ...listed, env: {}, cwd: "/home/ada", ...fields };
  const server = { place: { scope }, home: "/home/ada", launch, connection: ok(launch) };
  expect(fleetConsent({ allowCommands }, true)(server)).toBe(isCovered);
});
