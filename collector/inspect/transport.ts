import { type Failure, fail, failure, type Result } from "../../shared/failure.ts";
import type { JsonObject } from "../../shared/json.ts";
import { ownSecrets } from "./stdio/environment.ts";
import type { ClientIdentity, Connection, InspectOptions, RemoteConnection } from "./types.ts";

/** For one request over streamable HTTP. With a `signal`, closing the transport no longer aborts it. */
export type SendOptions = { headers?: Record<string, string>; signal?: AbortSignal };

/** Carries JSON-RPC messages as they are. The SDK's transports drop what their schemas reject, and bound nothing. */
export type Transport = {
  /** Fails if the message was not delivered, or if the answer to a request can no longer come. */
  send(message: JsonObject, options?: SendOptions): Promise<Result<void>>;
  /** Resolves once a local server's processes have ended, or a remote server's session. */
  close(): Promise<void>;
  /** Credentials that the server was given beyond those in the connection. It grows when a token is renewed. */
  secrets: string[];
  diagnostics?(): string[];
  /** The end of a local server's standard error, as a sentence to add to a failure. Empty if there is none. */
  lastWords?(): string;
};

export type TransportOptions = Pick<InspectOptions, "machine" | "network" | "bearerToken" | "onStderr" | "sandbox"> & {
  client: ClientIdentity;
  /** It may stay open for days: totals are not limited, and a stream or session that lapses is noticed. */
  isLongLived?: boolean;
  onMessage(message: JsonObject): void;
  /** A local server's message was past a limit, and may have answered a request. Without this, that is the end. */
  onDropped?(reason: Failure, mayAnswer: (id: string) => boolean): void;
  /** Nothing more will arrive. May be called more than once; the first reason is the cause. */
  onEnd(reason: Failure): void;
};

/** A variable that holds one of our tokens can be left out. These cannot, without changing what was consented to. */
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
