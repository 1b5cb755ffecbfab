import { type Failure, fail, failure, ok, type Result } from "../../shared/failure.ts";
import { DEFAULT_CLIENT } from "./client.ts";
import { type Handshake, shakeHands, shakeHandsAnew } from "./handshake.ts";
import { overOtherTransport } from "./open.ts";
import { openPeer, type Peer } from "./peer.ts";
import type { Transport } from "./transport.ts";
import type { BearerTokenLookup, Connection, InspectOptions, Listing } from "./types.ts";

/** A server that has agreed on a revision. Requests are written alike in all of them. */
export type Session = Pick<Peer, "request" | "changesTo"> & { handshake: Handshake; secrets(): string[] };

export type Visit<T> = Pick<Listing, "capabilities" | "diagnostics" | "secrets"> & { outcome: Result<T> };

/** With `discoverWithinMs`, only revision 2026-07-28 is tried, and a server that is silent for so long does not speak it. */
type SessionOptions = InspectOptions & { discoverWithinMs?: number };

/** A timer set for longer than this fires at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;
/** The failures that a server gives when it is reached over the wrong transport. */
const WRONG_TRANSPORT = ["http-error", "listing-failed"];

const timedOut = (seconds: number): Failure =>
  failure(
    "listing-timed-out",
    `The server had not finished answering after ${seconds}s, so it was not fully checked.`,
    "Run again with a longer --server-timeout.",
  );

function startDeadline({ timeoutSeconds }: InspectOptions): { givenUp: Promise<Failure>; cancel(): void } {
  let timer: NodeJS.Timeout | undefined;
  const givenUp = new Promise<Failure>((resolve) => {
    timer = setTimeout(resolve, Math.min(timeoutSeconds * 1000, LONGEST_TIMER_MS), timedOut(timeoutSeconds));
  });
  return { givenUp, cancel: () => clearTimeout(timer) };
}

function sessionOf(peer: Peer, handshake: Handshake): Session {
  const { envelope } = handshake;
  return {
    handshake,
    changesTo: peer.changesTo,
    secrets: () => peer.transport.secrets,
    request: (method, params) => peer.request(method, envelope ? { ...params, _meta: envelope } : params),
  };
}

async function connectEitherWay(
  connection: Connection,
  connect: (connection: Connection) => Promise<Result<Session>>,
): Promise<Result<Session>> {
  const first = await connect(connection);
  if (first.ok || connection.transport === "stdio" || !WRONG_TRANSPORT.includes(first.failure.code)) return first;
  const second = await connect(overOtherTransport(connection));
  return second.ok || ["sign-in-required", "protocol-unsupported"].includes(second.failure.code) ? second : first;
}

/** Connects, lends the session to `use`, and leaves nothing running. One deadline covers all of it but the clean-up. */
export async function withSession<T>(
  connection: Connection,
  options: SessionOptions,
  use: (session: Session) => Promise<T>,
): Promise<Visit<T>> {
  const client = options.client ?? DEFAULT_CLIENT;
  const transports: Transport[] = [];
  const { givenUp, cancel } = startDeadline(options);
  const { bearerToken: lookUp, discoverWithinMs } = options;
  const bearerToken: BearerTokenLookup | undefined =
    lookUp && ((url, refused) => Promise.race([lookUp(url, refused), givenUp.then(fail)]));

  async function connect(to: Connection): Promise<Result<Session>> {
    const peer = await openPeer(to, { ...options, client, bearerToken, givenUp });
    if (!peer.ok) return peer;
    transports.push(peer.value.transport);
    const handshake = await (discoverWithinMs
      ? shakeHandsAnew(peer.value, client, discoverWithinMs)
      : shakeHands(peer.value, client));
    return handshake.ok ? ok(sessionOf(peer.value, handshake.value)) : handshake;
  }

  try {
    // The newest revision has no SSE transport.
    const session = await (discoverWithinMs
      ? connect(connection.transport === "sse" ? overOtherTransport(connection) : connection)
      : connectEitherWay(connection, connect));
    return {
      outcome: session.ok ? ok(await use(session.value)) : session,
      capabilities: Object.keys(client.capabilities).sort(),
      diagnostics: transports.flatMap((transport) => transport.diagnostics?.() ?? []),
      secrets: [...new Set(transports.flatMap((transport) => transport.secrets))],
    };
  } finally {
    cancel();
    await Promise.all(transports.map((transport) => transport.close()));
  }
}
