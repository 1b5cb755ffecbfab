import { execFileSync } from "node:child_process";
import { readFileSync, truncateSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { LIMITS } from "../../../shared/limits.ts";
import { fixture, isComplete, namesOf, RUN, SKILL, servers } from "./support.ts";

const marked = (text) => `\uFEFF${text}`;
const crlf = (text) => text.replaceAll("\n", "\r\n");

const SAVED_AS = {
  CRLF: crlf,
  CR: (text) => text.replaceAll("\n", "\r"),
  "UTF-8 with a byte-order mark": (text) => marked(crlf(text)),
  "UTF-16LE": (text) => Buffer.from(marked(crlf(text)), "utf16le"),
  "UTF-16BE": (text) => Buffer.from(marked(text), "utf16le").swap16(),
};

const SPACED_AS = {
  "no final newline": (text) => text.trimEnd(),
  "trailing spaces and blank lines": (text) => `${text.replaceAll("\n", "  \n")}\n \n`,
};

const CONFIGS = {
  "~/.cursor/mcp.json": '{"mcpServers": {\n"abacus": {"command": "café"}}}\n',
  "work/.vscode/mcp.json": '{"servers": { // ours\n"abacus": {"command": "café",},}}\n',
  "~/.openclaw/openclaw.json": "{mcp: {servers: {\nabacus: {command: 'café'}}}}\n",
  "~/.codex/config.toml": '# abacus = old\n[mcp_servers.abacus]\ncommand = "café"\n',
  "~/.config/goose/config.yaml": "extensions:\n  abacus:\n    cmd: café\n",
  "~/.continue/config.yaml": "mcpServers:\n  - name: abacus\n    command: café\n",
};

const mapValues = (files, change) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [path, change(text)]));

test.each(Object.entries({ ...SAVED_AS, ...SPACED_AS }))(
  "every config format saved with %s gives the plain file's result",
  async (_form, save) => {
    const { at, write, scan } = fixture(CONFIGS);
    const plain = await scan();
    expect(plain.servers.map(({ place, launch }) => [place.name, place.line, launch.command])).toEqual(
      Array(6).fill(["abacus", 2, "café"]),
    );
    const saved = mapValues(CONFIGS, save);
    write(saved);
    expect(await scan()).toEqual(plain);
    for (const [path, content] of Object.entries(saved)) expect(readFileSync(at(path))).toEqual(Buffer.from(content));
  },
);

test.each(Object.entries(SAVED_AS))(
  "a skill, a tool list and an env file saved with %s read the same",
  async (_form, save) => {
    const files = {
      "tidy/SKILL.md": `${SKILL}Café.\n`,
      "tools.json": '{"tools":\n[{"name": "café"}]}\n',
      "work/.env": 'MODE=a b\n   \n  # note\nexport NAME="café"\nstray\nURL=https://a.example/?x=1\n',
    };
    const { scanTargets } = fixture({
      ...mapValues(files, save),
      "a.json": servers({ a: { ...RUN, envFile: ".env" } }),
    });
    const found = await scanTargets("tidy", "tools.json", "a.json");
    expect(found.skills[0].files).toEqual([{ path: "SKILL.md", text: files["tidy/SKILL.md"] }]);
    expect(found.servers[0].saved).toEqual([{ kind: "tool", body: { name: "café" } }]);
    expect(found.servers[1].connection.value.env).toEqual({ MODE: "a b", NAME: "café", URL: "https://a.example/?x=1" });
  },
);

test("comments and trailing commas change no value and no line", async () => {
  const text = `{
  /* shared by the team */
  "servers": {
    // "retired": { "command": "retired" },
    "wiki": { "type": "http", "url": "https://wiki.example//mcp", },
    "globber": { "command": "globber", "args": ["src/**/*.ts", "a,]",], },
  },
}`;
  expect((await fixture({ "work/.vscode/mcp.json": text }).scan()).servers).toMatchObject([
    { place: { name: "wiki", line: 5 }, launch: { url: "https://wiki.example//mcp" } },
    { place: { name: "globber", line: 6 }, launch: { args: ["src/**/*.ts", "a,]"] } },
  ]);
});

