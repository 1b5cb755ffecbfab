// Agents for the built proxy: the real SDK clients, each keeping every message that reached it.
import { spawn } from "node:child_process";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Client as ModernClient } from "@modelcontextprotocol/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { onTestFinished, vi } from "vitest";
import { DEFWATCH, REPOSITORY } from "./cli.ts";

export { POISON, REWORDING } from "../../scripts/sleeper.mjs";

const SLEEPER = join(REPOSITORY, "scripts/sleeper.mjs");

/** The config entry of the sleeper. Its flags are at the top of its file. */
export const sleeperServer = (...flags) => ({ command: process.execPath, args: [SLEEPER, ...flags] });

/** Starts a server that prints its URL or port first, and ends it with the test. Gives that line. */
export async function startListening({ command, args }, env = {}) {
  const child = spawn(command, args, { env: { ...process.env, ...env }, stdio: ["ignore", "pipe", "ignore"] });
  onTestFinished(() => void child.kill());
  for await (const line of createInterface({ input: child.stdout })) {
    if (!/^(http\S+|port \d+)$/.test(line)) continue;
    // Leaving the loop pauses the pipe, and a server that logs would stop once it was full.
    setImmediate(() => child.stdout.resume());
    return line;
  }
  throw new Error(`${args.join(" ")} ended before it listened.`);
}

/** The config entry that runs another one through the proxy. */
export const proxied = (name, { command, args = [], url, ...rest }, ...flags) => ({
  ...rest,
  command: process.execPath,
  args: [DEFWATCH, "proxy", "--name", name, ...flags, ...(url ? ["--url", url] : ["--", command, ...args])],
});

export const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 25 });

/**
 * Runs an entry on a `testMachine`, as an agent would. `wire()` is all that the agent has been sent, and `log()` is
 * the standard error. With `modern`, the agent speaks revision 2026-07-28. `prepare` gets the client before it connects.
 */
export async function connectAgent(machine, entry, { modern = false, capabilities = {}, prepare } = {}) {
  const env = { ...machine.env, ...entry.env };
  const transport = new StdioClientTransport({ ...entry, env, cwd: machine.project, stderr: "pipe" });
  const identity = { name: "test-agent", version: "1.0.0" };
  const client = modern
    ? new ModernClient(identity, { capabilities, versionNegotiation: { mode: { pin: "2026-07-28" } } })
    : new Client(identity, { capabilities });
  const seen = { wire: "", log: "" };
  transport.stderr.on("data", (chunk) => {
    seen.log += chunk;
  });
  const start = transport.start.bind(transport);
  transport.start = async () => {
    await start();
    transport._process.stdout.on("data", (chunk) => {
      seen.wire += chunk;
    });
  };
  onTestFinished(() => client.close());
  prepare?.(client);
  await client.connect(transport);

  return {
    client,
    wire: () => seen.wire,
    log: () => seen.log,
    call: (name, args = { text: "Hello  there. Bye." }) => client.callTool({ name, arguments: args }),
    toolNames: async () => {
      const { tools } = await client.listTools(undefined, modern ? { cacheMode: "refresh" } : {});
      return tools.map(({ name }) => name);
    },
  };
}
