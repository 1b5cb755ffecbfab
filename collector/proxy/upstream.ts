// The server's side of the proxy. A reply is delivered only to the request that is waiting for it, and only once.
import { randomInt } from "node:crypto";
import type { JsonObject } from "../../shared/data/json.ts";
import { type Failure, fail, failure, ok, type Result } from "../../shared/failure.ts";
import { idOf, type Reply, replyOf } from "../inspect/jsonrpc.ts";
import { openTransport, overOtherTransport } from "../inspect/open.ts";
import type { SendOptions, Transport, TransportOptions } from "../inspect/transport.ts";
import type { Connection } from "../inspect/types.ts";
import { type Call, callOf, type Request } from "./messages.ts";

export type Upstream = {
  /** Passes a request on under its own id. An error that the server answers with is a reply. */
  forward(request: Request, headers?: SendOptions["headers"]): Promise<Result<Reply>>;
  /** Stops waiting for the reply to a request. */
  abandon(id: Request["id"]): void;
  /** An id for a request of the proxy's own. It looks like any agent's, and is far from those that agents count up. */
  nextId(): number;
  send(message: JsonObject): Promise<Result<void>>;
  /** Credentials that the server was given beyond those in the connection. */
  secrets(): string[];
  /** Resolves if a local server ends. A remote one is reached again instead. */
  ended: Promise<Failure>;
  close(): Promise<void>;
};

type UpstreamOptions = Omit<TransportOptions, "onMessage" | "onDropped" | "onEnd"> & {
  /** The server's requests and notifications. */
  onCall(call: Call): void;
  /** A remote server has begun a new session, in which it may offer other things. */
  onRenewed(): void;
};

type Link = { transport: Transport; isSpent: boolean };
type Waiting = { settle(outcome: Result<Reply>): void; link?: Link; abort?: AbortController };

export const abandoned = (): Failure => failure("cancelled", "The request was given up.", "Send it again.");

export async function openUpstream(first: Connection, options: UpstreamOptions): Promise<Result<Upstream>> {
  const waiting = new Map<string, Waiting>();
  const secrets: Transport["secrets"][] = [];
  const isLocal = first.transport === "stdio";
  let connection = first;
  let lastId = randomInt(2 ** 29, 2 ** 30);
  let greeting: Request | undefined;
  let renewing: Promise<Result<void>> | undefined;
  let endedBy: Failure | undefined;
  let onEnded: (reason: Failure) => void = () => {};

  function onMessage(message: JsonObject): void {
    if (typeof message.method === "string") options.onCall(callOf(message));
    else waiting.get(idOf(message))?.settle(ok(replyOf(message)));
  }

  function onDropped(reason: Failure, mayAnswer: (id: string) => boolean): void {
    for (const [id, each] of [...waiting]) if (mayAnswer(id)) each.settle(fail(reason));
  }

  async function open(): Promise<Result<Link>> {
    let own: Link | undefined;
    const onEnd = (reason: Failure): void => {
      if (isLocal) endedBy ??= reason;
      if (own) own.isSpent = true;
      for (const each of [...waiting.values()]) if (isLocal || (own && each.link === own)) each.settle(fail(reason));
      if (isLocal) onEnded(reason);
    };
    const opened = await openTransport(connection, { ...options, isLongLived: true, onMessage, onDropped, onEnd });
    if (!opened.ok) return opened;
    secrets.push(opened.value.secrets);
    own = { transport: opened.value, isSpent: false };
    return ok(own);
  }

  const ended = new Promise<Failure>((resolve) => {
    onEnded = resolve;
  });
  const opened = await open();
  if (!opened.ok) return opened;
  let link = opened.value;

  function exchange(request: Request, over: Link, headers?: SendOptions["headers"]): Promise<Result<Reply>> {
    const key = idOf(request);
    if (endedBy || waiting.has(key)) return Promise.resolve(fail(endedBy ?? abandoned()));
    return new Promise((resolve) => {
      const abort = isLocal ? undefined : new AbortController();
      const own: Waiting = {
        link: over,
        abort,
        settle(outcome) {
          if (waiting.get(key) === own) waiting.delete(key);
          resolve(outcome);
        },
      };
      waiting.set(key, own);
      void over.transport.send(request, { headers, signal: abort?.signal }).then((sent) => sent.ok || own.settle(sent));
    });
  }

  /** The agent believes that it is still connected, so its handshake is repeated for it. */
  async function reconnect(): Promise<Result<void>> {
    const fresh = await open();
    if (!fresh.ok) return fresh;
    const greeted = greeting && (await exchange({ ...greeting, id: ++lastId }, fresh.value));
    if (greeted && !greeted.ok) {
      void fresh.value.transport.close();
      return greeted;
    }
    if (greeted) await fresh.value.transport.send({ jsonrpc: "2.0", method: "notifications/initialized" });
    void link.transport.close();
    link = fresh.value;
    if (greeted) options.onRenewed();
    return ok(undefined);
  }

  async function renew(spent: Link): Promise<Result<void>> {
    if (link !== spent) return ok(undefined);
    renewing ??= reconnect().finally(() => {
      renewing = undefined;
    });
    return renewing;
  }

  async function forwardRemotely(request: Request, headers?: SendOptions["headers"]): Promise<Result<Reply>> {
    const isGreeting = request.method === "initialize";
    if (isGreeting) greeting = undefined;
    const ready = link.isSpent ? await renew(link) : ok(undefined);
    if (!ready.ok) return ready;
    const used = link;
    let outcome = await exchange(request, used, headers);
    // The server did not act on the message, so it can be sent again in a new session.
    if (!outcome.ok && outcome.failure.code === "session-expired" && (await renew(used)).ok) {
      outcome = await exchange(request, link, headers);
    }
    if (isGreeting && !outcome.ok && outcome.failure.code === "http-error" && connection.transport !== "stdio") {
      connection = overOtherTransport(connection);
      const other = (await renew(link)).ok ? await exchange(request, link) : outcome;
      if (other.ok) outcome = other;
    }
    if (isGreeting && outcome.ok && !outcome.value.error) greeting = request;
    return outcome;
  }

  function abandon(id: Request["id"]): void {
    const own = waiting.get(`${id}`);
    own?.settle(fail(abandoned()));
    // In revision 2026-07-28, closing its stream is how a request over HTTP is cancelled.
    own?.abort?.abort();
  }

  return ok({
    ended,
    abandon,
    forward: (request, headers) => (isLocal ? exchange(request, link) : forwardRemotely(request, headers)),
    nextId: () => ++lastId,
    send: (message) => link.transport.send(message),
    secrets: () => [...new Set(secrets.flat())],
    close() {
      endedBy ??= abandoned();
      for (const id of [...waiting.keys()]) abandon(id);
      return link.transport.close();
    },
  });
}