test("numbers in YAML and TOML reach a server as they were written", async () => {
  const { scan } = fixture({
    "~/.codex/config.toml": '[mcp_servers.a]\ncommand = "run"\nargs = [9007199254740993, 2026-01-02]',
    "~/.config/goose/config.yaml":
      "base: &base {cmd: run}\nextensions:\n  a:\n    <<: *base\n    args: [1.10, 007, 80]",
  });
  expect((await scan()).servers.map(({ launch }) => launch.args)).toEqual([
    ["9007199254740993", "2026-01-02"],
    ["1.10", "007", "80"],
  ]);
});

test.each(["", " \r\n", "\uFEFF"])("a config that holds only %j has no servers", async (text) => {
  const { at, scan } = fixture({
    ...mapValues(CONFIGS, () => text),
    "~/.claude.json": "// later",
    "~/.gemini/settings.json": { mcpServers: null },
  });
  const found = await scan();
  expect([found.servers, found.failures, isComplete(found, at("~/.codex/config.toml"))]).toEqual([[], [], true]);
});

test("a blank file where a saved tool list was removes nothing", async () => {
  const { at, scanTargets } = fixture({ "tools.json": "" });
  expect(isComplete(await scanTargets("tools.json"), at("tools.json"))).toBe(false);
});

describe("a file that cannot be read costs only itself", () => {
  async function failureOf(path, content, prepare = () => {}) {
    const { at, scan } = fixture({ [path]: content, "~/.lmstudio/mcp.json": servers({ other: RUN }) });
    prepare(at(path));
    const found = await scan();
    expect([namesOf(found.servers), found.failures.length, isComplete(found, at(path))]).toEqual([["other"], 1, false]);
    expect(JSON.stringify(found.failures)).not.toContain("canary");
    return found.failures[0];
  }
  const [json, , json5, toml, yaml] = Object.keys(CONFIGS);

  test.each([
    ["a missing comma", json, '{"mcpServers": {"a": {\n"key": "canary"\n"command": "run"}}}', 3, "Correct"],
    ["an end cut off", json, '{"mcpServers":\n{"key": "canary', 2, "Correct"],
    ["single backslashes", json, '{"mcpServers": {"a":\n{"command": "C:\\Users\\canary"}}}', 2, "backslash"],
    ["curly quotes", json, '{"mcpServers": {\n“canary”: {}}}', 2, "curly"],
    ["a Markdown fence", json, '```json\n{"canary": 1}\n```', 1, "fence"],
    ["single quotes", json, "{\n'canary': 1}", 2, "double quotes"],
    ["a bare key", json, "{\n  canary: 1}", 2, "double quotes"],
    ["single backslashes in JSON5", json5, "{a:\n'C:\\Users\\canary'}", 2, "backslash"],
    ["a merge conflict", json, "{\n<<<<<<< canary\n}", 2, "conflict"],
    ["an unquoted value", toml, "[mcp_servers.a]\nkey = canary", 2, "Correct"],
    ["a no-break space", toml, '[mcp_servers.a]\nkey\u00a0= "canary"', 2, "no-break"],
    ["a tab", yaml, "extensions:\n  a:\n\tkey: canary", 3, "tabs"],
  ])("%s is named with its line, and not quoted", async (_what, path, text, line, next) => {
    expect(await failureOf(path, text)).toMatchObject({
      code: "config-invalid",
      line,
      next: expect.stringContaining(next),
    });
  });

  test.each([
    ["UTF-16 with no mark", Buffer.from('{"canary": 1}', "utf16le")],
    ["Windows-1252", Buffer.from('{"canary": "café"}', "latin1")],
  ])("%s is not guessed at, and the message names the cause", async (_what, bytes) => {
    expect(await failureOf(json, bytes)).toMatchObject({ code: "config-invalid", next: "Save it as UTF-8." });
  });

  const laughs = Array.from({ length: 9 }, (_, level) => `l${level + 1}: &l${level + 1} [${`*l${level}, `.repeat(9)}]`);

  test.each([
    ["deep JSON", json, `${"[".repeat(100_000)}${"]".repeat(100_000)}`, "128 levels"],
    ["deep JSON that never closes", json, `// a\n${'{"a":'.repeat(100_000)}`, "128 levels"],
    ["deep JSON5", json5, `{a:${"[".repeat(50_000)}${"]".repeat(50_000)}}`, "128 levels"],
    ["deep TOML", toml, `a = ${"[".repeat(100_000)}`, "128 levels"],
    ["a long TOML key", toml, `[${"a.".repeat(20_000)}a]`, "128 levels"],
    ["deep YAML", yaml, "[".repeat(100_000), "128 levels"],
    ["YAML that holds itself", yaml, "a: &a [*a, *a]", "128 levels"],
    ["YAML aliases that multiply", yaml, `l0: &l0 [a]\n${laughs.join("\n")}`, "aliases"],
    ["large TOML", toml, "# a b\n".repeat(300_000), "1 MiB"],
    ["large YAML", yaml, "a: b\n".repeat(300_000), "1 MiB"],
  ])("%s is refused with the limit's name", async (_what, path, text, limit) => {
    expect(await failureOf(path, text)).toMatchObject({
      code: "limit-exceeded",
      message: expect.stringContaining(limit),
    });
  });

  test("an oversized file is refused unread", async () => {
    const grow = (path) => truncateSync(path, LIMITS.configFileBytes + 1);
    expect(await failureOf(json, "{}", grow)).toMatchObject({
      code: "limit-exceeded",
      message: expect.stringContaining("20 MiB"),
    });
  });

  test.each([
    ["pipe", 'rm "$0"; mkfifo "$0"', "file-unreadable"],
    ["device", 'ln -sf /dev/zero "$0"', "file-unreadable"],
    ["folder", 'rm "$0"; mkdir "$0"', "file-unreadable"],
    ["broken link", 'ln -sf nowhere "$0"', "broken-link"],
  ])("a %s in a config's place does not block", async (_what, script, code) => {
    expect((await failureOf(json, "", (path) => execFileSync("sh", ["-c", script, path]))).code).toBe(code);
  });
});

