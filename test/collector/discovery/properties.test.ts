import fc from "fast-check";
import json5 from "json5";
import { stringify as toToml } from "smol-toml";
import { expect, test } from "vitest";
import { stringify as toYaml } from "yaml";
import { MIXED } from "../../../collector/discovery/families/dialects.ts";
import { parseText } from "../../../collector/discovery/formats/index.ts";
import { entriesIn } from "../../../collector/discovery/servers/entries.ts";
import { launchOf } from "../../../collector/discovery/servers/launch.ts";
import { matchesPattern } from "../../../shared/text/wildcard.ts";
import { Launch } from "../../../shared/wire/definition.ts";
import { fixture } from "./support.ts";

const RUNS = { seed: 20_261, numRuns: 150 };
const STRICT = { inPlugin: false, isLoose: false };

const awkward = fc.constantFrom(
  "//",
  "/*",
  "*/",
  ",]",
  ",}",
  '"',
  "'",
  "\\",
  "#",
  ": ",
  "\n",
  "é",
  "${A}",
  "true",
  "1.10",
);
const text = fc.array(fc.oneof(awkward, fc.string({ maxLength: 4 })), { maxLength: 5 }).map((parts) => parts.join(""));
const name = fc.stringMatching(/^[a-z][a-z0-9-]{0,8}$/);
const server = fc.record(
  {
    command: text.map((each) => `run${each}`),
    args: fc.array(text, { minLength: 1, maxLength: 4 }),
    env: fc.dictionary(name, text, { minKeys: 1, maxKeys: 3 }),
  },
  { noNullPrototype: true },
);

const DIALECTS = [
  ["json", ["mcpServers"], (all) => JSON.stringify({ mcpServers: all }, null, 1)],
  [
    "json",
    ["servers"],
    (all) => `// a\n${JSON.stringify({ servers: all }, null, 1).replace(/([^{[,\n])\n( *[}\]])/g, "$1, /* b */\n$2")}`,
  ],
  ["json5", ["mcp", "servers"], (all) => json5.stringify({ mcp: { servers: all } }, null, 1)],
  [
    "json",
    ["mcp"],
    (_all, each) =>
      JSON.stringify(
        { mcp: each(({ command, args, env }) => ({ command: [command, ...args], environment: env })) },
        null,
        1,
      ),
  ],
  [
    "json",
    ["context_servers"],
    (_all, each) =>
      JSON.stringify(
        { context_servers: each(({ command, ...rest }) => ({ command: { path: command, ...rest } })) },
        null,
        1,
      ),
  ],
  ["toml", ["mcp_servers"], (all) => toToml({ mcp_servers: all })],
  [
    "yaml",
    ["extensions"],
    (_all, each) => toYaml({ extensions: each(({ command, args, env }) => ({ cmd: command, args, envs: env })) }),
  ],
  [
    "yaml",
    ["mcpServers"],
    (all) => toYaml({ mcpServers: Object.entries(all).map(([key, rest]) => ({ name: key, ...rest })) }),
  ],
];

test("the same servers in any dialect give the same launch settings, each at a line that names it", () =>
  fc.assert(
    fc.asyncProperty(
      fc.dictionary(name, server, { minKeys: 1, maxKeys: 3 }),
      fc.constantFrom(...DIALECTS),
      async (all, [format, keys, write]) => {
        const each = (change) => Object.fromEntries(Object.entries(all).map(([key, entry]) => [key, change(entry)]));
        const written = write(all, each);
        const { value: document } = await parseText(written, format);
        const { entries } = entriesIn(document.value, [keys], STRICT);
        const read = Object.fromEntries(entries.map(({ name, raw }) => [name, launchOf(raw, MIXED)]));
        expect(read).toEqual(each((entry) => ({ launch: { transport: "stdio", ...entry } })));
        const lines = await document.linesOf(entries.map(({ path }) => path));
        for (const [index, line] of lines.entries())
          expect(written.split("\n")[line - 1]).toContain(entries[index].name);
      },
    ),
    RUNS,
  ));

test("a config that is cut or damaged anywhere is read or refused, never quoted", () =>
  fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...DIALECTS),
      fc.nat(),
      fc.nat(8),
      text,
      async ([format, , write], at, length, junk) => {
        const all = { a: { command: "canary", args: ["canary"], env: { key: "canary" } } };
        const written = write(all, (change) => ({ a: change(all.a) }));
        const cut = at % written.length;
        const parsed = await parseText(
          written.slice(0, cut) + junk + written.slice(length === 8 ? Infinity : cut + length),
          format,
        );
        expect(parsed.ok || parsed.failure.code).toBeOneOf([true, "config-invalid"]);
        expect(JSON.stringify(parsed.failure ?? "")).not.toContain("canary");
      },
    ),
    RUNS,
  ));

test("whatever an entry's fields hold, it is listed with valid launch settings or with a reason", async () => {
  const fields =
    "command cmd args env envFile cwd url serverUrl headers type transport requestOptions env_vars env_http_headers headersHelper disabled name";
  const value = fc.oneof(text, fc.jsonValue({ maxDepth: 2 }), fc.constant({ toString: 1 }));
  const entries = fc.sample(fc.dictionary(fc.constantFrom(...fields.split(" ")), value, { minKeys: 1 }), {
    ...RUNS,
    numRuns: 600,
  });
  const { servers, failures } = await fixture({ "work/.mcp.json": { mcpServers: entries } }).scanTargets(
    "work/.mcp.json",
  );
  expect([servers.length, failures]).toEqual([entries.length, []]);
  for (const { launch, connection } of servers) {
    expect(launch === undefined ? !connection.ok : Launch.safeParse(launch).success).toBe(true);
  }
});

test("a wildcard matches as the equivalent regular expression does", () =>
  fc.assert(
    fc.property(fc.stringMatching(/^[ab]{0,6}$/), fc.stringMatching(/^[ab*]{0,5}$/), (each, pattern) => {
      expect(matchesPattern(each, pattern)).toBe(new RegExp(`^${pattern.replaceAll("*", ".*")}$`).test(each));
    }),
    { ...RUNS, numRuns: 500 },
  ));
