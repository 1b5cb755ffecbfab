// Linux: bubblewrap's namespaces. The server's network has no route out, only the gateway's sockets.

import { type ChildProcess, spawnSync } from "node:child_process";
import { Socket as DatagramSocket } from "node:dgram";
import { Server } from "node:net";
import { join } from "node:path";
import { fail, failure, ok, type Result } from "../../shared/failure.ts";
import type { Command, Variables } from "../inspect/types.ts";
import type { Machine } from "../machine/machine.ts";
import { removeAll } from "../machine/state/files.ts";
import { codeOf } from "./code.ts";
import type { DecoyFile } from "./decoys.ts";
import type { Gateway } from "./gateway/index.ts";
import { linksTo, real } from "./grants.ts";
import { DOORS_VARIABLE, type Door, LISTEN_SCRIPT } from "./inside/listen.ts";
import { KIT, preludeFor } from "./inside/prelude.ts";
import { withKit, writeKit } from "./kit.ts";
import { changeableIn, mountsFor, type Placed, systemMounts } from "./mounts.ts";
import { trustedProgram } from "./trusted-path.ts";
import type { View } from "./view.ts";
import { type Builder, type Enclosed, unavailable, type Walls, type WayOut } from "./walls.ts";

const TRIAL_TIMEOUT_MS = 20_000;
const ISOLATION = ["--unshare-all", "--die-with-parent", "--cap-drop", "ALL"];
/** These would act on bubblewrap itself, which runs outside the sandbox. */
const LOADER_VARIABLE = /^(LD_|GCONV_PATH|GLIBC_|LOCPATH|NLSPATH|MALLOC_)/;
/** Below the ports that Linux gives to outgoing connections, and no service's usual one. */
const PROXY_PORT = 31_283;

/** Each is a mount, and bubblewrap's time grows with the square of their number. */
const MOST_CHANGEABLE = 500;

type Bubblewrap = { file: string; givesCapabilities: boolean };

export function findBubblewrap(machine: Machine): Result<Builder> {
  const file = trustedProgram("bwrap", machine);
  if (file === undefined) {
    const next = "Install bubblewrap, as with `apt install bubblewrap` or `dnf install bubblewrap`.";
    return unavailable("The sandbox needs bwrap, which is not on the PATH", next);
  }
  const tryWith = (...more: string[]) =>
    spawnSync(file, [...ISOLATION, ...more, ...systemMounts(), "--", "/bin/sh", "-c", ":"], {
      env: {},
      encoding: "utf8",
      timeout: TRIAL_TIMEOUT_MS,
    });
  // A bubblewrap that is installed setuid gives no capability.
  const givesCapabilities = tryWith("--cap-add", "CAP_NET_BIND_SERVICE").status === 0;
  const trial = givesCapabilities ? undefined : tryWith();
  if (trial === undefined || trial.status === 0)
    return ok((stateFolder, decoys) => wallsFrom({ file, givesCapabilities }, machine, stateFolder, decoys));
  const said = trial.error?.message ?? trial.stderr.trim().split("\n")[0];
  return unavailable(
    `Bubblewrap cannot make a sandbox here (${said})`,
    "It needs unprivileged user namespaces, which containers switch off. Ubuntu 24.04 needs an AppArmor profile for bwrap.",
  );
}

const doorsFor = ({ ports }: WayOut): Door[] => [
  { kind: "proxy", host: "127.0.0.1", port: PROXY_PORT },
  { kind: "names", host: "127.0.0.1", port: 53 },
  ...ports.flatMap(({ port, isLoopbackOnly }): Door[] => [
    { kind: "direct", host: isLoopbackOnly ? "127.0.0.1" : "0.0.0.0", port },
    { kind: "direct", host: "::1", port },
  ]),
];

function receiveDoors(child: ChildProcess, gateway: Gateway): void {
  child.on("message", function onMessage(kind, socket) {
    if (socket instanceof DatagramSocket) gateway.serveNames(socket, kind === "routed-names");
    else if (socket instanceof Server) gateway[kind === "proxy" ? "serveProxy" : "serveDirect"](socket);
    else child.off("message", onMessage);
  });
}

