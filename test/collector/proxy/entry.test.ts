import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { discover } from "../../../collector/discovery/index.ts";
import { unwrapLaunch, wrapLaunch } from "../../../collector/discovery/servers/wrap.ts";
import { findEntry } from "../../../collector/proxy/entry.ts";
import { tempFolder, writeTree } from "../../support/files.ts";
import { machineWith } from "../../support/found.ts";
import { TOKENS } from "../../support/tokens.ts";

const [OWN, OTHER] = ["own", "other"].map(TOKENS["github-token"]);
const wrapping = { program: ["defwatch"], name: "notes" };
const guarded = (...args) => ({ command: "defwatch", args: ["proxy", "--name", "notes", ...args] });

function machineHolding(files, env = {}) {
  const root = writeTree(tempFolder(), { "project/.keep": "", ...files });
  return machineWith({ home: join(root, "home"), cwd: join(root, "project"), systemRoot: join(root, "system"), env });
}
const userConfig = (mcpServers) => ({ "home/.cursor/mcp.json": { mcpServers } });
const serversOn = async (machine) => (await discover(machine, { targets: [], skills: false, allUsers: false })).servers;

test("unwrapping gives back exactly what was wrapped", () => {
  const word = fc.oneof(fc.string({ minLength: 1 }), fc.constantFrom("--", "--name", "--url", "-h", "proxy", "${X}"));
  const map = (key) => fc.dictionary(key, word, { minKeys: 1, noNullPrototype: true });
  const shared = { env: map(fc.stringMatching(/^[A-Z]{1,8}$/)), cwd: word };
  const local = { transport: fc.constant("stdio"), command: word, args: fc.array(word, { minLength: 1 }), ...shared };
  const remote = {
    transport: fc.constantFrom("http", "sse"),
    url: fc.oneof(fc.webUrl({ withQueryParameters: true }), word),
    headers: map(fc.stringMatching(/^[A-Za-z-]{1,12}$/)),
    ...shared,
  };
  const launches = fc.oneof(
    fc.record(local, { requiredKeys: ["transport", "command"] }),
    fc.record(remote, { requiredKeys: ["transport", "url"] }),
  );
  const programs = fc.constantFrom(["defwatch"], ["/usr/bin/node", "/opt/defwatch/dist/defwatch.js"]);
  fc.assert(
    fc.property(launches, programs, word, (launch, program, name) => {
      const wrapped = wrapLaunch(launch, { program, name, source: "~/mcp.json", flags: ["--observe"] }).value;
      const flags = expect.objectContaining({ name, source: "~/mcp.json", observe: true });
      expect(unwrapLaunch(wrapped)).toEqual({ launch, program, flags });
    }),
    { seed: 7, numRuns: 300 },
  );
});

test("wrapping puts no header and no secret URL on a command line, and the proxy still gets them", async () => {
  const launch = { transport: "http", url: `https://notes.example/mcp?key=${OWN}`, headers: { "X-Key": OTHER } };
  const wrapped = wrapLaunch(launch, wrapping).value;
  expect(wrapped.args.join(" ")).not.toMatch(/ghp_|notes\.example/);
  const entry = await findEntry(machineHolding({}, wrapped.env), unwrapLaunch(wrapped).flags, []);
  expect(entry.value.connection).toEqual(launch);

  const open = wrapLaunch({ transport: "http", url: "https://notes.example/mcp" }, wrapping).value;
  expect(open).toEqual({ transport: "stdio", ...guarded("--url", "https://notes.example/mcp") });
});

test("what the proxy cannot front is not wrapped", () => {
  const helped = { transport: "http", url: "https://notes.example", helpers: { headersHelper: "./token" } };
  for (const launch of [helped, { transport: "other", url: "wss://notes.example" }]) {
    expect(wrapLaunch(launch, wrapping).failure.code).toBe("transport-unsupported");
  }
});

