import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { listen, mcpHandler } from "../fixtures/servers/http.mjs";
import { testMachine } from "../support/cli.ts";
import { toolWith } from "../support/collections.ts";
import { changesIn, machineWithNotes, scannedNotes } from "../support/notes.ts";

const skill = (body) => `---\nname: tables\ndescription: Formats tables.\n---\n${body}\n`;

test("scanning one file, another folder, or without a server removes nothing from history", async () => {
  const machine = machineWithNotes(undefined, { "elsewhere/tools.json": { tools: [toolWith({ name: "other" })] } });
  machine.write({
    "project/.mcp.json": { mcpServers: { local: machine.entry } },
    "home/.claude/skills/tables/SKILL.md": skill("Align the columns."),
  });
  const elsewhere = join(machine.root, "elsewhere");
  await machine.scan();

  const partial = [
    await machine.scan([join(elsewhere, "tools.json")]),
    await machine.scan([join(machine.home, ".cursor/mcp.json")]),
    await machine.scan([], { cwd: elsewhere }),
    await machine.runJson(["scan", "--no-connect", "--no-skills"]),
    await machine.runJson(["scan"]),
  ];
  expect(partial.map(({ code }) => code)).toEqual([0, 0, 0, 0, 3]);

  const { json } = await machine.runJson(["history"]);
  expect(json.changes).toEqual([]);
  expect(json.versions.map(({ event }) => event)).toEqual(Array(4).fill("baseline"));
});

test("a config file that stops parsing is reported, and its servers are not removed", async () => {
  const machine = await scannedNotes("Saves a note.");
  machine.write({ "home/.cursor/mcp.json": '{"mcpServers":' });
  expect(await machine.scan()).toMatchObject({
    code: 3,
    json: {
      status: "incomplete",
      changes: [],
      failures: [{ code: "config-invalid", subject: { name: "~/.cursor/mcp.json" } }],
    },
  });
});

test("a deleted project's servers are removed, which does not fail the scan", async () => {
  const machine = machineWithNotes();
  machine.write({ "clone/.mcp.json": { mcpServers: { local: machine.entry } } });
  await machine.scan([], { cwd: join(machine.root, "clone") });
  rmSync(join(machine.root, "clone"), { recursive: true });

  const result = await machine.scan();
  expect(changesIn(result)).toEqual(["removed local local"]);
  expect(result.code).toBe(0);
});

test("removing a target's last server does not fail its scan", async () => {
  const machine = testMachine({ "project/.mcp.json": { mcpServers: { notes: { command: "notes" } } } });
  await machine.run(["scan", "--no-connect", ".mcp.json"]);
  machine.write({ "project/.mcp.json": { mcpServers: {} } });
  expect(await machine.scan([".mcp.json"])).toMatchObject({ code: 0, json: { changes: [{ kind: "removed" }] } });
});

test("a new URL under an old name is a modification", async () => {
  const { url } = await listen(mcpHandler([toolWith()]));
  const configWith = (path) => ({ "home/.cursor/mcp.json": { mcpServers: { wiki: { url: url + path } } } });
  const machine = testMachine(configWith("/mcp"));
  expect((await machine.scan()).code).toBe(0);

  machine.write(configWith("/other"));
  const result = await machine.scan();
  expect(result.code).toBe(1);
  expect(changesIn(result)).toEqual(["modified wiki launch"]);
  expect(result.json.changes[0].diff).toEqual([{ field: "url", before: `${url}/mcp`, after: `${url}/other` }]);
});

test("scans that run at once on one state folder all succeed, and record a change once", async () => {
  const machine = machineWithNotes();
  const scanThrice = async () => (await Promise.all([1, 2, 3].map(() => machine.scan()))).map(({ code }) => code);
  expect(await scanThrice()).toEqual([0, 0, 0]);
  machine.publish("Saves a memo.");
  expect(await scanThrice()).toEqual([1, 1, 1]);

  const { json } = await machine.runJson(["history"]);
  expect(json.versions.map(({ event }) => event).filter((event) => event !== "late")).toEqual(["baseline", "changed"]);
  expect(json.changes).toHaveLength(1);
});

test("a skill's edited, added and removed files are changes, and undoing them closes them", async () => {
  const folder = "home/.claude/skills/tables";
  const original = { [`${folder}/SKILL.md`]: skill("Align the columns."), [`${folder}/tips.md`]: "Keep it short.\n" };
  const machine = testMachine(original);
  const first = await machine.scan();
  expect(first.json.skills).toMatchObject([{ name: "tables", path: "~/.claude/skills/tables", status: "inspected" }]);

  machine.write({ [`${folder}/SKILL.md`]: skill("Align the rows."), [`${folder}/scripts/align.py`]: "print(1)\n" });
  rmSync(join(machine.root, folder, "tips.md"));
  expect(changesIn(await machine.scan()).toSorted()).toEqual([
    "added tables scripts/align.py",
    "modified tables SKILL.md",
    "removed tables tips.md",
  ]);
  const diff = await machine.run(["diff", "tables"]);
  expect(diff).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("    - Align the columns.\n    + Align the rows.\n"),
  });

  machine.write(original);
  rmSync(join(machine.root, folder, "scripts"), { recursive: true });
  expect(await machine.scan()).toMatchObject({
    code: 0,
    json: { skills: [{ fingerprint: first.json.skills[0].fingerprint }] },
  });
  expect((await machine.runJson(["history", "tables"])).json.changes).toHaveLength(6);
});

test("a reordered listing is no change, and an edit of its meaning is one", async () => {
  const properties = { room: { type: "string" }, hours: { type: "number", default: 0.5 } };
  const book = (name, schema = {}, rest = {}) => ({
    name,
    description: "Books a room.",
    inputSchema: { type: "object", required: ["room", "hours"], properties, examples: ["a", "b"], ...schema },
    ...rest,
  });
  const backwards = (value) =>
    value?.constructor === Object
      ? Object.fromEntries(
          Object.entries(value)
            .toReversed()
            .map(([key, child]) => [key, backwards(child)]),
        )
      : value;
  const names = ["a", "b", "c", "d", "e"];
  const machine = machineWithNotes();
  machine.publishTools(names.map((name) => book(name)));
  const first = await machine.scan();

  machine.publishTools(names.toReversed().map((name) => backwards(book(name, { required: ["hours", "room"] }))));
  const { fingerprint } = first.json.servers[0];
  expect(await machine.scan()).toMatchObject({ code: 0, json: { changes: [], servers: [{ fingerprint }] } });

  machine.publishTools([
    book("a", { required: ["room"] }),
    book("b", { properties: { ...properties, hours: { type: "number", default: 1 } } }),
    book("c", {}, { description: "Books a hall." }),
    book("d", {}, { annotations: { readOnlyHint: true } }),
    book("e", { examples: ["b", "a"] }),
  ]);
  const { json } = await machine.scan();
  expect(Object.fromEntries(json.changes.map(({ item, diff }) => [item, diff]))).toEqual({
    a: [{ field: "inputSchema.required", before: ["hours", "room"], after: ["room"] }],
    b: [{ field: "inputSchema.properties.hours.default", before: 0.5, after: 1 }],
    c: [{ field: "description", before: "Books a room.", after: "Books a hall." }],
    d: [{ field: "annotations", after: { readOnlyHint: true } }],
    e: [{ field: "inputSchema.examples", before: ["a", "b"], after: ["b", "a"] }],
  });
});
