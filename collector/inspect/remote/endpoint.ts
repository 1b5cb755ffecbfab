import { unescape as percentDecode } from "node:querystring";
import type { JsonObject } from "../../../shared/data/json.ts";
import { type Failure, fail, failure, ok, type Result } from "../../../shared/failure.ts";
import { explainNetworkError, NetworkError } from "../../machine/network/errors.ts";
import { fetchWithinOrigin } from "../../machine/network/redirects.ts";
import { createReader } from "../reader.ts";
import type { TransportOptions } from "../transport.ts";
import type { RemoteConnection } from "../types.ts";
import { discard } from "./body.ts";
import { explainStatus, wantsSignIn } from "./status.ts";

type Call = { method: string; headers: Record<string, string>; body?: string; url?: string; signal?: AbortSignal };

/** A remote server's URL and credentials, as both HTTP transports use them. */
export type Endpoint = {
  url: string;
  secrets: string[];
  /** Throws as `fetch` does. Unless the call has a signal of its own, `hangUp` aborts it. */
  call(call: Call): Promise<Response>;
  /** The messages in a body or an event. Throws as `fetch` does. */
  messagesIn(text: string): JsonObject[];
  explain(response: Response): Failure;
  /** Runs calls and reads their bodies, and turns what the network throws into a failure. */
  attempt(work: () => Promise<Result<void>>): Promise<Result<void>>;
  hungUp: AbortSignal;
  hangUp(): void;
};

const invalid = (message: string): Result<never> => fail(failure("entry-invalid", message, "Correct the entry."));

export function parseServerUrl(url: string): Result<URL> {
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  if (!parsed) return invalid("The server's URL is not a valid URL.");
  if (parsed.protocol === "http:" || parsed.protocol === "https:") return ok(parsed);
  return fail(
    failure(
      "transport-unsupported",
      "The server's URL does not begin with http:// or https://.",
      "Correct the entry, or scan a saved tools/list result instead.",
    ),
  );
}

/** Later names replace earlier ones, whatever their case. */
function toHeaders(entries: [string, string][]): Result<Headers> {
  const headers = new Headers();
  for (const [name, value] of entries) {
    try {
      headers.set(name, value);
    } catch {
      return invalid(`The header ${JSON.stringify(name.split(/[\s:]/)[0])} has a character that HTTP does not allow.`);
    }
  }
  return ok(headers);
}

/** `fetch` refuses a URL that holds credentials, so they go in a header. */
const basicCredentials = ({ username, password }: URL): string | undefined =>
  username || password ? Buffer.from(percentDecode(`${username}:${password}`)).toString("base64") : undefined;

export async function openEndpoint(connection: RemoteConnection, options: TransportOptions): Promise<Result<Endpoint>> {
  const parsed = parseServerUrl(connection.url);
  if (!parsed.ok) return parsed;
  const userAgent = `${options.client.name}/${options.client.version}`.replace(/[^ -~]/g, "");
  const configured = toHeaders([["User-Agent", userAgent], ...Object.entries(connection.headers)]);
  if (!configured.ok) return configured;

  const headers = configured.value;
  const { origin, pathname, search } = parsed.value;
  const url = origin + pathname + search;
  const secrets: string[] = [];
  const basic = headers.has("authorization") ? undefined : basicCredentials(parsed.value);
  if (basic) {
    headers.set("authorization", `Basic ${basic}`);
    secrets.push(basic);
  }
  const lookUp = headers.has("authorization") ? undefined : options.bearerToken;
  let token: string | undefined;

  async function takeToken(refused?: string): Promise<Result<void>> {
    const found = (await lookUp?.(url, refused)) ?? ok(undefined);
    if (!found.ok) return found;
    if (!found.value || found.value === token) return ok(undefined);
    secrets.push(found.value);
    const header = toHeaders([["Authorization", `Bearer ${found.value}`]]);
    if (!header.ok) return header;
    token = found.value;
    headers.set("authorization", `Bearer ${token}`);
    return ok(undefined);
  }

  const open = new AbortController();
  async function call({ url: to = url, headers: own, signal = open.signal, ...init }: Call): Promise<Response> {
    const send = (): Promise<Response> =>
      fetchWithinOrigin(options.network, to, { ...init, signal, headers: { ...Object.fromEntries(headers), ...own } });
    const sent = token;
    const response = await send();
    // A refused token is renewed once, but not after hanging up, when the new one might not get saved.
    if (!wantsSignIn(response) || open.signal.aborted) return response;
    discard(response);
    const taken = await takeToken(sent);
    if (!taken.ok) throw new NetworkError(taken.failure);
    return token === sent ? response : send();
  }

  const taken = await takeToken();
  if (!taken.ok) return taken;
  const reader = createReader(options.isLongLived);
  return ok({
    url,
    secrets,
    call,
    messagesIn(text) {
      const messages = reader.read(text);
      if (messages.ok) return messages.value;
      throw new NetworkError(messages.failure);
    },
    explain: (response) => explainStatus(response, url, headers.has("authorization")),
    attempt: (work) => work().catch((error) => fail(explainNetworkError(error, url))),
    hungUp: open.signal,
    hangUp: () => open.abort(),
  });
}
