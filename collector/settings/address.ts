import { fail, failure, ok, type Result } from "../../shared/failure.ts";
import { isConfidential } from "../../shared/http/loopback.ts";

/** The one spelling of a worker's URL, by which a token or key is tied to the worker that issued it. */
export function workerUrl(address: string): Result<string> {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (url === undefined || !["http:", "https:"].includes(url.protocol) || url.username || url.password || url.search) {
    const next = "Give one such as https://defwatch.example.com, and put the token in DEFWATCH_TOKEN.";
    return fail(failure("usage", "The worker's URL must be an http or https URL with no credentials or query.", next));
  }
  if (!isConfidential(url)) {
    const message = `The token and the scan would travel to ${url.host} unencrypted, so nothing was sent.`;
    return fail(failure("insecure-worker-url", message, "Use an https URL. Plain HTTP is for loopback only."));
  }
  return ok(url.origin + url.pathname.replace(/\/$/, ""));
}

export function isSameWorker(address: string | undefined, url: string): boolean {
  const spelled = workerUrl(address ?? "");
  return spelled.ok && spelled.value === url;
}

/** Whether it can be sent in a header. */
export const isTokenShaped = (secret: string): boolean => /^[!-~]+$/.test(secret);
