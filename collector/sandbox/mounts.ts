// A view as bubblewrap's arguments. The sandbox starts from nothing, and a mount below another wins.
import { lstatSync, readFileSync, readlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { isWithin, namesIn, withAncestors } from "../machine/disk.ts";
import { linksTo, real } from "./grants.ts";
import { isBelowAny, type View } from "./view.ts";

/** A file of ours, and where it appears. */
export type Placed = { file: string; at: string };

type Mount = { at: string; args: string[] };

const SYSTEM = `/usr /bin /sbin /lib /lib32 /lib64 /nix/store /etc/alternatives /etc/ld.so.cache /etc/passwd /etc/group
  /etc/nsswitch.conf /etc/hosts /etc/resolv.conf /etc/localtime /etc/timezone /etc/os-release /etc/ssl/certs /etc/ssl/openssl.cnf
  /etc/pki/tls/certs /etc/pki/ca-trust /etc/ca-certificates`.split(/\s+/);

/** With `--dev`, bubblewrap nests a second user namespace, from which no port below 1024 can be opened. */
const DEVICES_WITHOUT_TERMINALS = [
  ...["--tmpfs", "/dev", "--dir", "/dev/shm", "--symlink", "/proc/self/fd", "/dev/fd"],
  ...["null", "zero", "full", "random", "urandom"].flatMap((name) => ["--dev-bind", `/dev/${name}`, `/dev/${name}`]),
  ...["stdin", "stdout", "stderr"].flatMap((name, fd) => ["--symlink", `/proc/self/fd/${fd}`, `/dev/${name}`]),
];

/** Programs read the time zone's name from where this link leads, and some put it in a tool's description. */
function systemMount(path: string): string[] {
  const targets = path === "/etc/localtime" ? linksTo(path).map(([, target]) => target) : [];
  const zone = targets.find((target) => target.startsWith("/usr/share/zoneinfo/"));
  return zone ? ["--symlink", zone, path] : ["--ro-bind-try", path, path];
}

export const systemMounts = (opensLowPorts = false): string[] => [
  ...SYSTEM.flatMap(systemMount),
  ...(opensLowPorts ? DEVICES_WITHOUT_TERMINALS : ["--dev", "/dev"]),
  ...["--proc", "/proc", "--tmpfs", "/tmp"],
];

const statsOf = (path: string) => lstatSync(path, { throwIfNoEntry: false });
const bound = (at: string, flag = "--ro-bind"): Mount => ({ at, args: [flag, at, at] });
const linked = (at: string, target: string): Mount => ({ at, args: ["--symlink", target, at] });
const emptied = (at: string): Mount => ({ at, args: ["--tmpfs", at] });
const covering = (at: string): Mount =>
  statsOf(at)?.isDirectory() ? emptied(at) : { at, args: ["--dev-bind", "/dev/null", at] };

/** A read-only mount leaves a socket usable. One that is granted by its own name is meant to be. */
function socketsIn(folders: string[]): string[] {
  const listening = readFileSync("/proc/net/unix", "utf8").match(/(?<=\d )\/.*/g) ?? [];
  const atTop = folders.flatMap((folder) => namesIn(folder).map((name) => join(folder, name)));
  const inside = [...new Set([...[...new Set(listening)].map(real), ...atTop])].filter((path) =>
    isBelowAny(path, folders),
  );
  return inside.filter((path) => !folders.includes(path) && real(path) === path && statsOf(path)?.isSocket());
}

/** A cover falls off a file that is replaced outside, so a secret file's folder is put together again without it. */
function entriesKept(folder: string, { secret, write, frozen }: View): Mount[] {
  const flag = isBelowAny(folder, write) && !isBelowAny(folder, frozen) ? "--bind-try" : "--ro-bind-try";
  const kept = namesIn(folder).flatMap((name) => (secret.includes(join(folder, name)) ? [] : join(folder, name)));
  return kept.map((at) => (statsOf(at)?.isSymbolicLink() ? linked(at, readlinkSync(at)) : bound(at, flag)));
}

/**
 * A mount needs a file to stand on, so a name cannot be kept free without leaving one in the user's project. Instead the
 * project is read-only, and these are mounted on it to be changed. What the user adds or replaces is seen, read-only.
 */
export const changeableIn = ({ sealed, frozen }: View): string[] =>
  sealed
    .flatMap((folder) => namesIn(folder).map((name) => join(folder, name)))
    .filter((path) => !isBelowAny(path, frozen) && !sealed.includes(path) && statsOf(path)?.isSymbolicLink() === false);

export function mountsFor(view: View, placed: Placed[]): string[] {
  const { home, state, cwd, own, write, frozen, sealed, secret } = view;
  const isInSystem = (path: string): boolean => !isWithin(path, home) && isBelowAny(path, SYSTEM);
  const read = view.read.filter((path) => !isInSystem(path) && !isBelowAny(path, write));
  const granted = [...read, ...write];
  const isShown = (path: string): boolean => isInSystem(path) || isBelowAny(path, [...granted, ...own]);
  const withSecrets = [...new Set(secret.map(dirname))].filter(isShown);
  const isKept = ({ at }: Mount): boolean => !secret.includes(at) && !isWithin(at, state);
  // Were a folder above one of these no mount, the server could rename it and make another.
  const above = [...new Set([...frozen, ...sealed].map(dirname).flatMap(withAncestors))];
  const pinned = above.filter((at) => isBelowAny(at, write) && !write.includes(at) && !isBelowAny(at, frozen));

  const mounts: Mount[] = [
    ...(home === "/" || isShown(home) ? [] : [emptied(home)]),
    ...[
      ...read.map((path) => bound(path)),
      ...changeableIn(view).map((path) => bound(path, "--bind-try")),
      ...[...write, ...pinned].map((path) => bound(path, sealed.includes(path) ? "--ro-bind" : "--bind")),
      ...frozen.map((path) => bound(path)),
    ].filter(isKept),
    ...(isShown(state) ? [emptied(state)] : []),
    ...own.map((path) => bound(path, view.isOwnWritable ? "--bind" : "--ro-bind")),
    ...placed.flatMap(({ file, at }) => (isBelowAny(at, granted) ? [] : { at, args: ["--ro-bind", file, at] })),
    ...view.links.flatMap(([at, target]) => (isShown(at) ? [] : linked(at, target))),
    ...(isShown(cwd) ? [] : [{ at: cwd, args: ["--dir", cwd] }]),
  ];
  const hidden = [...view.covered, ...socketsIn(granted).filter((path) => !isBelowAny(dirname(path), view.covered))];
  const entries = withSecrets.flatMap((folder) => entriesKept(folder, view));
  const depth = ({ at }: Mount): number => at.split("/").length;
  return [
    ...[...entries, ...mounts, ...withSecrets.map(emptied), ...hidden.map(covering).filter(isKept)]
      .toSorted((a, b) => depth(a) - depth(b))
      .flatMap(({ args }) => args),
    // A file that is made there would be lost, so making one fails.
    ...withSecrets.flatMap((folder) => ["--remount-ro", folder]),
  ];
}
