import { type Failure, failure } from "../../../shared/failure.ts";
import { hostOf } from "../../machine/network/errors.ts";

const CHECK_URL = "Check that the URL is the server's MCP endpoint, which often ends in /mcp or /sse.";

export const wantsSignIn = ({ status, headers }: Response): boolean =>
  status === 401 || (status === 403 && headers.has("www-authenticate"));

export const notMcp = (url: string, what: string): Failure =>
  failure("http-error", `${hostOf(url)} ${what}.`, CHECK_URL);

/** Explains a status other than 2xx. The body is never quoted: error pages repeat the request, secrets and all. */
export function explainStatus(response: Response, url: string, sentCredentials: boolean): Failure {
  const { status, headers } = response;
  const host = hostOf(url);
  if (wantsSignIn(response)) {
    return failure(
      "sign-in-required",
      `Sign-in required: ${host} answered HTTP ${status}${sentCredentials ? " to the credentials that were sent" : ""}.`,
      "Run `defwatch login NAME`, pass --mcp-oauth-tokens-path, or scan a saved tools/list result.",
    );
  }
  const location = headers.get("location");
  if (status >= 300 && status < 400 && location !== null && URL.canParse(location, url)) {
    const target = new URL(location, url);
    const addsSlash = target.pathname === `${new URL(url).pathname}/`;
    return failure(
      "http-error",
      `${host} redirects (HTTP ${status}) to a URL at ${target.protocol}//${target.host}, and only up to five redirects that keep the origin and the method are followed.`,
      addsSlash ? "Add a slash to the end of the URL's path." : "If you trust it, put the final URL in the entry.",
    );
  }
  const message = `${host} answered HTTP ${status}.`;
  if (status === 403)
    return failure("http-error", message, "Check the entry's credentials, and who may use the server.");
  return failure("http-error", message, status === 429 || status >= 500 ? "Try again later." : CHECK_URL);
}
