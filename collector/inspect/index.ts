import { listDefinitions } from "./lists.ts";
import { withSession } from "./session.ts";
import type { Connection, InspectOptions, Listing } from "./types.ts";

/** How many servers to inspect at once. They mostly wait, but each local one is a process with its own memory. */
export const DEFAULT_CONCURRENCY = 10;

/** Long enough for a launcher such as `npx` to download a server while others start. */
export const DEFAULT_TIMEOUT_SECONDS = 30;

/** Starts or contacts a server and reads all that it offers. A server's faults are part of the listing, never thrown. */
export async function inspectServer(connection: Connection, options: InspectOptions): Promise<Listing> {
  const { outcome, ...visit } = await withSession(connection, options, listDefinitions);
  if (outcome.ok) return { ...outcome.value, ...visit };
  return { status: "failed", definitions: [], complete: [], failures: [outcome.failure], ...visit };
}
