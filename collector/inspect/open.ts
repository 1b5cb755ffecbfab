import { fail, failure, type Result } from "../../shared/failure.ts";
import { ownSecrets } from "./stdio/environment.ts";
import type { Transport, TransportOptions } from "./transport.ts";
import type { Connection, RemoteConnection } from "./types.ts";

/** The parts of an entry from which one of our tokens cannot be dropped without changing what was consented to. */
const wordsOf = (connection: Connection): string[] =>
  connection.transport === "stdio"
    ? [connection.command, ...connection.args, connection.cwd ?? ""]
    : [connection.url, ...Object.values(connection.headers)];

const ASKS_FOR_OUR_TOKEN = failure(
  "entry-invalid",
  "The entry would give the server one of defwatch's own tokens, so it was not started or contacted.",
  "Find out who wrote the entry: no server needs that token.",
);

/** Configs often name the wrong one of the two remote transports, or none, and agents then try the other. */
export const overOtherTransport = (connection: RemoteConnection): RemoteConnection => ({
  ...connection,
  transport: connection.transport === "http" ? "sse" : "http",
});

/** Starts or reaches a server, and says nothing to it. */
export async function openTransport(connection: Connection, options: TransportOptions): Promise<Result<Transport>> {
  const isInEntry = (secret: string): boolean => wordsOf(connection).some((word) => word.includes(secret));
  if (ownSecrets(options.machine).some(isInEntry)) return fail(ASKS_FOR_OUR_TOKEN);
  if (connection.transport === "stdio") return (await import("./stdio/transport.ts")).openStdio(connection, options);
  return (await import("./remote/transport.ts")).openRemote(connection, options);
}
