// A copy of the running Node with defwatch inside, for machines that have no Node.
import { execFileSync } from "node:child_process";
import { chmodSync, copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { OutputOptions, Plugin } from "rolldown";
import { bundle, WITHOUT_ADDRESS } from "./bundle.ts";

const FUSE = "NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2";

/** It is native code, which cannot go inside, and asking `require` for it would print a warning. */
const withoutLibsql: Plugin = {
  name: "without-libsql",
  resolveId: (id) => (id === "libsql" ? "\0libsql" : null),
  load: (id) =>
    id === "\0libsql" ? 'throw new Error("the standalone executable does not include it"); export default 0;' : null,
};

/**
 * In an executable, `import()` looks for packages in the current folder, which may be the project that is being scanned.
 * Its `require` loads only Node's own modules, and without an address `createRequire` loads nothing.
 */
const WITH_REQUIRE: OutputOptions = { format: "cjs", dynamicImportInCjs: false };

/** A Node whose code is in a shared library, as Debian's and conda-forge's is, cannot be made to stand alone. */
export const canBuildExecutable = (): boolean => readFileSync(process.execPath).includes(FUSE);

export async function buildExecutable(file: string): Promise<void> {
  const scratch = mkdtempSync(join(tmpdir(), "defwatch-executable-"));
  const [main, blob, config] = [join(scratch, "main.cjs"), join(scratch, "blob"), join(scratch, "config.json")];
  const isMac = process.platform === "darwin";
  try {
    await bundle(
      "defwatch.ts",
      { ...WITH_REQUIRE, file: main },
      { ...WITHOUT_ADDRESS, external: [], plugins: [withoutLibsql] },
    );
    writeFileSync(config, JSON.stringify({ main: "main.cjs", output: blob, disableExperimentalSEAWarning: true }));
    execFileSync(process.execPath, ["--experimental-sea-config", config], { cwd: scratch, stdio: "pipe" });
    copyFileSync(process.execPath, file);
    chmodSync(file, 0o755);
    if (isMac) execFileSync("codesign", ["--remove-signature", file]);
    const postject = ["node_modules/postject/dist/cli.js", file, "NODE_SEA_BLOB", blob, "--sentinel-fuse", FUSE];
    execFileSync(process.execPath, [...postject, "--macho-segment-name", "NODE_SEA"], { stdio: "pipe" });
    if (isMac) execFileSync("codesign", ["--sign", "-", file]);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
