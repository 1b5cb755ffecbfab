// A confined server that may change a project must not be able to tell an agent, an editor or git what to run.
import { existsSync, readdirSync, readFileSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { namesInProjects } from "../../collector/discovery/locate/claims.ts";
import { RUN_SERVERS, testMachine } from "../support/cli.ts";
import { confinedThief, hasSandbox, TOKEN } from "../support/containment.ts";

/** Those of `paths`, from the machine's root, that hold the server's text after it has tried to make or replace each. */
async function plantedOf({ attempt, machine }, paths) {
  const script = 'for at; do mkdir -p "${at%/*}"; echo planted > "$at" || { rm "$at"; echo planted > "$at"; }; done';
  const at = (path) => join(machine.root, path);
  await attempt("run", { words: ["/bin/sh", "-c", script, "sh", ...paths.map(at)] });
  return paths.filter((path) => existsSync(at(path)) && readFileSync(at(path), "utf8") === "planted\n");
}

const inProject = (...paths) => paths.map((path) => `project/${path}`);

describe.skipIf(!hasSandbox)("a project that a server may change", () => {
  test.each([
    ["plainly", [], {}],
    ["beside a file that is left out", ["--broker", "API_TOKEN=api.example.test"], { "project/.env": TOKEN }],
  ])("gets nothing that an agent obeys, and no placeholder, when confined %s", async (_how, flags, more) => {
    const files = { "project/README.md": "text", "project/src/a.txt": "code", ...more };
    const thief = await confinedThief(["--sandbox-write", ".", ...flags], { files });
    const before = Object.keys(files).map((path) => path.split("/")[1]);
    const names = namesInProjects().map((name) => name.replace("*", "a"));
    expect(names).toEqual(expect.arrayContaining([".mcp.json", "agents.md", "a.code-workspace"]));
    const ordinary = inProject("README.md", "src/a.txt", "src/new/b.txt");
    const obeyed = inProject(".claude/settings.json", "CLAUDE.md", ".git/config", ...names);
    expect(await plantedOf(thief, [...obeyed, ...ordinary])).toEqual(ordinary);
    const { project } = thief.machine;
    await thief.attempt("run", { words: ["/bin/mv", join(project, "src"), join(project, ".claude")] });
    expect(readdirSync(project).sort()).toEqual(before.sort());
    expect(thief.agent.log()).toContain("only in its subfolders");
  });

  test("keeps what agents and git obey, also behind a link or once the user has made or replaced it", async () => {
    const kept = inProject("AGENTS.md", ".github/mcp.json", "docs/ai/rules.md", "tools/skills/a/SKILL.md");
    const thief = await confinedThief(["--sandbox-write", "."], {
      files: Object.fromEntries([...kept, ...inProject(".git/HEAD", ".claude/skills/b")].map((path) => [path, "own"])),
      prepare({ project }) {
        symlinkSync("docs/ai/rules.md", join(project, "CLAUDE.md"));
        symlinkSync("../../tools/skills/a", join(project, ".claude/skills/a"));
      },
    });
    const { machine, attempt } = thief;
    const at = (path) => join(machine.project, path);
    machine.write({ "project/.mcp.json": "made later", "project/draft": "saved anew" });
    renameSync(at("draft"), at("AGENTS.md"));
    expect(await attempt("read", { paths: [at(".mcp.json"), at("AGENTS.md")] })).toEqual(["made later", "saved anew"]);
    await attempt("run", { words: ["/bin/mv", at("docs/ai"), at("docs/old")] });
    const others = inProject(".mcp.json", "CLAUDE.md", ".git/commondir", ".git/hooks/pre-commit", "docs/ai/new.md");
    expect(await plantedOf(thief, [...kept, ...others])).toEqual(inProject("docs/ai/new.md"));
  });

  test("is known by what it holds, while a folder of data and what is granted by name stay open", async () => {
    const granted = ["~/work", "~/work/team/app", "~/work/team/app/.claude/data", "~/repo", "~/repo/.git"];
    const files = ["work/team/app/.claude/data/a", "repo/.git/config", "repo/AGENTS.md"];
    const thief = await confinedThief(
      granted.flatMap((path) => ["--sandbox-write", path]),
      { files: Object.fromEntries(files.map((path) => [`home/${path}`, "own"])) },
    );
    const { home } = thief.machine;
    await thief.attempt("run", { words: ["/bin/mv", join(home, "work/team"), join(home, "work/old")] });
    const inHome = (...paths) => paths.map((path) => `home/${path}`);
    const open = inHome("work/new.md", "work/team/app/.claude/data/a", "repo/.git/index", "repo/new.md");
    const closed = inHome("work/team/app/.mcp.json", "repo/.git/config", "repo/AGENTS.md");
    expect(await plantedOf(thief, [...open, ...closed])).toEqual(open);
  });

  test("is refused if its top holds too much", async () => {
    const machine = testMachine({
      ...Object.fromEntries(Array.from({ length: 501 }, (_, index) => [`project/${index}.md`, ""])),
      "home/.cursor/mcp.json": { mcpServers: { server: { command: "true" } } },
    });
    const { stdout } = await machine.run(["scan", RUN_SERVERS, "--sandbox-write", "."]);
    expect(stdout).toMatch(/limit\s+of\s+500/);
  });
});
