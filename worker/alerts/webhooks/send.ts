import { decodeBase64, encodeBase64 } from "hono/utils/encode";
import { VERSION } from "../../../shared/version.ts";
import type { Alert } from "../../../shared/wire/alerts.ts";
import type { Deps } from "../../deps.ts";
import type { Receiver } from "../../store/queries/deliveries.ts";
import { payloadOf } from "./payload.ts";

/** `error` is absent on success. It never quotes the URL or the answer's body. */
export type Attempt = { error?: string; status?: number; retryAfterSeconds?: number };

const TIMEOUT_SECONDS = 10;
const SECRET_PREFIX = "whsec_";

export const newSigningSecret = (): string =>
  SECRET_PREFIX + encodeBase64(crypto.getRandomValues(new Uint8Array(32)).buffer);

/** As Standard Webhooks specifies: HMAC-SHA256 of `id.timestamp.body`, keyed with the secret's decoded bytes. */
async function signature(secret: string, id: string, timestamp: number, body: string): Promise<string> {
  const bytes = decodeBase64(secret.slice(SECRET_PREFIX.length));
  const key = await crypto.subtle.importKey("raw", bytes, { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  const signed = await crypto.subtle.sign("HMAC", key, new TextEncoder().encode(`${id}.${timestamp}.${body}`));
  return `v1,${encodeBase64(signed)}`;
}

/** Some runtimes put the URL in the message, so only the error's code or name is kept. */
function unreachable(error: unknown): string {
  const { name = "Error", cause } = error as { name?: string; cause?: { code?: string } };
  if (name === "TimeoutError") return `The receiver did not answer within ${TIMEOUT_SECONDS}s.`;
  return `The receiver could not be reached (${cause?.code ?? name}).`;
}

export async function sendAlert(deps: Deps, { url, secret, format }: Receiver, alert: Alert): Promise<Attempt> {
  const [id, timestamp, body] = [`msg_${alert.id}`, Math.floor(deps.now().getTime() / 1_000), payloadOf(format, alert)];
  const headers = {
    "Content-Type": "application/json",
    "User-Agent": `defwatch/${VERSION}`,
    "webhook-id": id,
    "webhook-timestamp": String(timestamp),
    "webhook-signature": await signature(secret, id, timestamp, body),
  };
  try {
    const signal = AbortSignal.timeout(TIMEOUT_SECONDS * 1_000);
    // A redirect could lead the worker to an address that no admin named.
    const response = await deps.fetch(url, { method: "POST", headers, body, redirect: "manual", signal });
    await response.body?.cancel().catch(() => {});
    const { ok, status } = response;
    if (ok) return { status };
    const asked = response.headers.get("Retry-After") ?? "";
    const seconds = /^\d+$/.test(asked) ? Number(asked) : (Date.parse(asked) - deps.now().getTime()) / 1_000;
    const error = `The receiver answered HTTP ${status}${status < 400 ? ", a redirect, which is not followed" : ""}.`;
    return { error, status, retryAfterSeconds: seconds || undefined };
  } catch (error) {
    return { error: unreachable(error) };
  }
}
