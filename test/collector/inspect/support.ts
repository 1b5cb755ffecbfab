import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { inspectServer } from "../../../collector/inspect/index.ts";
import { createNetwork } from "../../../collector/machine/network/index.ts";
import { itemName } from "../../../shared/wire/definition.ts";
import { tempFolder, writeTree } from "../../support/files.ts";

export const ALL_KINDS = ["instructions", "tool", "prompt", "resourceTemplate", "resource"];

export const inProject = (path) => fileURLToPath(new URL(`../../../${path}`, import.meta.url));
export const fixture = (name) => inProject(`test/fixtures/servers/${name}.mjs`);

export const node = (...args) => ({ transport: "stdio", command: process.execPath, args, env: {} });
export const mock = (name, ...args) => node(fixture(name), ...args);
export const remote = (url, more = {}) => ({ transport: "http", url, headers: {}, ...more });
export const scripted = (script) => mock("scripted", join(writeTree(tempFolder(), { script }), "script"));

export function testMachine(more = {}) {
  const home = tempFolder();
  const systemRoot = join(home, "system");
  return { platform: "linux", env: {}, systemRoot, home, cwd: home, user: "ada", hostname: "laptop", ...more };
}

/** A network on which no name resolves, unless the test says how. */
export function testNetwork(options = {}) {
  const resolve = (name) => Promise.reject(Object.assign(new Error(name), { code: "ENOTFOUND" }));
  const network = createNetwork({ env: {}, resolve, ...options });
  onTestFinished(() => network.close());
  return network;
}

export const testOptions = (more = {}) => ({
  machine: testMachine(),
  network: testNetwork(),
  timeoutSeconds: 90,
  ...more,
});

export const inspect = (connection, options = {}) => inspectServer(connection, testOptions(options));

export const namesOf = (listing, kind = "tool") =>
  listing.definitions.filter((each) => each.kind === kind).map(itemName);
export const codesOf = (listing) => listing.failures.map(({ code }) => code);
/** What mirror.mjs learnt of its client. */
export const seenBy = (listing) => listing.definitions[0].body.seen;
