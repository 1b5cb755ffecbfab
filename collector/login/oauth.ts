import { refreshAuthorization } from "@modelcontextprotocol/sdk/client/auth.js";
import type { OAuthTokens } from "@modelcontextprotocol/sdk/shared/auth.js";
import type { FetchLike } from "@modelcontextprotocol/sdk/shared/transport.js";
import { failure } from "../../shared/failure.ts";
import { isConfidential } from "../../shared/http/loopback.ts";
import { readText } from "../inspect/remote/body.ts";
import { timeoutSignal } from "../machine/network/deadline.ts";
import { NetworkError } from "../machine/network/errors.ts";
import type { Network } from "../machine/network/index.ts";
import type { Login } from "./store.ts";

const REQUEST_MS = 20_000;

/** The server chooses these URLs. One with another scheme could expose a token, or have the desktop run a program. */
export function assertSecure(url: URL): void {
  if (isConfidential(url)) return;
  throw new NetworkError(
    failure(
      "sign-in-failed",
      `Signing in would use an address that is not HTTPS (${url.protocol}//${url.host}).`,
      "Ask the server's owner to serve sign-in over HTTPS.",
    ),
  );
}

/** What the SDK fetches with: our guard and proxies, HTTPS only, and bounds on time and size. */
export const oauthFetch =
  (network: Pick<Network, "fetch">): FetchLike =>
  async (url, init) => {
    assertSecure(new URL(url));
    const response = await network.fetch(String(url), { ...init, signal: timeoutSignal(REQUEST_MS) });
    // The headers are dropped, so that the SDK cannot follow a redirect.
    return new Response((await readText(response)) || null, { status: response.status });
  };

export const tokenFields = (tokens: OAuthTokens): Pick<Login, "accessToken" | "refreshToken" | "expiresAt"> => ({
  accessToken: tokens.access_token,
  refreshToken: tokens.refresh_token,
  expiresAt: tokens.expires_in ? Date.now() + tokens.expires_in * 1000 : undefined,
});

/** Undefined if the authorisation server refuses or cannot be reached. */
export async function refresh(
  login: Login,
  refreshToken: string,
  network: Pick<Network, "fetch">,
): Promise<Login | undefined> {
  const { tokenUrl, authMethods } = login.issuer;
  try {
    const tokens = await refreshAuthorization(tokenUrl, {
      // Only the token endpoint's fields are read. The type asks for the rest.
      metadata: {
        token_endpoint: tokenUrl,
        token_endpoint_auth_methods_supported: authMethods,
        issuer: tokenUrl,
        authorization_endpoint: tokenUrl,
        response_types_supported: [],
      },
      clientInformation: login.client,
      refreshToken,
      resource: login.resource,
      fetchFn: oauthFetch(network),
    });
    return { ...login, ...tokenFields(tokens) };
  } catch {
    return undefined;
  }
}
