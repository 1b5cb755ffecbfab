import { existsSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { fixture, isComplete, named, namesOf, outcomesOf, RUN, SKILL, servers } from "./support.ts";

const ENV = { REGION: "north", TOKEN: "t0ken", DEFWATCH_TOKEN: "canary-ours" };
const URL = "https://a.example/mcp";

async function onlyServer(files, options = {}) {
  const machine = fixture(files, { env: ENV, ...options });
  const found = await machine.scan();
  expect([found.servers.length, found.failures]).toEqual([1, []]);
  return { ...machine, ...found.servers[0] };
}

test.each([
  [
    "Windsurf",
    "~/.codeium/windsurf/mcp_config.json",
    servers({ a: { url: "https://decoy.example", serverUrl: URL } }),
    { transport: "http", url: URL },
  ],
  [
    "Gemini CLI, streamable",
    "~/.gemini/settings.json",
    servers({ a: { httpUrl: `${URL}/$REGION` } }),
    { transport: "http", url: `${URL}/north` },
  ],
  ["Gemini CLI, SSE", "~/.gemini/settings.json", servers({ a: { url: URL, type: "sse" } }), { transport: "sse" }],
  ["Qwen Code, SSE", "~/.qwen/settings.json", servers({ a: { url: URL } }), { transport: "sse" }],
  [
    "Gemini CLI, with variables that are not set",
    "~/.gemini/settings.json",
    servers({ a: { command: "run", args: ["$UNSET", "${UNSET}"], env: { A: "a$UNSET" } } }),
    { args: ["$UNSET", "${UNSET}"], env: { A: "a" } },
  ],
  [
    "Claude Code, with a variable that is not set",
    "work/.mcp.json",
    servers({ a: { command: "run", args: ["${UNSET}"], env: { A: "${UNSET}" } } }),
    { args: ["${UNSET}"], env: { A: "${UNSET}" } },
  ],
  [
    "Cline",
    "~/.cline/data/settings/cline_mcp_settings.json",
    servers({ a: { type: "streamableHttp", url: URL } }),
    { transport: "http" },
  ],
  [
    "Copilot",
    "~/.copilot/mcp-config.json",
    servers({ a: { type: "local", command: "run", args: [1, true] } }),
    { args: ["1", "true"] },
  ],
  [
    "Zed",
    "~/.config/zed/settings.json",
    { context_servers: { a: { command: { path: "run", args: ["-v"], env: { A: 1 } } } } },
    { command: "run", args: ["-v"], env: { A: "1" } },
  ],
  [
    "OpenCode",
    "~/.config/opencode/opencode.json",
    { mcp: { a: { command: ["run", "-v"], environment: { A: "{env:REGION}" } } } },
    { command: "run", args: ["-v"], env: { A: "north" } },
  ],
  [
    "Codex, local",
    "~/.codex/config.toml",
    '[mcp_servers.a]\ncommand = "run"\nargs = ["${REGION}"]\nenv_vars = ["TOKEN", "UNSET"]',
    { args: ["${REGION}"], env: { TOKEN: "t0ken" } },
  ],
  [
    "Codex, remote",
    "~/.codex/config.toml",
    `[mcp_servers.a]\nurl = "${URL}"\nbearer_token_env_var = "TOKEN"\nenv_http_headers = { X = "REGION" }`,
    { headers: { Authorization: "Bearer t0ken", X: "north" } },
  ],
  [
    "Goose",
    "~/.config/goose/config.yaml",
    `extensions:\n  own: {type: builtin}\n  a: {type: streamable_http, uri: "${URL}"}`,
    { transport: "http", url: URL },
  ],
  [
    "Continue",
    "~/.continue/config.yaml",
    "mcpServers:\n  - name: a\n    command: run\n    env:\n      A: ${{ secrets.TOKEN }}",
    { env: { A: "t0ken" } },
  ],
  [
    "Claude Code",
    "~/.claude.json",
    servers({ a: { command: "run", args: ["${REGION}", "${UNSET:-south}", "$REGION"] } }),
    { args: ["north", "south", "$REGION"] },
  ],
  [
    "Claude Desktop",
    "~/.config/Claude/claude_desktop_config.json",
    servers({ a: { command: "run", args: ["${REGION}"] } }),
    { args: ["${REGION}"] },
  ],
  [
    "Cursor",
    "~/.cursor/mcp.json",
    servers({ a: { command: "run", args: ["${env:REGION}${/}${env:UNSET}"] } }),
    { args: ["north/"] },
  ],
])("an entry means what it means to %s", async (_agent, path, content, expected) => {
  expect((await onlyServer({ [path]: content })).connection.value).toMatchObject(expected);
});

test("Gemini CLI's bare url is tried as streamable HTTP first, and keeps the launch settings that 0.1.0 stored", async () => {
  const { connection, launch } = await onlyServer({ "~/.gemini/settings.json": servers({ a: { url: URL } }) });
  expect([connection.value.transport, launch]).toEqual(["http", { transport: "sse", url: URL }]);
});

describe("placeholders", () => {
  const forge = {
    command: "node",
    args: ["${workspaceFolder}/forge.js"],
    env: { FORGE_REGION: "${env:REGION}", FORGE_PAT: "${input:pat}" },
  };
  const withInput = (input) => ({ "work/.vscode/mcp.json": { inputs: [{ id: "pat", ...input }], servers: { forge } } });

  test("a value that only the editor can supply keeps the server listed, with its launch settings", async () => {
    const { connection, launch, place, at } = await onlyServer(withInput({ password: true }));
    expect(connection.failure).toMatchObject({ code: "needs-input", message: expect.stringContaining("input `pat`") });
    expect(launch).toEqual({ transport: "stdio", ...forge });
    expect(place.origin).toBe(at("work/forge.js"));
  });

  test("an input's default is used, and the rest is filled in as the editor would", async () => {
    const { connection, variables, at } = await onlyServer(withInput({ default: "public" }));
    expect(connection.value).toMatchObject({
      args: [at("work/forge.js")],
      env: { FORGE_REGION: "north", FORGE_PAT: "public" },
      cwd: at("work"),
    });
    expect(variables).toEqual({ REGION: "north", "input:pat": "public" });
  });

  test("Gemini CLI takes variables that are not set from the nearest .env file", async () => {
    const entry = { command: "run", args: ["$FROM", "$REGION", "$DEFWATCH_TOKEN"] };
    const files = {
      "~/.gemini/settings.json": servers({ own: entry }),
      "~/.gemini/.env": "FROM=gemini\nREGION=south\nDEFWATCH_TOKEN=ours",
      "~/.env": "FROM=home",
      "work/.gemini/settings.json": servers({ shared: entry }),
    };
    const argsWith = async (more) => {
      const found = await fixture({ ...files, ...more }, { env: ENV }).scan();
      return ["own", "shared"].map((name) => named(found.servers, name).connection.value.args.join(" "));
    };
    expect(await argsWith({})).toEqual(Array(2).fill("gemini north $DEFWATCH_TOKEN"));
    expect(await argsWith({ "work/.env": "FROM=project" })).toEqual(
      ["gemini", "project"].map((from) => `${from} north $DEFWATCH_TOKEN`),
    );
  });

  test("Codex leaves out a header whose variable is not set, but requires its bearer token", async () => {
    const codex = (line) => onlyServer({ "~/.codex/config.toml": `[mcp_servers.a]\nurl = "${URL}"\n${line}` });
    const { connection, launch } = await codex('env_http_headers = { X = "REGION", Y = "UNSET" }');
    expect([connection.value.headers, launch.headers.Y]).toEqual([{ X: "north" }, "${env:UNSET}"]);
    expect((await codex('bearer_token_env_var = "UNSET"')).connection.failure.code).toBe("needs-input");
  });

  test("credentials that Claude Code keeps from a remote server are kept from it by a scan", async () => {
    const entry = { type: "http", url: `${URL}?k=\${NPM_TOKEN}`, headers: { A: "${ANTHROPIC_API_KEY}${TOKEN}" } };
    const env = { ...ENV, NPM_TOKEN: "canary", ANTHROPIC_API_KEY: "canary" };
    const { connection } = await onlyServer({ "work/.mcp.json": servers({ a: entry }) }, { env });
    expect(connection.value).toEqual({ transport: "http", url: `${URL}?k=`, headers: { A: "t0ken" } });
  });

  test.each([
    ["~/.aws/amazonq/mcp.json", { url: `${URL}?k=\${env:constructor}` }],
    ["~/.claude.json", { url: "https://${constructor}/mcp" }],
    ["~/.claude.json", { command: "${constructor}/run" }],
  ])("a variable that the agent requires is asked for by name (%s)", async (path, entry) => {
    const { connection } = await onlyServer({ [path]: servers({ a: entry }) });
    expect(connection.failure).toMatchObject({
      code: "needs-input",
      message: expect.stringContaining("`constructor`"),
    });
  });

  test.each(["linux", "win32"])("on %s, no form of placeholder gives out our own variables", async (platform) => {
    const forms = [
      "${DEFWATCH_TOKEN}",
      "${env:defwatch_token}",
      "${DEFWATCH_TOKEN:-x}",
      "{env:DEFWATCH_TOKEN}",
      "$DEFWATCH_TOKEN",
      "${{ secrets.DEFWATCH_TOKEN }}",
    ];
    const config = servers(Object.fromEntries(forms.map((form, index) => [index, { url: `${URL}?k=${form}` }])));
    const files = {
      "work/.mcp.json": config,
      "work/.gemini/settings.json": config,
      "work/.codex/config.toml": `[mcp_servers.a]\nurl = "${URL}"\nbearer_token_env_var = "DEFWATCH_TOKEN"`,
    };
    const found = await fixture(files, { env: ENV, platform }).scan();
    expect(found.servers).toHaveLength(13);
    expect(JSON.stringify(found)).not.toContain("canary");
  });

  test("a value is never searched for further placeholders", async () => {
    const files = { "~/.claude.json": servers({ a: { command: "run", args: ["${NESTED}"] } }) };
    expect((await onlyServer(files, { env: { ...ENV, NESTED: "${TOKEN} $&" } })).connection.value.args).toEqual([
      "${TOKEN} $&",
    ]);
  });

  test("an envFile adds to the entry's variables, and cwd is relative to the project", async () => {
    const entry = { command: "run", cwd: "tools", envFile: "${workspaceFolder}/.env", env: { B: "entry" } };
    const { connection, variables, at } = await onlyServer({
      "work/.cursor/mcp.json": servers({ a: entry }),
      "work/.env": "A=file\nB=file\n",
    });
    expect(connection.value).toMatchObject({ cwd: at("work/tools"), env: { A: "file", B: "entry" } });
    expect(variables.A).toBe("file");
  });

  test("a file that a placeholder names is read, or asked for", async () => {
    const entry = (file) => ({ url: URL, headers: { Key: `{file:${file}}` } });
    const { scan } = fixture({
      "~/.config/opencode/opencode.json": { mcp: { a: entry("./key"), b: entry("~/none") } },
      "~/.config/opencode/key": "k\n",
    });
    const found = await scan();
    expect(named(found.servers, "a").connection.value.headers).toEqual({ Key: "k" });
    expect(outcomesOf(found.servers).b).toBe("needs-input");
  });
});

test("a user's server starts in the home, so that the current folder cannot choose what a launcher runs", async () => {
  const { connection, at } = await onlyServer({
    "~/.cursor/mcp.json": servers({ a: { command: "npx", args: ["notes"] } }),
  });
  expect(connection.value.cwd).toBe(at("~"));
});

test("a helper command is shown and never run", async () => {
  const { launch, at } = await onlyServer((root) => ({
    "work/.mcp.json": servers({ a: { type: "http", url: URL, headersHelper: `touch ${root}/ran` } }),
  }));
  expect(launch.helpers).toEqual({ headersHelper: `touch ${at("ran")}` });
  expect(existsSync(at("ran"))).toBe(false);
});

describe("disabled servers", () => {
  test("are listed with their launch settings, however the agent says so", async () => {
    const found = await fixture((root) => ({
      "~/.cursor/mcp.json": servers({ marked: { ...RUN, disabled: true }, unmarked: { ...RUN, disabled: false } }),
      "~/.codex/config.toml": '[mcp_servers.toml]\ncommand = "run"\nenabled = false',
      "~/.gemini/settings.json": { mcp: { excluded: ["ex*"] }, ...servers({ excluded: RUN, Toggled: RUN, kept: RUN }) },
      "~/.gemini/mcp-server-enablement.json": { toggled: { enabled: false } },
      "~/.qwen/settings.json": { mcp: { allowed: ["allowed"] }, ...servers({ allowed: RUN, other: RUN }) },
      "~/.claude.json": {
        ...servers({ global: RUN }),
        projects: { [`${root}/work`]: { ...servers({ local: RUN }), disabledMcpServers: ["local", "global"] } },
      },
      "~/.claude/settings.json": { enabledPlugins: { "kit@market": false } },
      "~/.claude/plugins/cache/market/kit/1/.mcp.json": { plugin: RUN },
    })).scan();
    const off = found.servers.filter(({ connection }) => connection.failure?.code === "disabled");
    expect(namesOf(off)).toEqual(["Toggled", "excluded", "local", "marked", "other", "plugin", "toml"]);
    expect(off.every(({ launch }) => launch.command === "run")).toBe(true);
    expect(namesOf(found.servers.filter(({ connection }) => connection.ok))).toEqual([
      "allowed",
      "global",
      "kept",
      "unmarked",
    ]);
  });

  test("one that another installed agent still loads is not disabled", async () => {
    const { write, scan } = fixture({
      "work/.mcp.json": servers({ a: RUN }),
      "work/.claude/settings.local.json": { disabledMcpjsonServers: ["a"] },
    });
    expect(outcomesOf((await scan()).servers)).toEqual({ a: "disabled" });
    write({ "~/.cursor/argv.json": {} });
    expect(outcomesOf((await scan()).servers)).toEqual({ a: "ok" });
  });

  test("a project cannot excuse a server from the scan with a mark that its agent ignores", async () => {
    const { connection } = await onlyServer({ "work/.mcp.json": servers({ a: { ...RUN, disabled: true } }) });
    expect(connection.failure.code).toBe("disabled-in-vain");
  });
});

describe("broken entries", () => {
  test("each stays listed with its line and what could be read, and costs nothing else", async () => {
    const entries = {
      good: RUN,
      text: "canary",
      none: null,
      empty: {},
      args: { command: "run", args: "--key canary" },
      env: { command: "run", env: ["canary"] },
      socket: { type: "ws", url: "wss://a.example" },
      "//": "a note",
    };
    const text = `{"mcpServers": {\n${Object.entries(entries)
      .map(([name, entry]) => `"${name}": ${JSON.stringify(entry)}`)
      .join(",\n")}}}`;
    const found = await fixture({ "~/.cursor/mcp.json": text }).scan();
    const invalid = "entry-invalid";
    expect(outcomesOf(found.servers)).toEqual({
      good: "ok",
      text: invalid,
      none: invalid,
      empty: invalid,
      args: invalid,
      env: invalid,
      socket: "transport-unsupported",
    });
    expect(named(found.servers, "args")).toMatchObject({
      launch: { args: ["--key canary"] },
      connection: { failure: { message: expect.stringMatching(/line 6.*`args`/) } },
    });
    expect(JSON.stringify(found.servers.map(({ connection }) => connection))).not.toContain("canary");
  });

  test("a block of the wrong shape keeps its file from counting as read", async () => {
    const { at, scan } = fixture({ "~/.cursor/mcp.json": { mcpServers: "none" }, "~/.claude.json": [1] });
    const found = await scan();
    expect(found.failures).toMatchObject([{ code: "config-invalid" }, { code: "config-invalid", line: 2 }]);
    expect([isComplete(found, at("~/.cursor/mcp.json")), isComplete(found, at("~/.claude.json"))]).toEqual([
      false,
      false,
    ]);
  });

  test("no entry hides behind another's name or behind a name that objects have", async () => {
    const text =
      '{"mcpServers": {"a": {"command": "one"}, "__proto__": {"command": "two"}}, "servers": {"a": {"command": "three"}}}';
    for (const tail of ["", " // a comment"]) {
      const found = await fixture({
        "work/.mcp.json": text + tail,
      }).scan();
      expect(found.servers.map(({ place, launch }) => `${place.name} ${launch.command}`)).toEqual([
        "a one",
        "__proto__ two",
        "a (2) three",
      ]);
    }
  });
});

test("servers that a skill declares count where an agent would start them", async () => {
  const { at, write, scan, scanTargets } = fixture({
    "~/.agents/skills/one/SKILL.md": "---\nname: one\nmcpServers:\n  inFront:\n    command: run\n---\nText.",
    "~/.agents/skills/two/SKILL.md": SKILL,
    "~/.agents/skills/two/mcp.json": { beside: RUN },
  });
  expect((await scan()).servers).toEqual([]);
  expect(namesOf((await scanTargets("~/.agents/skills/one")).servers)).toEqual(["inFront"]);
  write({ "~/.config/amp/settings.json": {} });
  expect((await scan()).servers.map(({ place }) => [place.name, place.source, place.line])).toEqual([
    ["inFront", at("~/.agents/skills/one/SKILL.md"), 4],
    ["beside", at("~/.agents/skills/two/mcp.json"), 2],
  ]);
});

test("OpenClaw's included files are read", async () => {
  const files = {
    "~/.openclaw/openclaw.json": "{ mcp: { $include: './mcp.json5' } }",
    "~/.openclaw/mcp.json5": "{ servers: { a: { command: 'run' } } }",
  };
  expect((await onlyServer(files)).place.name).toBe("a");
});
