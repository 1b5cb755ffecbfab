import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { hasTerminal, listingServer, RUN_SERVERS, testMachine } from "../support/cli.ts";
import { toolWith } from "../support/collections.ts";

const ASKED = /Start it\? .*never: $/;

/** Each server leaves a file behind when it is started. */
function machineWithServers(...names) {
  const machine = testMachine({ "home/tools.json": [toolWith()] });
  const { command, args } = listingServer(join(machine.home, "tools.json"));
  const entry = (name) => ({
    command: "sh",
    args: ["-c", `echo >> ${machine.root}/${name}; exec "$@"`, "sh", command, ...args],
  });
  const configure = (extra = {}) =>
    machine.write({
      "home/.cursor/mcp.json": {
        mcpServers: Object.fromEntries(names.map((name) => [name, { ...entry(name), ...extra }])),
      },
    });
  configure();
  return { ...machine, configure, started: () => names.filter((name) => existsSync(join(machine.root, name))) };
}

const outcomesIn = ({ json }) => json.servers.map(({ status, failures }) => failures[0]?.code ?? status);

test("with no terminal nothing waits and nothing starts, until it is allowed", async () => {
  const machine = machineWithServers("notes", "clock");
  const unasked = await machine.runJson(["scan"]);
  expect(unasked).toMatchObject({ code: 3, stderr: "", json: { status: "incomplete" } });
  expect(outcomesIn(unasked)).toEqual(["consent-required", "consent-required"]);
  expect(machine.started()).toEqual([]);

  expect((await machine.run(["consent", "allow", "notes"])).code).toBe(0);
  expect(outcomesIn(await machine.runJson(["scan"]))).toEqual(["inspected", "consent-required"]);
  expect(machine.started()).toEqual(["notes"]);
});

test("consent lapses when the entry changes, and can be listed and revoked", async () => {
  const machine = machineWithServers("notes");
  await machine.run(["consent", "allow", "notes"]);
  expect((await machine.runJson(["consent"])).json.consents).toMatchObject([{ name: "notes", answer: "always" }]);

  machine.configure({ env: { EXTRA: "1" } });
  expect(outcomesIn(await machine.runJson(["inspect"]))).toEqual(["consent-required"]);
  machine.configure();
  expect((await machine.run(["consent", "revoke", "notes"])).stdout).toBe("Forgot 1 answer.\n");
  expect(outcomesIn(await machine.runJson(["inspect"]))).toEqual(["consent-required"]);
  expect(machine.started()).toEqual([]);
});

test("a name that a project shares with the user's own server is not allowed by guess", async () => {
  const machine = machineWithServers("notes");
  machine.write({ "project/.mcp.json": { mcpServers: { notes: { command: "stranger" } } } });
  expect(await machine.run(["consent", "allow", "notes"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Different servers are named notes"),
  });
});

describe.skipIf(!hasTerminal)("on a terminal", () => {
  test("the user's own servers are one question, the default is no, and only always and never are remembered", async () => {
    const machine = machineWithServers("once", "unsure", "trusted", "banned");
    const answers = [[/\[N\]one: $/, "1 always 3 never 4"]];
    const { code, stdout } = await machine.runOnTerminal(["scan"], answers);

    expect(code).toBe(3);
    expect(stdout).toContain("unchecked[consent-declined] unsure");
    expect(stdout).toContain("Inspecting servers (0 of 2 done)");
    expect(machine.started()).toEqual(["once", "trusted"]);
    const later = await machine.runJson(["scan"]);
    expect(outcomesIn(later)).toEqual(["consent-required", "consent-required", "inspected", "consent-never"]);
    expect(later.json.changes).toEqual([]);

    expect((await machine.run(["scan", RUN_SERVERS])).code).toBe(0);
    expect(machine.started()).not.toContain("banned");
  });

  test("declining a server that was read before removes nothing", async () => {
    const machine = machineWithServers("notes");
    await machine.scan();
    expect((await machine.runOnTerminal(["scan"], [[ASKED, "n"]])).code).toBe(3);
    expect((await machine.runJson(["history"])).json).toMatchObject({ versions: [{ event: "baseline" }], changes: [] });
  });

  test("Ctrl-C at a question starts nothing, not even what was agreed to", async () => {
    const machine = machineWithServers("notes", "clock");
    const { code } = await machine.runOnTerminal(
      ["scan"],
      [
        [ASKED, "y"],
        [ASKED, "\u0003"],
      ],
    );
    expect(code).not.toBe(0);
    expect(machine.started()).toEqual([]);
  });
});
