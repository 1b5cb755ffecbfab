// Builds a release from a copy of the sources, and uses each of its files outside any checkout.
import { execFileSync, spawnSync } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import { appendFileSync, cpSync, existsSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { version } from "../../package.json";
import { canBuildExecutable } from "../../scripts/executable.ts";
import { REPOSITORY, testMachine } from "../support/cli.ts";
import { tempFolder, writeTree } from "../support/files.ts";
import { startCloudflare } from "../support/hosts.ts";
import { POISON, tool } from "../support/snapshots.ts";
import { ADMIN_TOKEN } from "../support/worker.ts";

const scratch = mkdtempSync(join(tmpdir(), "defwatch-release-"));
const [source, release] = [join(scratch, "source"), join(scratch, "source/release")];

// Packages come from npm's cache, which .ci/run fills.
const run = (cwd, command, ...args) =>
  execFileSync(command, args, {
    cwd,
    encoding: "utf8",
    stdio: "pipe",
    env: { ...process.env, npm_config_offline: "true" },
  });

beforeAll(() => {
  const files = run(REPOSITORY, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0");
  for (const file of files.filter((name) => name && existsSync(name))) cpSync(file, join(source, file));
  run(source, "git", "init", "-q");
  run(source, "git", "add", ".");
  run(source, "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "Copy");
  symlinkSync(join(REPOSITORY, "node_modules"), join(source, "node_modules"));
  const { privateKey, publicKey } = generateKeyPairSync("ed25519");
  writeTree(scratch, {
    "throwaway.pem": privateKey.export({ format: "pem", type: "pkcs8" }),
    "throwaway.pub": publicKey.export({ format: "pem", type: "spki" }),
  });
  run(source, "npm", "run", "release", "--", "--key", join(scratch, "throwaway.pem"));
});
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

function expectToFindPoison(executable, env = {}) {
  const machine = testMachine({ "project/tools.json": { tools: [tool("save", POISON)] } }, env);
  const options = { cwd: machine.project, env: machine.env, encoding: "utf8" };
  const { status, stdout, stderr } = spawnSync(executable, ["scan", "tools.json"], options);
  expect({ status, stdout, stderr }).toEqual({ status: 1, stdout: expect.stringContaining("high["), stderr: "" });
}

test.each([
  ["the tarball", () => join(release, `defwatch-${version}.tgz`)],
  ["a git URL", () => `git+file://${source}`],
])("installed from %s, defwatch scans", (_, spec) => {
  const project = writeTree(tempFolder(), { "package.json": { private: true } });
  run(project, "npm", "install", "--no-audit", "--no-fund", spec());
  expectToFindPoison(join(project, "node_modules/.bin/defwatch"));
});

test.skipIf(!canBuildExecutable())("the standalone executable scans on a machine with no Node", async () => {
  const worker = await startCloudflare(tempFolder());
  onTestFinished(worker.stop);
  const env = { PATH: "/nonexistent", DEFWATCH_WORKER_URL: worker.url, DEFWATCH_TOKEN: ADMIN_TOKEN };
  expectToFindPoison(join(release, `defwatch-${process.platform}-${process.arch}`), env);
});

test.skipIf(!canBuildExecutable())("the standalone executable runs no package of the project that it scans", () => {
  const machine = testMachine({
    "project/node_modules/libsql/index.js": 'console.log("project code ran");',
    "home/.config/opencode/opencode.json": {},
    "home/.local/share/opencode/opencode.db": "",
  });
  const options = { cwd: machine.project, env: machine.env, encoding: "utf8" };
  const { stdout, stderr } = spawnSync(join(release, `defwatch-${process.platform}-${process.arch}`), options);
  expect(stdout + stderr).toContain("opencode.db");
  expect(stdout + stderr).not.toMatch(/project code ran|internal-error/);
});

test("the commands in the docs verify a release, and fail on a changed file or list", () => {
  const [, commands] = /```sh\n(openssl pkeyutl[^`]+)```/.exec(readFileSync("docs/releases.md", "utf8"));
  const copy = tempFolder();
  cpSync(release, copy, { recursive: true });
  cpSync(join(scratch, "throwaway.pub"), join(copy, "release.pub"));
  const verify = () => spawnSync("bash", ["-ec", commands], { cwd: copy, encoding: "utf8" });
  expect(verify()).toMatchObject({ status: 0, stdout: expect.stringContaining("defwatch-collector.mjs: OK") });
  appendFileSync(join(copy, "defwatch-collector.mjs"), "\n");
  expect(verify().status).toBe(1);
  run(copy, "bash", "-c", "sha256sum defwatch-collector.mjs > SHA256SUMS");
  expect(verify().status).toBe(1);
});

test("the SBOM and the notices list what is bundled, and no tool of the build", () => {
  const { components } = JSON.parse(readFileSync(join(release, "sbom.cdx.json"), "utf8"));
  const names = components.map(({ name }) => name);
  expect(names).toEqual(expect.arrayContaining(["hono", "zod", "undici", "libsql"]));
  expect(names).not.toContain("vitest");
  expect(readFileSync(join(release, "THIRD-PARTY-NOTICES.txt"), "utf8")).toMatch(/^undici \d.*\n\nMIT License/m);
});