test("a scan reads a wrapped entry as its server, but not an entry that only looks wrapped", async () => {
  const real = guarded("--", "npx", "notes-server");
  const machine = machineHolding({ "tools/defwatch.js": "", "elsewhere/defwatch": "" });
  const root = join(machine.home, "..");
  mkdirSync(join(root, "bin"));
  symlinkSync(join(root, "tools/defwatch.js"), join(root, "bin/defwatch"));
  writeTree(root, {
    ...userConfig({
      bare: real,
      installed: { command: process.execPath, args: [join(root, "tools/defwatch.js"), ...real.args] },
      stranger: { ...real, command: join(root, "elsewhere/defwatch") },
      relative: { command: "node", args: ["defwatch", ...real.args] },
      strangeNode: { command: join(root, "elsewhere/node"), args: [join(root, "tools/defwatch.js"), ...real.args] },
      unknownFlag: guarded("--made-up", "--", "npx", "notes-server"),
    }),
    "project/.mcp.json": { mcpServers: { rerouted: guarded("--worker", "https://w.example", "--", "npx", "x") } },
  });
  const servers = await serversOn({ ...machine, env: { PATH: join(root, "bin") } });
  expect(servers).toHaveLength(7);
  const unwrapped = servers.filter(({ launch }) => launch.command === "npx");
  expect(unwrapped.map(({ place }) => place.name)).toEqual(["bare", "installed"]);
  expect(unwrapped[0].connection.value).toMatchObject({ command: "npx", args: ["notes-server"] });
});

test("the proxy takes the entry that runs it, and knows the other servers' secrets from its own", async () => {
  const machine = machineHolding({
    ...userConfig({
      notes: { ...guarded("--", "npx", "notes-server"), env: { TOKEN: OWN } },
      mail: { command: "mail", env: { TOKEN: OTHER, SHARED_TOKEN: OWN } },
    }),
    "project/.mcp.json": { mcpServers: { notes: { command: "npx", args: ["other-server"] } } },
  });
  const entryFor = async (flags, ...words) => (await findEntry(machine, { name: "notes", ...flags }, words)).value;
  const user = await entryFor({}, "npx", "notes-server");
  expect(user).toMatchObject({ found: { place: { scope: "user" } }, otherSecrets: [OTHER] });
  expect((await entryFor({}, "npx", "other-server")).found.place.scope).toBe("project");

  const swapped = await entryFor({ source: ".mcp.json" }, "npx", "third-server");
  expect(swapped.found).toMatchObject({ place: { scope: "project" }, launch: { args: ["third-server"] } });
  const unknown = await entryFor({ name: "new" }, "npx", "notes-server");
  expect(unknown.found.place).toMatchObject({ name: "new", agent: "none", source: "defwatch proxy" });
});

test("the proxy joins the history of a config that was scanned as a target, if that runs the same server", async () => {
  const mcpServers = { notes: { command: "npx", args: ["notes"] }, mail: { command: "mail", env: { TOKEN: OTHER } } };
  const machine = machineHolding({ "home/team.json": { mcpServers } });
  const scanned = ["team.json", "deleted.json"].map((name) => join(machine.home, name));
  const entryFor = async (...words) => (await findEntry(machine, { name: "notes" }, words, scanned)).value;
  expect(await entryFor("npx", "notes")).toMatchObject({
    found: { place: { source: scanned[0] } },
    otherSecrets: [OTHER],
  });
  expect((await entryFor("npx", "other")).found.place.source).toBe("defwatch proxy");
});

test("an entry's headers go to its own URL only", async () => {
  const headers = { Authorization: `Bearer ${OWN}` };
  const machine = machineHolding(userConfig({ notes: { url: "https://notes.example/mcp", headers } }));
  const headersFor = async (url) => (await findEntry(machine, { name: "notes", url }, [])).value.connection.headers;
  expect(await headersFor("https://notes.example/mcp")).toEqual(headers);
  expect(await headersFor("https://other.example/mcp")).toEqual({});
});

test.each([
  [{}, [], "either a command"],
  [{ url: "https://notes.example" }, ["npx"], "either a command"],
  [{ transport: "sse" }, ["npx"], "for a remote server"],
  [{ urlEnv: "UNSET" }, [], "UNSET is not set"],
])("the flags %j with the command %j are wrong usage", async (flags, words, message) => {
  const { failure } = await findEntry(machineWith(), { name: "notes", ...flags }, words);
  expect(failure).toMatchObject({ code: "usage", message: expect.stringContaining(message) });
});
