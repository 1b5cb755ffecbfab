import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { readItem, waitingIn } from "../../collector/send/spool.ts";
import { writeTree } from "../support/files.ts";
import { restoredMachine, STORED_SECRETS, WITH_SECRETS } from "../support/stored.ts";

const secretsIn = (bytes) => STORED_SECRETS.filter((secret) => bytes.includes(secret));

const bytesBelow = (folder) =>
  Buffer.concat(
    readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => readFileSync(join(entry.parentPath, entry.name))),
  );

test("the first scan after an upgrade leaves no secret in the state folder, opens nothing, and says what to rotate", async () => {
  const machine = restoredMachine(WITH_SECRETS, "state/history.db");
  writeTree(machine.home, JSON.parse(readFileSync(join(machine.root, "home.json"), "utf8")));
  mkdirSync(join(machine.state, "compiled"));
  expect(secretsIn(bytesBelow(machine.state))).toEqual(STORED_SECRETS);
  const options = { cwd: machine.home };
  const { json: before } = await machine.runJson(["history"], options);
  expect(secretsIn(bytesBelow(machine.state))).toEqual([]);
  expect(readdirSync(machine.state)).not.toContain("compiled");

  const [spool] = readdirSync(join(machine.state, "spool"));
  const spooled = waitingIn(join(machine.state, "spool", spool)).value.map((file) => readItem(file).value);
  expect(spooled).toMatchObject([{ body: { observations: [{ name: "db" }] } }]);
  expect((await machine.runJson(["consent", "list"], options)).stdout).toContain("--dbpass");

  const first = await machine.scan([], options);
  expect(first.stderr).toMatch(/"deploy" on "laptop"[\s\S]*DB_PASSWORD/);
  expect(secretsIn(first.stdout + first.stderr)).toEqual([]);
  expect((await machine.scan([], options)).stderr).not.toContain("Rotate");
  // The fixture was written on a machine of another name.
  const anywhere = ({ changes }) => changes.map(({ device, ...change }) => ({ ...change, device: device.id }));
  expect(anywhere((await machine.runJson(["history"], options)).json)).toEqual(anywhere(before));
  expect(secretsIn(bytesBelow(machine.state))).toEqual([]);
});

test("an imported archive leaves no secret in the database's file, or in a later export", async () => {
  const machine = restoredMachine(WITH_SECRETS);
  const options = { env: { DEFWATCH_HOME: join(machine.root, "new") } };
  const imported = await machine.run(["import", "../archive.ndjson.gz"], options);
  expect(imported).toMatchObject({ code: 0, stderr: expect.stringContaining("--dbpass") });
  expect(secretsIn(bytesBelow(options.env.DEFWATCH_HOME))).toEqual([]);
  expect((await machine.run(["export", "../again.gz"], options)).code).toBe(0);
  expect(secretsIn(gunzipSync(readFileSync(join(machine.root, "again.gz"))))).toEqual([]);
});
