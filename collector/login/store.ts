import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { ok, type Result } from "../../shared/failure.ts";
import { readCache, removeAll, writePrivateFile } from "../machine/state/files.ts";
import { bindingOf } from "./binding.ts";

const Login = z.object({
  accessToken: z.string(),
  refreshToken: z.string().optional(),
  /** In milliseconds since 1970. */
  expiresAt: z.number().optional(),
  /** Fixed at sign-in, so that a server cannot later have the refresh token sent somewhere else. */
  issuer: z.object({ tokenUrl: z.string(), authMethods: z.array(z.string()).optional() }),
  client: z.object({
    client_id: z.string(),
    client_secret: z.string().optional(),
    token_endpoint_auth_method: z.string().optional(),
  }),
  resource: z.string().optional(),
});
export type Login = z.infer<typeof Login>;

/** One file for each server, so that concurrent scans do not overwrite each other's. Named by hash: URLs hold secrets. */
export const loginFile = (stateFolder: string, url: string): string =>
  join(stateFolder, "logins", `${createHash("sha256").update(bindingOf(url)).digest("hex")}.json`);

export const readLogin = (stateFolder: string, url: string): Login | undefined =>
  readCache(loginFile(stateFolder, url), Login);

export const saveLogin = (stateFolder: string, url: string, login: Login): Result<void> =>
  writePrivateFile(loginFile(stateFolder, url), JSON.stringify(Login.parse(login)));

/** Forgets the tokens that `login` stored for a URL, and says whether there were any. */
export function logout(stateFolder: string, url: string): Result<boolean> {
  const file = URL.canParse(url) ? loginFile(stateFolder, url) : undefined;
  if (file === undefined || !existsSync(file)) return ok(false);
  const removed = removeAll([file]);
  return removed.ok ? ok(true) : removed;
}
