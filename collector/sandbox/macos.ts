// macOS: a Seatbelt profile, which Anthropic's sandbox runtime writes. It has no mounts, so the server's home is a
// temporary folder, and the gateway is a loopback port with a password.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { cpSync, existsSync, mkdtempSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { wrapCommandWithSandboxMacOS } from "@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js";
import { quote } from "@anthropic-ai/sandbox-runtime/dist/utils/shell-quote.js";
import { ok, type Result } from "../../shared/failure.ts";
import type { Command, Variables } from "../inspect/types.ts";
import type { Machine } from "../machine/machine.ts";
import { removeAll } from "../machine/state/files.ts";
import type { DecoyFile } from "./decoys.ts";
import { real } from "./grants.ts";
import { PROXY_VARIABLE } from "./inside/connect.ts";
import { PROXY_NAMES, withKit, writeKit } from "./kit.ts";
import type { View } from "./view.ts";
import { type Builder, unavailable, type Walls } from "./walls.ts";

const SEATBELT = "/usr/bin/sandbox-exec";
/** Not /System as a whole, which holds the data volume, and so every home, under another name. */
const SYSTEM = `/usr /bin /sbin /dev /System/Library /System/Cryptexes /System/Volumes/Preboot/Cryptexes
  /Library/Apple /Library/Developer /Library/Frameworks /Library/Java /opt/homebrew /opt/local /nix/store /private/etc
  /private/var/db/dyld /private/var/db/timezone /private/var/select`.split(/\s+/);
/** Links into /private. As patterns they match the link itself, where a path would be taken for all that lies below. */
const SYSTEM_LINKS = ["/et[c]", "/va[r]", "/tm[p]"];
const DEVICES = ["/dev/null", "/dev/stdout", "/dev/stderr", "/dev/dtracehelper"];
/** These would act on the programs that start Seatbelt, which run outside it. */
const STARTUP_VARIABLE = /^(DYLD_|BASH_|ENV$|SHELLOPTS$|PS4$|PATH$)/;

type Enclosure = { scratch: string; kit?: string; port?: number };

/** A Mac's disk usually ignores case, so an agent would read `claude.MD` too. */
const inAnyCase = (path: string): string =>
  join(
    dirname(path),
    basename(path).replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`),
  );

function within({ file, args, env, cwd }: Command, view: View, { scratch, kit, port }: Enclosure): Command {
  const { read, write, own, state, covered, secret, frozen, reserved } = view;
  const variables = Object.entries<string>({ ...env, HOME: scratch, TMPDIR: scratch });
  const setInside = variables.flatMap(([name, value]) => (STARTUP_VARIABLE.test(name) ? `${name}=${value}` : []));
  const installing = view.isOwnWritable ? own : [];
  const hidden = [state, ...covered, ...secret];
  // The library sets proxy variables of its own, which lack the password and leave loopback out.
  const proxies =
    port === undefined
      ? ""
      : `${PROXY_NAMES.map((name) => `${name}="$${PROXY_VARIABLE}"`).join(" ")} NO_PROXY= no_proxy=`;
  const script = wrapCommandWithSandboxMacOS({
    command: `export HOME ${proxies}; exec ${quote(["/usr/bin/env", ...setInside, file, ...args])}`,
    binShell: "/bin/sh",
    needsNetworkRestriction: port !== undefined,
    httpProxyPort: port,
    readConfig: {
      denyOnly: ["/", ...hidden],
      allowWithinDeny: [
        ...SYSTEM,
        ...SYSTEM_LINKS,
        ...view.links.map(([at]) => at.replace(/\w$/, "[$&]")),
        ...read,
        ...write,
        ...own,
        scratch,
        ...(kit ? [kit] : []),
      ],
    },
    writeConfig: {
      allowOnly: [...DEVICES, ...write, ...installing, scratch],
      denyWithinAllow: installing.length > 0 ? [] : [...frozen, ...reserved.map(inAnyCase), ...hidden],
    },
  });
  const outside: Variables = Object.fromEntries(variables.filter(([name]) => !STARTUP_VARIABLE.test(name)));
  return { file: "/bin/sh", args: ["-c", `exec ${script}`], env: { ...outside, PATH: "/usr/bin:/bin" }, cwd };
}

function seatbelt(stateFolder: string, decoys: DecoyFile[]): Walls {
  return async (command, view, wayOut) => {
    const kit = wayOut && writeKit(stateFolder, wayOut.kit);
    if (kit?.ok === false) return kit;
    const scratch = real(mkdtempSync(join(tmpdir(), "defwatch-home-")));
    const removeScratch = (): void => void removeAll([scratch, ...(kit ? [kit.value] : [])]);
    for (const { file, inHome } of decoys) cpSync(file, join(scratch, inHome));
    if (!wayOut || !kit) return ok({ command: within(command, view, { scratch }), close: removeScratch });

    const password = randomUUID();
    const gateway = wayOut.open(password);
    const listener = createServer().listen(0, "127.0.0.1");
    gateway.serveProxy(listener);
    await once(listener, "listening");
    const { port } = listener.address() as AddressInfo;
    const env = withKit(command.env, wayOut.kit, real(kit.value), `http://sandbox:${password}@127.0.0.1:${port}`);
    return ok({
      command: within({ ...command, env }, view, { scratch, kit: real(kit.value), port }),
      close() {
        gateway.close();
        removeScratch();
      },
    });
  };
}

export const findSeatbelt = ({ systemRoot }: Machine): Result<Builder> =>
  existsSync(systemRoot + SEATBELT)
    ? ok(seatbelt)
    : unavailable(`This macOS has no ${SEATBELT}`, "Use a virtual machine.");
