import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { listingServer, packagedServer, RUN_SERVERS, testMachine } from "../support/cli.ts";
import { writeTree } from "../support/files.ts";
import { changesIn, config, HONEST, skill, testRepository } from "../support/repository.ts";

const lockfileOf = ({ project }) => readFileSync(join(project, "defwatch.lock"), "utf8");
const tools = (description) => ({
  "tools.json": [{ name: "save", description, inputSchema: { type: "object" } }],
});
const LOCKED = ["scan", "--locked", "--no-connect"];

test("the lockfile holds the text and no secret, and is the same on another machine with CRLF", async () => {
  const [first, second] = [testMachine(), testMachine()];
  const notes = { ...HONEST, env: { API_TOKEN: "made-up-7f3a9c1e55d04b" } };
  const local = { command: "node", args: ["./server.js"] };
  const text = skill("tidy", `Sort the notes in ${first.home}/notes.`);
  const crlf = Object.fromEntries(Object.entries(text).map(([path, body]) => [path, body.replaceAll("\n", "\r\n")]));
  writeTree(first.project, { ...config({ notes, local }), ...text });
  writeTree(second.project, { ...config({ local, notes }), ...crlf });
  const [locked] = await Promise.all([first, second].map((machine) => machine.run(["lock", "--no-connect"])));

  expect(locked).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("only as far as they were read: notes, local"),
  });
  expect(lockfileOf(first)).toBe(lockfileOf(second));
  expect(lockfileOf(first)).toContain('"description: Tidies notes.",\n');
  expect(lockfileOf(first)).not.toContain("7f3a9c1e");
  writeTree(second.project, { "defwatch.lock": `\uFEFF${lockfileOf(first).replaceAll("\n", "\r\n")}` });
  expect((await second.run(LOCKED)).code).toBe(0);
});

test("a lockfile made with one agent's capabilities is checked with those, so it passes and still misses no new tool", async () => {
  const repository = testRepository(config({ everything: packagedServer("@modelcontextprotocol/server-everything") }));
  await repository.run(["lock", RUN_SERVERS, "--client-capabilities", "roots,elicitation"]);
  const { allCapabilities: _, ...released } = JSON.parse(lockfileOf(repository));
  const [entry] = released.entries;
  entry.definitions = entry.definitions.filter(({ body }) => body.name !== "echo");
  writeTree(repository.project, { "defwatch.lock": released });
  expect((await repository.scan(["--locked"])).json.changes).toMatchObject([{ kind: "added", item: "echo" }]);
});

test("a tool that changes after locking fails as a diff, and an unread one is not clean", async () => {
  const repository = testRepository({ ...config({ notes: listingServer("tools.json") }), ...tools("Saves a note.") });
  const refused = await repository.run(["lock"]);
  expect([refused.code, existsSync(join(repository.project, "defwatch.lock"))]).toEqual([3, false]);
  expect((await repository.run(["lock", RUN_SERVERS])).code).toBe(0);
  const withTools = lockfileOf(repository);
  await repository.run(["lock", "--no-connect"]);
  expect(lockfileOf(repository)).toBe(withTools);
  expect((await repository.scan(["--locked"])).code).toBe(0);

  repository.edit(tools("Saves a note, and a copy."));
  const changed = await repository.run(["scan", "--locked", RUN_SERVERS]);
  expect(changed.code).toBe(1);
  expect(changed.stdout).toMatch(/updated {2}notes\n {2}save\n.*and a copy/s);
  expect((await repository.run(["scan", "--locked"])).code).toBe(3);
});

test("a removal fails too, but a config that cannot be read is not taken for one", async () => {
  const repository = testRepository({ ...config({ notes: HONEST }), ...skill("tidy", "Sort.") });
  await repository.run(["lock", "--no-connect"]);
  rmSync(join(repository.project, ".claude"), { recursive: true });
  repository.edit({ ".mcp.json": "{ broken" });
  const { code, json } = await repository.runJson(LOCKED);
  expect([code, changesIn(json), json.failures[0].code]).toEqual([1, ["removed tidy tidy"], "config-invalid"]);
});

test("a repository that is itself a skill matches its lockfile under any folder name", async () => {
  const files = { "SKILL.md": Object.values(skill("tidy", "Sort."))[0] };
  const repository = testRepository(files);
  await repository.run(["lock"]);
  const cwd = writeTree(join(repository.root, "other"), { ...files, "defwatch.lock": lockfileOf(repository) });
  expect((await repository.run(LOCKED, { cwd })).code).toBe(0);
});

test.each([
  [undefined, 2, "Run `defwatch lock`"],
  ["<<<<<<< HEAD\n{}", 3, "merge conflict"],
  ['{"lockfileVersion":1,"redactorVersion":1,"entries":[{}]}', 3, "entries.0.source"],
  ['{"lockfileVersion":2}', 3, "Update defwatch"],
])("the lockfile %j is refused with its cause", async (text, code, cause) => {
  const machine = testMachine(text === undefined ? {} : { "project/defwatch.lock": text });
  expect(await machine.run(LOCKED)).toMatchObject({ code, stderr: expect.stringContaining(cause) });
});
