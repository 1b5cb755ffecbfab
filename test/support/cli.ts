// Runs commands on a machine that consists of one temporary folder: in this process, or as the built product.
import { spawn, spawnSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { Writable } from "node:stream";
import { onTestFinished } from "vitest";
import { runCommand } from "../../collector/cli/main.ts";
import { thisMachine } from "../../collector/machine/machine.ts";
import { tempFolder, writeTree } from "./files.ts";

export const REPOSITORY = resolve(import.meta.dirname, "../..");
export const DEFWATCH = join(REPOSITORY, "dist/defwatch.js");
export const RUN_SERVERS = "--dangerously-run-mcp-servers";

export const hasTerminal = spawnSync("python3", ["-c", "import pty"]).status === 0;
const ON_TERMINAL = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";

/** The config entry of a server that is installed as the npm package `name`. */
export const packagedServer = (name, ...args) => ({
  command: process.execPath,
  args: [join(REPOSITORY, "node_modules", name, "dist/index.js"), ...args],
});

/** The config entry of a server that lists the tools in the JSON file `toolsFile`. */
export const listingServer = (toolsFile) => ({
  command: process.execPath,
  args: [join(REPOSITORY, "scripts/demo-server.mjs"), toolsFile],
});

/** Resolves to `{ code, stdout, stderr }`. `child` is the process, and `output` is what it has printed so far. */
function start(command, args, options) {
  const child = spawn(command, args, options);
  onTestFinished(() => void child.kill());
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) {
    child[stream].setEncoding("utf8").on("data", (text) => {
      output[stream] += text;
    });
  }
  const ended = new Promise((done, failed) =>
    child.on("error", failed).on("close", (code) => done({ code, ...output })),
  );
  return Object.assign(ended, { child, output });
}

const hosts = {
  embed: async (options) => (await import("../../worker/hosts/embedded.ts")).openEmbeddedWorker(options),
};

/** Spares a command the start of Node and the loading of the rules, which is most of what it costs. */
async function runHere(args, { cwd, env }) {
  const output = { stdout: "", stderr: "" };
  const [stdout, stderr] = ["stdout", "stderr"].map(
    (name) =>
      new Writable({
        write(chunk, _encoding, done) {
          output[name] += chunk;
          done();
        },
      }),
  );
  const machine = { ...thisMachine(), env, cwd, home: env.HOME, systemRoot: env.DEFWATCH_SYSTEM_ROOT };
  return { code: await runCommand(args, { machine, stdout, stderr, hosts }), ...output };
}

const OWN_PROCESS =
  /^(?:serve|dashboard|proxy|hook|schedule|login|export|import|--config-file|--mcp-oauth-tokens-path)$/;

/** For its input, its signals or its working folder, or for what Node or the argument parser reads from the environment. */
const needsProcess = (args, env) =>
  args.some((word) => OWN_PROCESS.test(word)) ||
  Object.keys(env).some((name) => /^(?:NODE_|DEFWATCH_COMPAT)/.test(name));

// A guarded entry names the program that guards it, which must be the built one wherever the command runs.
process.argv[1] = DEFWATCH;

/** As `testMachine`, but every command runs as the built product. */
export const builtMachine = (files, extraEnv) => testMachine(files, extraEnv, true);

/**
 * A home, a project to run in and a state folder, all removed when the test ends. `files` are written below the root,
 * as in `{ "home/.cursor/mcp.json": {...}, "project/.mcp.json": {...} }`.
 */
export function testMachine(files = {}, extraEnv = {}, isBuilt = false) {
  const root = tempFolder();
  const [home, project, state] = ["home", "project", "state"].map((name) => join(root, name));
  for (const folder of [home, project]) mkdirSync(folder);
  writeTree(root, files);
  const env = {
    PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
    HOME: home,
    USERPROFILE: home,
    DEFWATCH_HOME: state,
    DEFWATCH_SYSTEM_ROOT: join(root, "system"),
    ...extraEnv,
  };
  const optionsOf = (options) => ({ cwd: options.cwd ?? project, env: { ...env, ...options.env } });

  /** The built product, with no terminal. `options` may set `cwd` and add to `env`. */
  const spawn = (args, options = {}) =>
    start(process.execPath, [DEFWATCH, ...args], { ...optionsOf(options), stdio: ["ignore", "pipe", "pipe"] });

  const run = (args, options = {}) =>
    isBuilt || needsProcess(args, optionsOf(options).env) ? spawn(args, options) : runHere(args, optionsOf(options));

  /** Adds `--json`, and gives the parsed document as `json`. */
  async function runJson(args, options = {}) {
    const result = await run([...args, "--json"], options);
    if (result.stdout === "") throw new Error(`defwatch ${args.join(" ")} exited ${result.code}:\n${result.stderr}`);
    return { ...result, json: JSON.parse(result.stdout) };
  }

  /** On a real terminal, typing each `[prompt, answer]` in turn once its prompt appears. The screen is `stdout`. */
  function runOnTerminal(args, answers = [], options = {}) {
    const settings = optionsOf({ ...options, env: { TERM: "xterm", NO_COLOR: "1", ...options.env } });
    const running = start("python3", ["-c", ON_TERMINAL, process.execPath, DEFWATCH, ...args], settings);
    const waiting = [...answers];
    let read = 0;
    running.child.stdout.on("data", () => {
      if (waiting.length === 0 || !waiting[0][0].test(running.output.stdout.slice(read))) return;
      read = running.output.stdout.length;
      running.child.stdin.write(`${waiting.shift()[1]}\n`);
    });
    return running;
  }

  return {
    root,
    home,
    project,
    state,
    env,
    write: (more) => writeTree(root, more),
    run,
    spawn,
    runJson,
    runOnTerminal,
    /** Scans with consent to every server. */
    scan: (args = [], options = {}) => runJson(["scan", RUN_SERVERS, ...args], options),
  };
}
