import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { markOf } from "./mark.ts";

type Row = { pid: number; parent: number; group: number; session?: number };

function rowFromProc(pid: string): Row[] {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "latin1");
    // The fields follow the program's name, which may itself hold spaces and brackets.
    const [, parent, group, session] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return [{ pid: Number(pid), parent: Number(parent), group: Number(group), session: Number(session) }];
  } catch {
    return [];
  }
}

function processTable(): Row[] {
  try {
    if (process.platform === "linux") {
      return readdirSync("/proc")
        .filter((name) => /^\d+$/.test(name))
        .flatMap(rowFromProc);
    }
    const table = execFileSync("/bin/ps", ["-A", "-o", "pid=,ppid=,pgid="], { encoding: "latin1" });
    return [...table.matchAll(/(\d+) +(\d+) +(\d+)/g)].map(([, pid, parent, group]) => ({
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
    }));
  } catch {
    // Where processes cannot be listed, the server's own group is still ended.
    return [];
  }
}

/**
 * The process group that `leader` heads, and every group that its descendants have made for themselves.
 * A server starts in a session of its own, and nothing outside a session can be in one of its groups.
 */
export function groupsUnder(leader: number, hasEnded: boolean, table: Row[] = processTable()): number[] {
  // The leader has ended, so a process with its id is an unrelated one, and its own group is empty.
  if (hasEnded && table.some(({ pid }) => pid === leader)) return [];
  // A shell with job control puts its children in groups of their own, and may have gone since.
  const groups = new Set([leader, ...table.filter(({ session }) => session === leader).map(({ group }) => group)]);
  for (const current of groups) {
    const members = new Set(table.filter(({ group }) => group === current).map(({ pid }) => pid));
    for (const { parent, group } of table) if (members.has(parent) && group > 1) groups.add(group);
  }
  return [...groups];
}

/** The process groups of every process that inherited a server's mark (see mark.ts). */
export const groupsMarked = (mark: string): number[] =>
  processTable().flatMap(({ pid, group }) => (pid !== process.pid && group > 1 && markOf(pid) === mark ? group : []));

/** Returns the groups that still had a member. Signal 0 only asks. */
export const signalGroups = (groups: number[], signal: NodeJS.Signals | 0): number[] =>
  groups.filter((group) => {
    try {
      return process.kill(-group, signal);
    } catch {
      return false;
    }
  });

/** Windows has no process groups. It finds a tree only through its root, which must still be running. */
export function killWindowsTree(root: number): void {
  const taskkill = join(process.env.SystemRoot ?? "C:\\Windows", "System32", "taskkill.exe");
  try {
    execFileSync(taskkill, ["/pid", `${root}`, "/t", "/f"], { stdio: "ignore", windowsHide: true });
  } catch {
    // It ended by itself in the meantime.
  }
}
