// What a sandboxed server sees of the disk, as bubblewrap's arguments. It starts from nothing, and later mounts win.
import { lstatSync } from "node:fs";
import { join } from "node:path";
import type { Command } from "../inspect/types.ts";
import { isWithin, namesIn, realPath } from "../machine/disk.ts";
import { codeOf } from "./code.ts";
import type { DecoyFile } from "./decoys.ts";

type MountOptions = { home: string; stateFolder: string; decoys: DecoyFile[]; readable: string[] };

const SYSTEM = `/usr /bin /sbin /lib /lib32 /lib64 /nix/store /etc/alternatives /etc/ld.so.cache /etc/passwd /etc/group
  /etc/nsswitch.conf /etc/hosts /etc/resolv.conf /etc/localtime /etc/os-release /etc/ssl/certs /etc/ssl/openssl.cnf
  /etc/pki/tls/certs /etc/pki/ca-trust /etc/ca-certificates`.split(/\s+/);

/** Secrets and settings in a project's folder, which are hidden when the folder is mounted. */
const PRIVATE = /^\.(env(\..*|rc)?|git|npmrc|pypirc|netrc|mcp\.json|claude|codex|cursor|vscode)$/;

export const systemMounts = (): string[] => [
  ...SYSTEM.flatMap((path) => ["--ro-bind-try", path, path]),
  ...["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"],
];

/** Mounts that hide a folder's private files, and its sockets, which a read-only mount would leave usable. */
const coversIn = (folder: string): string[] =>
  namesIn(folder).flatMap((name) => {
    const path = join(folder, name);
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats || stats.isSymbolicLink() || !(PRIVATE.test(name) || stats.isSocket())) return [];
    return stats.isDirectory() ? ["--tmpfs", path] : ["--dev-bind", "/dev/null", path];
  });

export function mountsFor(command: Command, { home, stateFolder, decoys, readable }: MountOptions): string[] {
  const [realHome, state] = [realPath(home) ?? home, realPath(stateFolder) ?? stateFolder];
  const code = codeOf(command, realHome);
  const isInSystem = (path: string): boolean =>
    !isWithin(path, realHome) && SYSTEM.some((folder) => isWithin(path, folder));
  const shown = code.paths.filter(
    (path) =>
      !isInSystem(path) &&
      !isWithin(path, state) &&
      !code.paths.some((other) => other !== path && isWithin(path, other)),
  );
  const isShown = (path: string): boolean =>
    isInSystem(path) || [...shown, ...readable].some((folder) => isWithin(path, folder));
  const bound = (path: string): string[] => ["--ro-bind", path, path];

  return [
    ...systemMounts(),
    ...[...new Set([home, realHome])].flatMap((folder) => (folder === "/" ? [] : ["--tmpfs", folder])),
    ...decoys.flatMap(({ file, inHome }) => ["--ro-bind", file, join(home, inHome)]),
    ...(isShown(command.cwd) ? [] : ["--dir", command.cwd]),
    ...shown.flatMap((path) => [...bound(path), ...coversIn(path)]),
    ...readable.flatMap(bound),
    ...code.links.flatMap(([name, target]) => (isShown(name) ? [] : ["--symlink", target, name])),
    ...[...new Set([stateFolder, state])].flatMap((folder) => (isShown(folder) ? ["--tmpfs", folder] : [])),
  ];
}