const nameFiles = ({ hostname }: Machine): Record<string, string> => ({
  "resolv.conf": "nameserver 127.0.0.1\n",
  "nsswitch.conf": "passwd: files\ngroup: files\nhosts: files dns\n",
  hosts: `127.0.0.1 localhost ${hostname}\n`,
});

/** Deno cannot hand a socket to another process, so Node does it. The standalone executable is a Node. */
const nodeFor = (machine: Machine): string | undefined =>
  process.versions.deno ? trustedProgram("node", machine) : process.execPath;

function wallsFrom(
  { file, givesCapabilities }: Bubblewrap,
  machine: Machine,
  stateFolder: string,
  decoys: DecoyFile[],
): Walls {
  function within(view: View, words: string[], env: Variables, more: { args: string[]; placed: Placed[] }): Command {
    const variables = Object.entries({ ...env, HOME: machine.home, TMPDIR: "/tmp" });
    const planted = decoys.map((decoy) => ({ file: decoy.file, at: join(view.home, decoy.inHome) }));
    return {
      file,
      args: [
        ...ISOLATION,
        ...more.args,
        ...mountsFor(view, [...planted, ...more.placed]),
        ...variables.flatMap(([name, value]) => (LOADER_VARIABLE.test(name) ? ["--setenv", name, value] : [])),
        ...["--chdir", view.cwd, "--", ...words],
      ],
      // The rest stay off the command line, which other users can read.
      env: Object.fromEntries(variables.filter(([name]) => !LOADER_VARIABLE.test(name))),
      cwd: "/",
    };
  }

  function behindGateway(command: Command, view: View, wayOut: WayOut): Result<Enclosed> {
    const node = nodeFor(machine);
    if (node === undefined) return unavailable("Under Deno the sandbox needs Node too", "Put `node` on the PATH.");
    const names = nameFiles(machine);
    const kit = writeKit(stateFolder, { ...wayOut.kit, ...names, "listen.cjs": LISTEN_SCRIPT });
    if (!kit.ok) return kit;
    const placed = [
      { file: kit.value, at: KIT },
      ...Object.keys(names).map((name) => ({ file: join(kit.value, name), at: `/etc/${name}` })),
    ];
    const nodes = codeOf({ ...command, file: real(node), args: [] }, view.home).paths;
    const withNode = {
      ...view,
      read: [...new Set([...view.read, ...nodes])],
      links: [...new Map([...view.links, ...linksTo(node)])],
    };
    const isPrivileged = givesCapabilities && wayOut.ports.length > 0;
    const variables = {
      ...withKit(command.env, wayOut.kit, KIT, `http://127.0.0.1:${PROXY_PORT}`),
      [DOORS_VARIABLE]: JSON.stringify(doorsFor(wayOut)),
    };
    const { capabilities, script, env } = preludeFor(variables, isPrivileged);
    const args = [...capabilities.flatMap((name) => ["--cap-add", name]), ...systemMounts(isPrivileged)];
    const gateway = wayOut.open();
    return ok({
      command: within(withNode, ["/bin/sh", "-c", script, node, command.file, ...command.args], env, { args, placed }),
      attach: (child) => receiveDoors(child, gateway),
      close() {
        gateway.close();
        removeAll([kit.value]);
      },
    });
  }

  return async (command, view, wayOut) => {
    if (changeableIn(view).length > MOST_CHANGEABLE) {
      const message = `The top of ${view.sealed.join(" and ")} has over the limit of ${MOST_CHANGEABLE} files and folders.`;
      return fail(failure("limit-exceeded", message, "Give --sandbox-write the subfolders that the server changes."));
    }
    if (wayOut) return behindGateway(command, view, wayOut);
    const more = { args: ["--share-net", ...systemMounts()], placed: [] };
    return ok({ command: within(view, [command.file, ...command.args], command.env, more), close() {} });
  };
}
