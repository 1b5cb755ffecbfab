import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { isAbsolute, join, resolve } from "node:path";
import { fail, failure, ok, type Result } from "../../shared/failure.ts";
import type { Sandbox } from "../inspect/types.ts";
import type { Machine } from "../machine/machine.ts";
import type { SandboxFlags } from "../settings/sandbox-flags.ts";
import { plantDecoys } from "./decoys.ts";
import { mountsFor, systemMounts } from "./mounts.ts";

const TRIAL_TIMEOUT_MS = 20_000;
/** These would act on bubblewrap itself, which runs outside the sandbox. */
const LOADER_VARIABLE = /^(LD_|GCONV_PATH|GLIBC_|LOCPATH|NLSPATH|MALLOC_)/;

const unavailable = (why: string, next: string): Result<never> =>
  fail(failure("sandbox-unavailable", `${why}, so no server was started.`, next));

function findBubblewrap({ platform, env }: Machine, isolation: string[]): Result<string> {
  if (platform !== "linux") return unavailable("The sandbox needs Linux", "Use a container or a virtual machine.");
  // `npx` puts a project's own programs on the PATH.
  const folders = (env.PATH ?? "").split(":").filter((each) => isAbsolute(each) && !each.includes("node_modules"));
  const file = folders.map((folder) => join(folder, "bwrap")).find((each) => existsSync(each));
  if (file === undefined)
    return unavailable("The sandbox needs bwrap, which is not on the PATH", "Install bubblewrap.");

  const args = [...isolation, ...systemMounts(), "--", "/bin/sh", "-c", ":"];
  const trial = spawnSync(file, args, { env: {}, encoding: "utf8", timeout: TRIAL_TIMEOUT_MS });
  if (trial.status === 0) return ok(file);
  const said = trial.error?.message ?? trial.stderr.trim().split("\n")[0];
  return unavailable(
    `Bubblewrap cannot make a sandbox here (${said})`,
    "It needs unprivileged user namespaces, which containers and some distributions switch off.",
  );
}

/** Nothing if the flags ask for no sandbox. Otherwise one that has been seen to work, or why there is none. */
export async function openSandbox(
  { machine, stateFolder }: { machine: Machine; stateFolder: string },
  { sandbox, sandboxNetwork, sandboxRead = [] }: SandboxFlags,
): Promise<Result<Sandbox | undefined>> {
  if (!sandbox) return ok(undefined);
  const { home, cwd } = machine;
  const readable = sandboxRead.map((path) => resolve(cwd, path.startsWith("~/") ? join(home, path.slice(2)) : path));
  const missing = readable.find((path) => !existsSync(path));
  if (missing) return fail(failure("usage", `${missing} does not exist.`, "Correct --sandbox-read."));

  const network = sandboxNetwork ? ["--share-net"] : [];
  const isolation = ["--unshare-all", ...network, "--die-with-parent", "--cap-drop", "ALL"];
  const bubblewrap = findBubblewrap(machine, isolation);
  if (!bubblewrap.ok) return bubblewrap;
  const decoys = await plantDecoys(stateFolder);
  if (!decoys.ok) return decoys;

  return ok((command) => {
    const variables = Object.entries({ ...command.env, HOME: home, TMPDIR: "/tmp" });
    return {
      file: bubblewrap.value,
      args: [
        ...isolation,
        ...mountsFor(command, { home, stateFolder, decoys: decoys.value, readable }),
        ...variables.flatMap(([name, value]) => (LOADER_VARIABLE.test(name) ? ["--setenv", name, value] : [])),
        ...["--chdir", command.cwd, "--", command.file, ...command.args],
      ],
      // The rest stay off the command line, which other users can read.
      env: Object.fromEntries(variables.filter(([name]) => !LOADER_VARIABLE.test(name))),
      cwd: "/",
    };
  });
}
