import {
  discoverOAuthServerInfo,
  exchangeAuthorization,
  extractWWWAuthenticateParams,
  registerClient,
  startAuthorization,
} from "@modelcontextprotocol/sdk/client/auth.js";
import { OAuthError } from "@modelcontextprotocol/sdk/server/auth/errors.js";
import { checkResourceAllowed } from "@modelcontextprotocol/sdk/shared/auth-utils.js";
import { fieldOf } from "../../shared/data/json-fields.ts";
import { fail, failure, messageOf, ok, type Result } from "../../shared/failure.ts";
import { excerpt } from "../inspect/limits.ts";
import { discard } from "../inspect/remote/body.ts";
import { wantsSignIn } from "../inspect/remote/status.ts";
import { timeoutSignal } from "../machine/network/deadline.ts";
import { NetworkError } from "../machine/network/errors.ts";
import type { Network } from "../machine/network/index.ts";
import { fetchWithinOrigin } from "../machine/network/redirects.ts";
import { within } from "../machine/within.ts";
import { type Callback, listenForCallback } from "./callback.ts";
import { assertSecure, oauthFetch, tokenFields } from "./oauth.ts";
import type { Login } from "./store.ts";

export type FlowOptions = {
  network: Pick<Network, "fetch">;
  /** Shows the user the page on which to sign in. It is given HTTPS and loopback URLs only. */
  openBrowser(url: string): void | Promise<void>;
  /** A client that was registered by hand, or the URL of a client metadata document. */
  clientId?: string;
  clientSecret?: string;
  /** The loopback port that such a client's redirect URL names. By default, any free one. */
  callbackPort?: number;
  /** How long the user has in the browser. */
  timeoutSeconds?: number;
};

type Challenge = ReturnType<typeof extractWWWAuthenticateParams>;
type Issuer = { id: string; namesItself: boolean };

const DEFAULT_TIMEOUT_SECONDS = 300;
const REASON_LENGTH = 300;
const CHALLENGE_MS = 20_000;
const TRY_AGAIN = "Run `defwatch login` again, or supply a token with --mcp-oauth-tokens-path.";
const SUPPLY_A_TOKEN = "Tell the server's owner, or supply a token with --mcp-oauth-tokens-path.";

const failed = (message: string, next = TRY_AGAIN): Result<never> => fail(failure("sign-in-failed", message, next));

/** A server says where and for what to sign in when it refuses a request. An SSE server refuses only a GET. */
async function challengeOf(url: string, { network }: FlowOptions): Promise<Challenge | undefined> {
  const headers = { "content-type": "application/json", accept: "application/json, text/event-stream" };
  const ping = JSON.stringify({ jsonrpc: "2.0", id: 0, method: "ping" });
  let bare: Challenge | undefined;
  for (const init of [{ method: "POST", body: ping }, { method: "GET" }]) {
    const response = await fetchWithinOrigin(network, url, { ...init, headers, signal: timeoutSignal(CHALLENGE_MS) });
    discard(response);
    if (response.headers.has("www-authenticate")) return extractWWWAuthenticateParams(response);
    if (wantsSignIn(response)) bare = {};
  }
  return bare;
}

async function codeFrom(callback: Callback, issuer: Issuer, seconds: number): Promise<Result<string>> {
  const query = await within(seconds * 1000, callback.arrived);
  if (!query) return failed(`The sign-in was not finished within ${seconds}s.`);
  // RFC 9207: a different issuer is a mix-up attack, in which one server collects a code meant for another.
  if (issuer.namesItself && !query.has("iss")) {
    return failed("The answer to the sign-in does not name its authorisation server, which promises to.");
  }
  if (query.has("iss") && query.get("iss") !== issuer.id) {
    return failed("The sign-in was answered by another authorisation server than the one that was asked.");
  }
  const code = query.get("code");
  const reason = query.get("error_description") ?? query.get("error") ?? "no reason given";
  return code ? ok(code) : failed(`The sign-in was refused: ${excerpt(reason)}.`);
}

