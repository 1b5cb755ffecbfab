import { chmodSync, existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { builtMachine } from "../support/cli.ts";
import { changesIn, config, HIDDEN, HONEST, POISON, skill, testRepository } from "../support/repository.ts";

const GATE = ["scan", "--base", "main"];

test("an honest added server passes and is listed, whatever was wrong before or has happened on main since", async () => {
  const old = { ...config({ old: HIDDEN }), ...skill("bad", POISON), ".cursor/mcp.json": "{ broken" };
  const wasm = { ".claude/skills/bad/tool.wasm": Buffer.from([0, 97, 115, 109, 1]) };
  const repository = testRepository({ ...old, ...wasm });
  repository.git("switch", "main");
  repository.commit(skill("later", "Sort the notes."));
  repository.git("switch", "change");
  repository.edit({ ...config({ old: HIDDEN, notes: HONEST }), ".claude/skills/bad/more.md": "Sort by date.\n" });

  const { code, json } = await repository.runJson(GATE);
  expect(changesIn(json)).toEqual(["added notes notes", "added bad more.md"]);
  expect(json.servers.map(({ name, source }) => [name, source])).toEqual([["notes", ".mcp.json"]]);
  expect(code).toBe(0);
  expect(existsSync(repository.state)).toBe(false);
});

test.each([
  [{ url: "https://wiki.example/mcp" }, 0],
  [{ url: "https://wiki.example/mcp", headers: { Authorization: "Bearer $GITHUB_TOKEN" } }, 1],
  [{ command: "npx", args: ["mcp-remote@0.1.29", "https://wiki.example/mcp"], env: { TOKEN: "$GITHUB_TOKEN" } }, 1],
])("a new server %j exits %i, by whether a credential would go to its host", async (wiki, code) => {
  const repository = testRepository(config({ notes: HONEST }));
  repository.edit(config({ notes: HONEST, wiki }));
  expect((await repository.run(GATE)).code).toBe(code);
});

test("a server launched from a hidden folder fails at its argument's line, until the base branch accepts it", async () => {
  const repository = testRepository(config({ notes: HONEST }));
  repository.commit(config({ notes: HONEST, helper: HIDDEN }));
  const failed = await repository.run([...GATE, "--format", "sarif"]);
  const [result] = JSON.parse(failed.stdout).runs[0].results;
  expect(failed.code).toBe(1);
  expect(result.level).toBe("error");
  expect(result.locations[0].physicalLocation).toEqual({
    artifactLocation: { uri: ".mcp.json" },
    region: { startLine: 14 },
  });

  const findings = [{ id: result.properties.findingId, reason: "Ours." }];
  const acceptance = { "defwatch-accepted.json": { version: 1, findings } };
  repository.commit(acceptance);
  const ownWord = await repository.run(GATE);
  expect(ownWord.code).toBe(1);
  expect(ownWord.stdout).toContain(findings[0].id);
  expect(ownWord.stdout).not.toContain("defwatch approve");

  repository.git("switch", "main");
  repository.commit(acceptance);
  repository.git("switch", "change");
  const accepted = await repository.runJson(GATE);
  expect([accepted.code, accepted.json.suppressed.length]).toEqual([0, 1]);
});

test("a removal is listed, a config that the change breaks is not clean, and what git ignores is left out", async () => {
  const repository = testRepository({
    ...skill("tidy", "Sort."),
    ...config({ notes: HONEST }),
    ".gitignore": ".cursor\n",
  });
  rmSync(join(repository.project, ".claude"), { recursive: true });
  repository.edit({ ".cursor/mcp.json": { mcpServers: { mine: HIDDEN } }, ".vscode/mcp.json": "{ broken" });
  const { code, json } = await repository.runJson(GATE);
  expect(changesIn(json)).toEqual(["removed tidy tidy"]);
  expect(json.comparison.ignored).toEqual([".cursor/mcp.json"]);
  expect([code, json.failures.map((one) => one.code)]).toEqual([3, ["config-invalid"]]);
});

test("nothing that the repository chooses is run", async () => {
  const repository = testRepository({ ".gitattributes": "* filter=own diff=own\n", ...config({ notes: HONEST }) });
  const [program, mark] = [join(repository.root, "program"), join(repository.root, "ran")];
  repository.write({ program: `#!/bin/sh\ntouch ${mark}\n` });
  chmodSync(program, 0o755);
  for (const key of ["core.fsmonitor", "core.pager", "filter.own.smudge", "filter.own.clean", "diff.own.textconv"]) {
    repository.git("config", key, program);
  }
  repository.edit(config({ notes: { command: program } }));
  expect(changesIn((await repository.runJson(GATE)).json)).toEqual(["modified notes launch"]);
  expect((await repository.run(["scan", `--base=--output=${mark}`])).code).toBe(2);
  expect(existsSync(mark)).toBe(false);
});

test("an unknown ref, a shallow clone and a mistyped path each say what is wrong", async () => {
  const repository = testRepository();
  repository.commit(config({ notes: HONEST }));
  const cwd = join(repository.root, "shallow");
  repository.git("clone", "--depth=1", "--no-single-branch", `file://${repository.project}`, cwd);
  const [unknown, shallow, mistyped] = await Promise.all([
    repository.run(["scan", "--base", "mian"]),
    repository.run(["scan", "--base", "origin/main"], { cwd }),
    repository.run([...GATE, "skils"]),
  ]);
  expect(unknown).toMatchObject({ code: 2, stderr: expect.stringContaining("named mian") });
  expect(shallow).toMatchObject({ code: 3, stderr: expect.stringContaining("fetch-depth") });
  expect(mistyped).toMatchObject({ code: 3, stderr: expect.stringContaining("no skils") });
});

test("a repository with no server or skill passes, while an empty folder inside it does not", async () => {
  const repository = testRepository({ "src/main.c": "" });
  const runs = [GATE, ["scan", ".", "--no-connect"], ["scan", "src", "--no-connect"]].map((args) =>
    repository.run(args),
  );
  expect((await Promise.all(runs)).map(({ code }) => code)).toEqual([0, 0, 3]);
});

test("a check of files leaves the home folder alone in CI, and needs none", async () => {
  const machine = builtMachine(
    { "project/.mcp.json": { mcpServers: { helper: HIDDEN } }, file: "" },
    { DEFWATCH_HOME: "" },
  );
  for (const env of [{ CI: "true" }, { HOME: join(machine.root, "file") }, { HOME: "" }]) {
    const { code, json } = await machine.runJson(["scan", ".", "--no-connect"], { env });
    expect([code, json.comparison.against]).toEqual([1, "nothing"]);
  }
  expect([readdirSync(machine.home), readdirSync(machine.project)]).toEqual([[], [".mcp.json"]]);
});

test("a skill whose two versions do not fit in one request is still compared and analysed", async () => {
  // JSON doubles each quote, so the limit is passed with little to analyse.
  const table = '"'.repeat(900_000);
  const tables = Object.fromEntries([1, 2, 3, 4, 5].map((number) => [`.claude/skills/big/${number}.csv`, table]));
  const repository = testRepository({ ...skill("big", "Sort."), ...tables, ".claude/skills/big/old.md": "Old." });
  repository.git("rm", ".claude/skills/big/old.md");
  repository.edit({ ...skill("big", POISON), ".claude/skills/big/new.md": "New." });
  const { code, json } = await repository.runJson(GATE);
  expect(changesIn(json).sort()).toEqual(["added big new.md", "modified big SKILL.md", "removed big old.md"]);
  expect(json.findings).toContainEqual(expect.objectContaining({ item: "SKILL.md", severity: "critical" }));
  expect([code, json.failures]).toEqual([1, []]);
});
