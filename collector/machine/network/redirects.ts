import type { Network } from "./index.ts";

const MOST_REDIRECTS = 5;

/** The others turn a POST into a GET, which loses the message. */
const KEEPS_METHOD = [307, 308];
const MOVES_A_GET = [301, 302, 303, ...KEEPS_METHOD];

/** Follows redirects, such as `/mcp` to `/mcp/`, but never to another origin, since credentials go with the request. */
export async function fetchWithinOrigin(
  network: Pick<Network, "fetch">,
  url: string,
  init: RequestInit,
  left = MOST_REDIRECTS,
): Promise<Response> {
  const response = await network.fetch(url, init);
  const isMoved = ((init.method ?? "GET") === "GET" ? MOVES_A_GET : KEEPS_METHOD).includes(response.status);
  const location = isMoved && left > 0 ? response.headers.get("location") : null;
  const target = location !== null && URL.canParse(location, url) ? new URL(location, url) : undefined;
  if (target?.origin !== new URL(url).origin) return response;
  void response.body?.cancel().catch(() => {});
  return fetchWithinOrigin(network, target.origin + target.pathname + target.search, init, left - 1);
}
