import { hasEveryCapability } from "../../shared/capabilities.ts";
import { MODERN_REVISION } from "./handshake.ts";
import { joinLists } from "./join.ts";
import { type Lists, listDefinitions } from "./lists.ts";
import { readServed } from "./served.ts";
import { type Session, withSession } from "./session.ts";
import type { Connection, InspectOptions, Listing } from "./types.ts";

/** How many servers to inspect at once. They mostly wait, but each local one is a process with its own memory. */
export const DEFAULT_CONCURRENCY = 10;

/** Long enough for a launcher such as `npx` to download a server while others start. */
export const DEFAULT_TIMEOUT_SECONDS = 30;

/** Some older servers never answer a method that they do not know. This is added to twice the first reading's time. */
const PATIENCE_MS = 2_000;

async function readEverything(session: Session): Promise<Lists> {
  const lists = await listDefinitions(session);
  const served = await readServed(session, lists.definitions);
  // Skills and pages are kept as prompts, resources and templates, and pages are found through tools and resources.
  const isWhole =
    served.failures.length === 0 && lists.complete.includes("tool") && lists.complete.includes("resource");
  const complete = lists.complete.filter((kind) => isWhole || kind === "tool" || kind === "instructions");
  return joinLists({ ...lists, complete }, { ...served, complete });
}

/** Starts or contacts a server and reads all that it offers. A server's faults are part of the listing, never thrown. */
export async function inspectServer(connection: Connection, options: InspectOptions): Promise<Listing> {
  // A client with fewer capabilities asks as 0.1.0 did, so that what that release locked or stored still matches.
  const isFull = hasEveryCapability(Object.keys(options.client?.capabilities ?? {}));
  const started = performance.now();
  const { outcome, ...visit } = await withSession(connection, options, isFull ? readEverything : listDefinitions);
  if (!outcome.ok) return { status: "failed", definitions: [], complete: [], failures: [outcome.failure], ...visit };
  const first = outcome.value;
  if (!isFull || first.protocolVersion === MODERN_REVISION) return { ...first, ...visit };
  // A server that has used up its time once is not waited for again, and what only its other face shows is not gone.
  if (first.failures.some(({ code }) => code === "listing-timed-out")) return { ...first, ...visit, complete: [] };

  // A server that speaks both revisions may show each another face, and a connection keeps to the one that it began in.
  const discoverWithinMs = 2 * (performance.now() - started) + PATIENCE_MS;
  const second = await withSession(connection, { ...options, onStderr: undefined, discoverWithinMs }, readEverything);
  const lists = second.outcome.ok ? joinLists(first, second.outcome.value) : first;
  return { ...lists, ...visit, secrets: [...new Set([...visit.secrets, ...second.secrets])] };
}
