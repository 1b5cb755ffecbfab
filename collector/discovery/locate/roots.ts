import { join, resolve } from "node:path";
import type { Machine, Platform } from "../../machine/machine.ts";
import { type Account, variableOf } from "../accounts.ts";
import type { Paths } from "../agent.ts";

/** Folders in a user's home that differ by platform. */
export const USER_ROOTS: Readonly<Record<string, Paths>> = {
  xdg: ["$XDG_CONFIG_HOME", "~/.config"],
  app: { on: { darwin: "~/Library/Application Support", linux: "<xdg>", win32: ["$APPDATA", "~/AppData/Roaming"] } },
  localApp: { on: { win32: ["$LOCALAPPDATA", "~/AppData/Local"] } },
};

type SystemRoot = Partial<Record<Platform, string>> & { variables?: string[] };

export const SYSTEM_ROOTS: Readonly<Record<string, SystemRoot>> = {
  "": { darwin: "/", linux: "/" },
  "<system>": {
    darwin: "/Library/Application Support",
    linux: "/etc",
    win32: "/ProgramData",
    variables: ["ProgramData"],
  },
  "<programFiles>": { win32: "/Program Files", variables: ["ProgramW6432", "ProgramFiles"] },
};

/** System-wide locations belong to the machine, so they are read once, for the user who scans. */
export function systemFolders(root: SystemRoot, { systemRoot }: Machine, account: Account): string[] {
  const path = root[account.platform];
  if (path === undefined || !account.isOwn) return [];
  if (systemRoot !== "") return [resolve(join(systemRoot, path))];
  if (account.platform !== "win32") return [path];
  return [resolve(root.variables?.map((name) => variableOf(account, name)).find(Boolean) ?? `C:${path}`)];
}
