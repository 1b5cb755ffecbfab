import type { JsonObject } from "../../shared/data/json.ts";
import type { Failure, Result } from "../../shared/failure.ts";
import type { ClientIdentity, InspectOptions } from "./types.ts";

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
