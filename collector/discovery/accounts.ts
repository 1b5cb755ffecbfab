import { resolve } from "node:path";
import type { Environment, Machine, Platform } from "../machine/machine.ts";

/** Whose locations are read. */
export type Account = {
  user: string;
  home: string;
  /** Whose layout the home has. Across WSL it is not the machine's. */
  platform: Platform;
  /** Empty for another user, whose variables we cannot know. */
  env: Environment;
  isOwn: boolean;
  /** Across WSL: turns a path that the account's agents recorded into one that this machine can open. */
  reach?: (path: string) => string;
};

export const ownAccount = ({ user, home, platform, env }: Machine): Account => ({
  user,
  home: resolve(home),
  platform,
  env,
  isOwn: true,
});

/** Looks up a variable for a config. DEFWATCH_ ones are never revealed, and Windows ignores case in names. */
export function variableOf({ env, platform }: Account, name: string): string | undefined {
  const upper = name.toUpperCase();
  if (upper.startsWith("DEFWATCH_")) return undefined;
  if (Object.hasOwn(env, name)) return env[name];
  return platform === "win32" ? Object.entries(env).find(([key]) => key.toUpperCase() === upper)?.[1] : undefined;
}
