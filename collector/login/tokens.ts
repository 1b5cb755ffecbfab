import { fail, ok, type Result } from "../../shared/failure.ts";
import type { BearerTokenLookup } from "../inspect/types.ts";
import type { Network } from "../machine/network/index.ts";
import { whileLocked } from "../machine/state/lock.ts";
import { bindingOf } from "./binding.ts";
import { type Login, loginFile, readLogin, saveLogin } from "./store.ts";
import { readTokenFile } from "./token-file.ts";

type TokenSources = {
  stateFolder: string;
  network: Pick<Network, "fetch">;
  /** The file that `--mcp-oauth-tokens-path` names. It comes before what `login` stored, and is never written. */
  tokenFile?: string;
};

type Token = string | undefined;

/** A token that would expire in the middle of a listing counts as expired. */
const EXPIRY_MARGIN_MS = 60_000;

const isSpent = ({ accessToken, expiresAt = Number.POSITIVE_INFINITY }: Login, refused?: string): boolean =>
  accessToken === refused || expiresAt < Date.now() + EXPIRY_MARGIN_MS;

/** A refresh token often works only once. It is used by one process at a time, and only if its successor can be kept. */
async function renew({ stateFolder, network }: TokenSources, url: string, stale: Login): Promise<Result<Token>> {
  const outcome = await whileLocked(loginFile(stateFolder, url), async (): Promise<Result<Token>> => {
    const login = readLogin(stateFolder, url);
    if (login?.refreshToken === undefined || login.accessToken !== stale.accessToken) return ok(login?.accessToken);
    const writable = saveLogin(stateFolder, url, login);
    if (!writable.ok) return writable;
    const renewed = await (await import("./oauth.ts")).refresh(login, login.refreshToken, network);
    // The server's refusal of the old token will ask for a new sign-in.
    if (!renewed) return ok(login.accessToken);
    // A token that cannot be saved after all still serves this process.
    saveLogin(stateFolder, url, renewed);
    return ok(renewed.accessToken);
  });
  return outcome ?? ok(stale.accessToken);
}

async function storedToken(sources: TokenSources, url: string, refused?: string): Promise<Result<Token>> {
  const login = readLogin(sources.stateFolder, url);
  if (login?.refreshToken === undefined || !isSpent(login, refused)) return ok(login?.accessToken);
  const renewed = await renew(sources, url, login);
  if (renewed.ok) return renewed;
  // The token could not be renewed, but the server has not refused it yet, so it is tried anyway.
  if (login.accessToken !== refused) return ok(login.accessToken);
  const message = `The sign-in has expired, and is not renewed while a new token cannot be saved. ${renewed.failure.message}`;
  return fail({ ...renewed.failure, message });
}

/** The `bearerToken` option of `inspectServer`. Fails only if a token file was named and is unusable. */
export function loadBearerTokens(sources: TokenSources): Result<BearerTokenLookup> {
  const supplied = sources.tokenFile === undefined ? undefined : readTokenFile(sources.tokenFile);
  if (supplied && !supplied.ok) return supplied;
  // Entries that name the same server share one lookup, so that its token is renewed once.
  const underway = new Map<string, Promise<Result<Token>>>();

  return ok(async (url, refused) => {
    const binding = bindingOf(url);
    const fromFile = supplied?.value.get(binding);
    if (fromFile) return ok(fromFile);
    const lookup = underway.get(binding) ?? storedToken(sources, url, refused).finally(() => underway.delete(binding));
    underway.set(binding, lookup);
    return lookup;
  });
}