test("servers beyond the limit for one file are reported, and the file does not count as read", async () => {
  const many = Object.fromEntries(Array.from({ length: 1_001 }, (_, index) => [`s${index}`, RUN]));
  const { at, scanTargets } = fixture({ "a.json": servers(many) });
  const found = await scanTargets("a.json");
  expect([found.servers.length, found.failures[0].code, isComplete(found, at("a.json"))]).toEqual([
    1_000,
    "limit-exceeded",
    false,
  ]);
});

test.each([
  ["countless tiny values", "a.json", `[${"{},".repeat(600_000)}{}]`, "1000000 values"],
  ["as many, after a comment with a quote in it", "a.json", `// "\n[${"0,".repeat(1_000_001)}]`, "1000000 values"],
  ["countless empty lines", "a.json", `{${"\r\n".repeat(1_000_001)}}`, "1000000 lines"],
  ["aliases of one long text", "a.yaml", `a: &a ${"x".repeat(500_000)}\nb: [${Array(40).fill("*a")}]`, "16 MiB"],
])("a file of %s is refused before it can use up the memory", async (_, name, text, limit) => {
  const { failures } = await fixture({ [name]: text }).scanTargets(name);
  expect(failures).toMatchObject([{ code: "limit-exceeded", message: expect.stringContaining(limit) }]);
});

test("commas in a large settings file's texts are not values, and an oversized entry costs only itself", async () => {
  const entries = { huge: { command: "run", args: Array(10_000).fill("-v") }, plain: RUN };
  const file = { history: `\\"${",".repeat(1_100_000)}`, ...servers(entries) };
  const [huge, plain] = (await fixture({ "~/.claude.json": file }).scan()).servers;
  expect([huge.connection.failure.message, plain.connection.ok]).toEqual([expect.stringContaining("128 KiB"), true]);
});