async function authorise(url: string, callback: Callback, options: FlowOptions): Promise<Result<Login>> {
  // The server itself must use HTTPS, since every later scan sends it the token.
  assertSecure(new URL(url));
  const fetchFn = oauthFetch(options.network);
  // The SDK drops this field from OpenID's form of the metadata. The metadata is the last thing that it fetches.
  let namesItself = false;
  const fetchMetadata: typeof fetchFn = async (...request) => {
    const response = await fetchFn(...request);
    const body: unknown = await response
      .clone()
      .json()
      .catch(() => undefined);
    namesItself = fieldOf(body, "authorization_response_iss_parameter_supported") === true;
    return response;
  };
  const challenge = await challengeOf(url, options);
  const found = await discoverOAuthServerInfo(url, {
    resourceMetadataUrl: challenge?.resourceMetadataUrl,
    fetchFn: fetchMetadata,
  });
  const { authorizationServerUrl: authority, authorizationServerMetadata: metadata, resourceMetadata } = found;
  if (!challenge && !metadata) {
    return failed("The server neither asks for a sign-in nor offers one.", "Scan it as it is, or check its URL.");
  }
  // RFC 8707: a token is always asked for one server, so that no other accepts it. A query may hold a secret.
  const resource = resourceMetadata?.resource ?? url.replace(/\?.*/s, "");
  if (!checkResourceAllowed({ requestedResource: url, configuredResource: resource })) {
    return failed("The server asks for a token that is meant for another server.", "Do not sign in to it.");
  }
  // RFC 8414: metadata that names another issuer could pass off that server's codes as its own.
  if (metadata && metadata.issuer.replace(/\/$/, "") !== authority.replace(/\/$/, "")) {
    return failed("The authorisation server's metadata names another issuer than itself.", SUPPLY_A_TOKEN);
  }
  if (!metadata?.code_challenge_methods_supported?.includes("S256")) {
    return failed("The authorisation server does not say that it supports PKCE with S256.", SUPPLY_A_TOKEN);
  }
  if (!metadata.registration_endpoint && !options.clientId) {
    const how = metadata.client_id_metadata_document_supported
      ? "Pass the URL of a client metadata document as --client-id"
      : "Register a client with it and pass --client-id";
    return failed(
      "The authorisation server does not let clients register themselves.",
      `${how}, or supply a token with --mcp-oauth-tokens-path.`,
    );
  }

  const scope = challenge?.scope ?? resourceMetadata?.scopes_supported?.join(" ");
  const clientMetadata = {
    client_name: "defwatch",
    application_type: "native",
    redirect_uris: [callback.url],
    grant_types: ["authorization_code", "refresh_token"],
    response_types: ["code"],
    token_endpoint_auth_method: "none",
  };
  const client = options.clientId
    ? { client_id: options.clientId, client_secret: options.clientSecret }
    : await registerClient(authority, { metadata, clientMetadata, scope, fetchFn });

  const common = { metadata, clientInformation: client, resource };
  const request = { ...common, redirectUrl: callback.url, scope, state: callback.state };
  const { authorizationUrl, codeVerifier } = await startAuthorization(authority, request);
  assertSecure(authorizationUrl);
  await options.openBrowser(authorizationUrl.href);
  const code = await codeFrom(
    callback,
    { id: metadata.issuer, namesItself },
    options.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS,
  );
  if (!code.ok) return code;

  const exchange = { ...common, authorizationCode: code.value, codeVerifier, redirectUri: callback.url, fetchFn };
  const tokens = await exchangeAuthorization(authority, exchange);
  const issuer = { tokenUrl: metadata.token_endpoint, authMethods: metadata.token_endpoint_auth_methods_supported };
  return ok({ ...tokenFields(tokens), issuer, client, resource });
}

/** OAuth's authorisation-code flow with PKCE. The SDK takes each step, and reports what goes wrong by throwing. */
export async function signIn(url: string, options: FlowOptions): Promise<Result<Login>> {
  let callback: Callback | undefined;
  try {
    callback = await listenForCallback(options.callbackPort);
    return await authorise(url, callback, options);
  } catch (error) {
    if (error instanceof NetworkError) return fail(error.failure);
    const reason = error instanceof OAuthError ? `${error.errorCode} ${error.message}`.trim() : messageOf(error);
    // The SDK goes on to quote an error page, which may repeat the request's code or token.
    const [cause = ""] = reason.split(": Invalid OAuth error response");
    return failed(`The sign-in failed: ${excerpt(cause, REASON_LENGTH)}`);
  } finally {
    callback?.close();
  }
}
