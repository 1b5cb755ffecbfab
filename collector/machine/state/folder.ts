import { join, resolve } from "node:path";
import type { Machine } from "../machine.ts";

/** Where defwatch keeps what it remembers on this machine. */
export function stateFolder({ env, platform, home, cwd }: Machine): string {
  if (env.DEFWATCH_HOME) return resolve(cwd, env.DEFWATCH_HOME);
  if (platform === "darwin") return join(home, "Library", "Application Support", "defwatch");
  if (platform === "win32") return join(env.LOCALAPPDATA || join(home, "AppData", "Local"), "defwatch");
  return join(env.XDG_STATE_HOME || join(home, ".local", "state"), "defwatch");
}
