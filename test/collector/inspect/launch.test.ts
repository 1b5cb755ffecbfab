import { chmodSync, mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { PassThrough } from "node:stream";
import { describe, expect, test, vi } from "vitest";
import { DEFAULT_CLIENT } from "../../../collector/inspect/client.ts";
import { resolveCommand } from "../../../collector/inspect/stdio/command.ts";
import { readLines } from "../../../collector/inspect/stdio/lines.ts";
import { writeTree } from "../../support/files.ts";
import { fixture, inspect, mock, remote, seenBy, testMachine } from "./support.ts";

const command = (name, more = {}) => ({ transport: "stdio", command: name, args: [], env: {}, ...more });

function install(folder, path, text = "") {
  chmodSync(join(writeTree(folder, { [path]: text }), path), 0o755);
  return join(folder, path);
}

describe("the environment", () => {
  const env = {
    LANG: "en_GB",
    EDITOR: "ed",
    DEPOT_API_KEY: "canary-depot",
    https_proxy: "http://ada:canary-proxy@proxy.example",
    DEFWATCH_TOKEN: "canary-ours",
    DEFWATCH_HOME: "/state",
    SNYK_TOKEN: "canary-snyk",
    COPY: "Bearer canary-ours",
  };
  const connection = { ...mock("mirror"), env: { REGION: "eu", STOLEN: "canary-ours" } };

  test("holds only basics and the entry's variables, unless the agent passes on more", async () => {
    const listing = await inspect(connection, { machine: testMachine({ env }) });
    expect(Object.keys(seenBy(listing).env).sort()).toEqual(["LANG", "PATH", "REGION", "https_proxy"]);
  });

  test("never holds our own tokens, and inherited secrets are named for redaction", async () => {
    const client = { ...DEFAULT_CLIENT, inheritsEnvironment: true };
    const listing = await inspect(connection, { machine: testMachine({ env }), client });
    expect(seenBy(listing).env).toMatchObject({ EDITOR: "ed", DEPOT_API_KEY: "canary-depot", REGION: "eu" });
    expect(JSON.stringify(seenBy(listing))).not.toMatch(/DEFWATCH_|canary-ours|canary-snyk/);
    expect(listing.secrets).toEqual(["canary-depot", "canary-proxy"]);
  });

  test.each([
    ["an argument", mock("mirror", "--key=canary-ours")],
    ["its URL", remote("https://mcp.example/?key=canary-ours")],
    ["a header", remote("https://mcp.example/", { headers: { Authorization: "Bearer canary-ours" } })],
  ])("an entry with our token in %s is neither started nor contacted", async (_, entry) => {
    const network = { fetch: vi.fn() };
    const listing = await inspect(entry, { machine: testMachine({ env }), network });
    expect(listing).toMatchObject({ status: "failed", failures: [{ message: expect.stringContaining("own tokens") }] });
    expect(network.fetch).not.toHaveBeenCalled();
  });
});

describe("finding the command", () => {
  test("under cron's PATH, nvm's newest launcher is found and runs with the node beside it", async () => {
    const machine = testMachine({ env: { PATH: "/usr/bin:/bin" } });
    install(machine.home, ".nvm/versions/node/v9.0.0/bin/stand-in", "#!/bin/false\n");
    const script = `#!/usr/bin/env node\nimport(${JSON.stringify(fixture("mirror"))});`;
    const launcher = install(machine.home, ".nvm/versions/node/v22.1.0/bin/stand-in", script);
    symlinkSync(process.execPath, join(dirname(launcher), "node"));
    const seen = seenBy(await inspect(command("stand-in", { args: ["-y", "notes@1"] }), { machine }));
    expect([seen.args, seen.env.PATH.split(":")[0]]).toEqual([["-y", "notes@1"], dirname(launcher)]);
  });

  test("the PATH comes before the usual folders", () => {
    const machine = testMachine();
    install(machine.home, ".local/bin/uvx");
    const preferred = install(machine.home, "tools/uvx");
    const found = resolveCommand(command("uvx", { env: { PATH: dirname(preferred) } }), machine, DEFAULT_CLIENT);
    expect(found.value.file).toBe(preferred);
  });

  test("a bare name is never taken from the working folder", () => {
    const machine = testMachine({ env: { PATH: ":" } });
    install(machine.cwd, "stand-in");
    expect(resolveCommand(command("stand-in"), machine, DEFAULT_CLIENT).failure.code).toBe("command-not-found");
  });

  test("a relative command runs from the entry's folder, and arguments reach it without a shell", async () => {
    const machine = testMachine();
    const cwd = join(machine.home, "my project");
    mkdirSync(cwd);
    symlinkSync(process.execPath, join(cwd, "my node"));
    const args = [fixture("mirror"), "$(id) ; *", ""];
    const seen = seenBy(await inspect(command("./my node", { args, cwd }), { machine }));
    expect([seen.cwd, seen.args]).toEqual([cwd, args.slice(1)]);
  });

  test("a whole command line in the command is split, and quoted runs stay together", async () => {
    const line = `"${process.execPath}" '${fixture("mirror")}' --name="two words"`;
    expect(seenBy(await inspect(command(line, { args: ["last"] }))).args).toEqual(["--name=two words", "last"]);
  });

  test("on Windows, npx means npx.cmd, and the entry's PATH replaces the inherited Path", () => {
    const machine = testMachine({ platform: "win32", env: { Path: "C:\\old", PathExt: ".EXE;.CMD" } });
    const folder = join(writeTree(machine.home, { "nodejs/npx": "", "nodejs/npx.cmd": "" }), "nodejs");
    const { value } = resolveCommand(command("npx", { env: { PATH: `C:\\new;${folder}` } }), machine, DEFAULT_CLIENT);
    expect([value.file, Object.keys(value.env)]).toEqual([join(folder, "npx.cmd"), ["PATH", "PATHEXT"]]);
  });

  test.each([
    ["command", () => command("no-such-launcher"), "no-such-launcher was not found"],
    ["working folder", () => ({ ...mock("mirror"), cwd: "gone" }), "gone does not exist"],
    ["interpreter", (home) => command(install(home, "tool", "#!/no/such/python\n")), "could not be started (ENOENT)"],
  ])("a missing %s is named", async (_, connect, words) => {
    const machine = testMachine();
    const { failures } = await inspect(connect(machine.home), { machine });
    expect(failures).toMatchObject([{ code: "command-not-found", message: expect.stringContaining(words) }]);
  });
});

test("lines survive any chunking, and an overlong one costs only itself", async () => {
  const stream = new PassThrough();
  const seen = [];
  readLines(stream, { maxBytes: 8, onLine: (line) => seen.push(line), onOverlong: () => seen.push("overlong") });
  for (const byte of Buffer.from("é€\r\nfar too long a line\n\nlast")) stream.write(Buffer.of(byte));
  await new Promise((resolve) => stream.end().on("end", resolve));
  expect(seen).toEqual(["é€", "overlong", "", "last"]);
});
