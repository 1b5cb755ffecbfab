import { failure } from "../../shared/failure.ts";
import { isLoopback } from "../../shared/http/loopback.ts";
import type { WorkerEnvironment } from "./configure.ts";

const REFUSAL = failure(
  "forbidden",
  "This worker does not answer to the name in the request's Host header.",
  "If it is the name of your reverse proxy, add it to DEFWATCH_ALLOWED_HOSTS.",
);

const nameIn = (host: string): string | undefined =>
  URL.canParse(`http://${host}`) ? new URL(`http://${host}`).hostname.replace(/\.$/, "") : undefined;

const isLocalName = (name: string): boolean => name === "localhost" || name.endsWith(".localhost");
const isAddress = (name: string): boolean => name.startsWith("[") || /^[\d.]+$/.test(name);

/**
 * A web page can point its own name at 127.0.0.1 and then call a local server as if it were its own. It cannot choose
 * the Host header, so a server on loopback answers only to addresses, `localhost` and the names that it is given.
 * Returns what gives the refusal for a request, if it is refused.
 */
export function hostCheck(listeningOn: string, env: WorkerEnvironment): (request: Request) => Response | undefined {
  const allowed = (env.DEFWATCH_ALLOWED_HOSTS ?? "")
    .split(/[\s,]+/)
    .filter(Boolean)
    .map((host) => nameIn(host.replace(/^https?:\/\//, "")));
  const isLocal = isLoopback(listeningOn) || isLocalName(nameIn(listeningOn) ?? "");
  if (allowed.length === 0 && !isLocal) return () => undefined;
  return (request) => {
    const name = nameIn(request.headers.get("Host") ?? new URL(request.url).host);
    const isOurs = name !== undefined && (isAddress(name) || isLocalName(name) || allowed.includes(name));
    return isOurs ? undefined : Response.json({ error: REFUSAL }, { status: 403 });
  };
}
