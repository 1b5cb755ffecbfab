import { unescape as percentDecode } from "node:querystring";
import { type Failure, fail, failure, ok, type Result } from "../../../shared/failure.ts";
import type { JsonObject } from "../../../shared/json.ts";
import { explainNetworkError, NetworkError } from "../../network/errors.ts";
import { createReader } from "../reader.ts";
import type { TransportOptions } from "../transport.ts";
import type { RemoteConnection } from "../types.ts";
import { explainStatus } from "./status.ts";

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

async function credentialsFor(url: URL, options: TransportOptions): Promise<[string, string] | undefined> {
  // `fetch` refuses a URL that holds credentials.
  if (url.username || url.password) {
    return ["Basic", Buffer.from(percentDecode(`${url.username}:${url.password}`)).toString("base64")];
  }
  const token = await options.bearerToken?.(url.href);
  return token ? ["Bearer", token] : undefined;
}

export async function openEndpoint(connection: RemoteConnection, options: TransportOptions): Promise<Result<Endpoint>> {
  const parsed = parseServerUrl(connection.url);
  if (!parsed.ok) return parsed;
  const configured = Object.entries(connection.headers);
  const hasOwn = configured.some(([name]) => name.toLowerCase() === "authorization");
  const credentials = hasOwn ? undefined : await credentialsFor(parsed.value, options);
  if (credentials) configured.push(["Authorization", credentials.join(" ")]);
  const userAgent = `${options.client.name}/${options.client.version}`.replace(/[^ -~]/g, "");
  const headers = toHeaders([["User-Agent", userAgent], ...configured]);
  if (!headers.ok) return headers;

  const { origin, pathname, search } = parsed.value;
  const url = origin + pathname + search;
  const open = new AbortController();
  const reader = createReader(options.isLongLived);
  return ok({
    url,
    secrets: credentials ? [credentials[1]] : [],
    call: ({ url: to = url, headers: own, signal = open.signal, ...init }) =>
      options.network.fetch(to, { ...init, signal, headers: { ...Object.fromEntries(headers.value), ...own } }),
    messagesIn(text) {
      const messages = reader.read(text);
      if (messages.ok) return messages.value;
      throw new NetworkError(messages.failure);
    },
    explain: (response) => explainStatus(response, url, headers.value.has("authorization")),
    attempt: (work) => work().catch((error) => fail(explainNetworkError(error, url))),
    hungUp: open.signal,
    hangUp: () => open.abort(),
  });
}
