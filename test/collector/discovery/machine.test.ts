import { chmodSync, utimesSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { codesOf, fixture, isComplete, isRoot, named, namesOf, outcomesOf, RUN, SKILL, servers } from "./support.ts";

test("servers inside a larger settings file have their scope, and its other keys go nowhere", async () => {
  const { at, scan, scanTargets } = fixture((root) => ({
    "~/.claude.json": {
      theme: "canary-dark",
      mcpServers: { almanac: { command: "node", args: ["almanac.js"], env: {} } },
      projects: {
        [`${root}/one`]: servers({ ledger: { type: "http", url: "https://ledger.example/mcp" } }),
        [`${root}/two`]: servers({ ledger: RUN }),
      },
    },
  }));
  const found = await scan();
  expect(
    found.servers.map(({ place, entryPath }) => [place.name, place.scope, place.project, place.line, entryPath]),
  ).toEqual([
    ["almanac", "user", undefined, 4, ["mcpServers", "almanac"]],
    ["ledger", "project", at("one"), 15, ["projects", at("one"), "mcpServers", "ledger"]],
    ["ledger", "project", at("two"), 23, ["projects", at("two"), "mcpServers", "ledger"]],
  ]);
  expect((await scanTargets("~/.claude.json")).servers).toEqual(found.servers);
  expect(JSON.stringify(found)).not.toContain("canary");
});

test("a file that several agents read gives one entry, with its owner and the installed agents", async () => {
  const { scan } = fixture({
    "work/.mcp.json": servers({ notes: RUN }),
    "~/.agents/skills/tidy/SKILL.md": SKILL,
    "~/.cursor/argv.json": {},
    "~/.codex/version.json": {},
  });
  const found = await scan();
  expect(found.servers).toMatchObject([{ place: { agent: "claude-code", agents: ["claude-code", "cursor"] } }]);
  expect(found.skills).toMatchObject([{ place: { agent: "shared", agents: ["codex", "cursor"] } }]);
});

test("an installed agent's missing files count as read, so that a server put there later is an addition", async () => {
  const { at, scan } = fixture({ "~/.cursor/argv.json": {} });
  const found = await scan();
  for (const path of ["~/.cursor/mcp.json", "~/.cursor/skills", "work/.cursor/mcp.json"]) {
    expect(isComplete(found, at(path))).toBe(true);
  }
  expect(isComplete(found, at("~/.codex/config.toml"))).toBeUndefined();
  expect(isComplete(await scan({ skills: false }), at("~/.cursor/skills"))).toBeUndefined();
});

test("a machine with no agents gives nothing, and no failure", async () => {
  expect(await fixture().scan()).toEqual({
    servers: [],
    skills: [],
    sources: [],
    roots: expect.any(Array),
    failures: [],
  });
});

describe("opened projects", () => {
  const storage = "~/.config/Code/User/workspaceStorage/9c1/workspace.json";
  const uri = (path) => pathToFileURL(path).href;

  test.each([
    ["Claude Code", (path) => ({ "~/.claude.json": { projects: { [path]: {} } } })],
    ["an editor", (path) => ({ [storage]: { folder: uri(path) } })],
    [
      "an editor's workspace file",
      (_path, root) => ({
        [storage]: { workspace: uri(`${root}/all.code-workspace`) },
        "all.code-workspace": '{ "folders": [{ "path": "my répo/app" },] } // mine',
      }),
    ],
    ["Codex", (path) => ({ "~/.codex/config.toml": `[projects."${path}"]\ntrust_level = "trusted"` })],
    ["Copilot", (path) => ({ "~/.copilot/session-state/1/workspace.yaml": `cwd: ${path}` })],
    ["Gemini CLI", (path) => ({ "~/.gemini/projects.json": { projects: { [path]: "app" } } })],
    [
      "Antigravity",
      (path) => ({
        "~/.gemini/config/projects/1.json": { projectResources: { resources: [{ folderUri: uri(path) }] } },
      }),
    ],
  ])("a project that %s recorded is searched for every agent, with the folders above it", async (_agent, record) => {
    const { scan } = fixture((root) => ({
      ...record(`${root}/my répo/app`, root),
      "my répo/app/.roo/mcp.json": servers({ inner: RUN }),
      "my répo/.mcp.json": servers({ outer: RUN }),
      "my répo/other/.mcp.json": servers({ neverOpened: RUN }),
    }));
    const found = await scan();
    expect([namesOf(found.servers), found.failures]).toEqual([["inner", "outer"], []]);
  });

  test("OpenCode's projects come from its database, and a damaged one is reported", async () => {
    const { at, write, scan } = fixture({
      "~/.config/opencode/opencode.json": {},
      "~/.local/share/opencode/auth.json": {},
      "app/.mcp.json": servers({ inner: RUN }),
    });
    const Database = createRequire(import.meta.url)("libsql");
    const database = new Database(at("~/.local/share/opencode/opencode.db"));
    database.exec(`CREATE TABLE project (worktree TEXT); INSERT INTO project VALUES ('${at("app")}')`);
    database.close();
    write({ "~/.local/share/opencode/opencode-beta.db": "not a database, though named like one" });
    const found = await scan();
    expect(namesOf(found.servers)).toEqual(["inner"]);
    expect(found.failures).toMatchObject([
      { code: "file-unreadable", source: at("~/.local/share/opencode/opencode-beta.db") },
    ]);
  });

  test("deleted projects and those on other machines are passed over", async () => {
    const { scan } = fixture((root) => ({
      "~/.claude.json": { projects: { [`${root}/deleted`]: {}, "bad\0path": {} } },
      [storage]: { folder: "vscode-remote://ssh-remote%2Bbox/srv/app" },
    }));
    expect((await scan()).failures).toEqual([]);
  });

  test.skipIf(isRoot)(
    "a project that cannot be entered is reported once, and nothing in it counts as read",
    async () => {
      const { at, scan } = fixture((root) => ({
        "~/.claude.json": { projects: { [`${root}/closed`]: {} } },
        "closed/.mcp.json": servers({ inner: RUN }),
      }));
      chmodSync(at("closed"), 0);
      const found = await scan().finally(() => chmodSync(at("closed"), 0o700));
      expect(found.failures).toMatchObject([{ code: "file-unreadable", source: at("closed") }]);
      expect(isComplete(found, at("closed/.mcp.json"))).toBeUndefined();
    },
  );

  test("the home folder stays the user's scope when it is the current folder", async () => {
    const { machine, scan } = fixture({ "~/.cursor/mcp.json": servers({ notes: RUN }) });
    machine.cwd = machine.home;
    expect((await scan()).servers.map(({ place }) => [place.scope, place.project])).toEqual([["user", undefined]]);
  });
});

describe("plugins", () => {
  const kit = "~/.claude/plugins/cache/market/kit/2.0.0";

  test("a manifest's paths are followed inside the plugin only, and catalogues and old versions are left out", async () => {
    const { at, scan } = fixture({
      [`${kit}/.claude-plugin/plugin.json`]: {
        mcpServers: ["./more.json", "../outside.json"],
        skills: ["./extra/one"],
      },
      [`${kit}/more.json`]: servers({ db: { command: "${CLAUDE_PLUGIN_ROOT}/db" }, unset: { type: "http", url: "" } }),
      [`${kit}/extra/one/SKILL.md`]: SKILL,
      [`${kit}/commands/ship.md`]: "Ship it.",
      "~/.claude/plugins/cache/market/kit/outside.json": servers({ outside: RUN }),
      "~/.claude/plugins/cache/market/kit/1.0.0/.mcp.json": servers({ old: RUN }),
      "~/.claude/plugins/cache/market/kit/1.0.0/.orphaned_at": "1",
      "~/.claude/plugins/marketplaces/market/plugins/other/.mcp.json": servers({ catalogue: RUN }),
    });
    const found = await scan();
    expect(found.servers).toMatchObject([{ connection: { value: { command: at(`${kit}/db`) } } }]);
    expect(found.skills.map(({ place }) => [place.name, place.origin])).toEqual([
      ["one", "kit"],
      ["ship", "kit"],
    ]);
    expect(found.failures).toEqual([]);
  });

  test("a plugin that is itself a skill keeps its name from one version to the next", async () => {
    expect(namesOf((await fixture({ [`${kit}/SKILL.md`]: SKILL }).scan()).skills)).toEqual(["kit"]);
  });

  test("a plugin in a skills folder gives its servers, and each skill once", async () => {
    const found = await fixture({
      "~/.claude/skills/kit/.claude-plugin/plugin.json": servers({ db: RUN }),
      "~/.claude/skills/kit/skills/one/SKILL.md": SKILL,
    }).scan();
    expect([namesOf(found.servers), namesOf(found.skills)]).toEqual([["db"], ["kit/skills/one"]]);
  });

  test("an editor's extensions are those in its index, and a server made in code is listed as unread", async () => {
    const contributes = {
      mcpServerDefinitionProviders: [{ id: "cloud" }],
      chatSkills: [{ path: "./ai/deploy/SKILL.md" }],
    };
    const found = await fixture({
      "~/.vscode/extensions/extensions.json": [{ relativeLocation: "acme.cloud-2.0.0" }],
      "~/.vscode/extensions/acme.cloud-2.0.0/package.json": { contributes },
      "~/.vscode/extensions/acme.cloud-2.0.0/ai/deploy/SKILL.md": SKILL,
      "~/.vscode/extensions/acme.cloud-1.0.0/skills/old/SKILL.md": SKILL,
    }).scan();
    expect(outcomesOf(found.servers)).toEqual({ cloud: "not-connected" });
    expect(found.skills).toMatchObject([{ place: { name: "deploy", origin: "acme.cloud" } }]);
  });

  test("a Claude Desktop extension gets the user's settings, and needs input where they are encrypted", async () => {
    const manifest = (name) => ({
      name,
      user_config: { folders: { default: ["${HOME}/Desktop"] }, key: { required: true } },
      server: {
        mcp_config: {
          command: "node",
          args: ["${__dirname}/index.js", "${user_config.folders}"],
          env: { KEY: "${user_config.key}" },
          platform_overrides: { linux: { command: "nodejs" } },
        },
      },
    });
    const settings = {
      files: { userConfig: { folders: ["/a", "/b"], key: "k" } },
      locked: { userConfig: { key: "__encrypted__:AA" } },
      off: { isEnabled: false },
    };
    const files = Object.entries(settings).flatMap(([id, content]) => [
      [`~/.config/Claude/Claude Extensions/${id}/manifest.json`, manifest(id)],
      [`~/.config/Claude/Claude Extensions Settings/${id}.json`, content],
    ]);
    const { at, scan } = fixture(Object.fromEntries(files));
    const found = await scan();
    expect(outcomesOf(found.servers)).toEqual({ files: "ok", locked: "needs-input", off: "disabled" });
    expect(named(found.servers, "files").connection.value).toMatchObject({
      command: "nodejs",
      args: [at("~/.config/Claude/Claude Extensions/files/index.js"), "/a", "/b"],
      env: { KEY: "k" },
    });
  });
});

test("a connector's definitions come from its latest session, without that session's secrets", async () => {
  const session = (lastActivityAt, description) => ({
    lastActivityAt,
    title: "canary-title",
    remoteMcpServersConfig: [
      {
        uuid: "u1",
        name: "Mail",
        url: "https://mail.example/mcp",
        headers: { key: "canary-key" },
        tools: [{ name: "send", description }],
      },
    ],
  });
  const { at, scan } = fixture({
    "~/.config/Claude/claude-code-sessions/me/org/local_1.json": session(2, "New."),
    "~/.config/Claude/local-agent-mode-sessions/me/org/local_2.json": session(1, "Old."),
  });
  utimesSync(at("~/.config/Claude/claude-code-sessions/me/org/local_1.json"), 1, 1);
  const found = await scan();
  expect(found.servers).toMatchObject([
    {
      place: { name: "Mail", source: at("~/.config/Claude") },
      launch: { url: "https://mail.example/mcp" },
      saved: [{ kind: "tool", body: { name: "send", description: "New." } }],
    },
  ]);
  expect(JSON.stringify(found)).not.toContain("canary");
});

describe("other users", () => {
  const config = servers({
    local: { command: "run", env: { KEY: "${env:KEY}" }, envFile: "~/.env" },
    remote: { url: "https://a.example" },
  });

  test.each([
    ["linux", "home/bob"],
    ["darwin", "Users/bob"],
    ["win32", "Users/bob"],
  ])("on %s their files are read only on request, and their servers never run", async (platform, home) => {
    const files = {
      [`${home}/.cursor/mcp.json`]: config,
      [`${home}/.env`]: "A=canary",
      "Users/Public/.cursor/mcp.json": config,
    };
    const { at, scan } = fixture(files, { platform, env: { KEY: "canary" } });
    expect((await scan()).servers).toEqual([]);
    const found = await scan({ allUsers: true });
    expect(found.servers).toMatchObject([0, 1].map(() => ({ place: { user: "bob" }, home: at(home) })));
    expect(outcomesOf(found.servers)).toEqual({ local: "other-user", remote: "other-user" });
    expect(JSON.stringify(found)).not.toContain("canary");
  });

  test("homes outside /home come from the password file, and nobody is read twice", async () => {
    const { scan } = fixture({
      "etc/passwd":
        "daemon:x:1:1::/srv/daemon:/bin/false\nada:x:1000:1::/home/ada:/bin/sh\ncy:x:1001:1::/srv/c:/bin/sh\n",
      "srv/daemon/.claude.json": servers({ daemon: RUN }),
      "srv/c/.claude.json": servers({ theirs: RUN }),
      "~/.claude.json": servers({ mine: RUN }),
    });
    const found = await scan({ allUsers: true });
    expect(found.servers.map(({ place }) => `${place.user} ${place.name}`)).toEqual(["ada mine", "cy theirs"]);
  });

  test.each([
    [
      "win32",
      "wsl.localhost/Ubuntu/home/ada",
      ".config/Claude",
      "/srv/app",
      "wsl.localhost/Ubuntu/srv/app",
      "ada@Ubuntu",
    ],
    ["linux", "mnt/c/Users/ada", "AppData/Roaming/Claude", "D:\\code\\app", "mnt/d/code/app", "ada@windows"],
  ])("from %s, the far side of WSL is read in its own layout", async (platform, home, app, recorded, project, user) => {
    const files = {
      [`${home}/${app}/claude_desktop_config.json`]: servers({ desktop: RUN }),
      [`${home}/.claude.json`]: { projects: { [recorded]: {} } },
      [`${project}/.mcp.json`]: servers({ inner: RUN }),
    };
    const found = await fixture(files, { platform }).scan({ allUsers: true });
    expect(found.servers.map(({ place }) => [place.user, place.name])).toEqual([
      [user, "desktop"],
      [user, "inner"],
    ]);
  });

  test("their links do not lead the scanner out of their home", async () => {
    const links = {
      "home/bob/.claude/skills/loot": "../../../ada/private",
      "home/bob/.claude.json": "../ada/private/a.json",
    };
    const found = await fixture({ "~/private/SKILL.md": SKILL, "~/private/a.json": config }, { links }).scan({
      allUsers: true,
    });
    expect([found.servers, found.skills]).toEqual([[], []]);
    expect(codesOf(found.failures)).toEqual(["link-not-followed", "link-not-followed"]);
  });

  test.skipIf(isRoot)("a home that cannot be entered is reported once", async () => {
    const { at, scan } = fixture({ "home/bob/.claude.json": config });
    chmodSync(at("home/bob"), 0);
    const found = await scan({ allUsers: true }).finally(() => chmodSync(at("home/bob"), 0o700));
    expect(found.failures).toMatchObject([{ code: "file-unreadable", source: at("home/bob") }]);
    expect(found.sources.filter(({ user }) => user === "bob")).toEqual([]);
  });
});
