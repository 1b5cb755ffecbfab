import type { JsonObject } from "../../shared/data/json.ts";
import { type Failure, fail, ok, type Result } from "../../shared/failure.ts";
import { answerServer } from "./client.ts";
import { idOf, isRequest, type Reply, replyOf } from "./jsonrpc.ts";
import { limitExceeded, STREAM_LIMITS } from "./limits.ts";
import { openTransport } from "./open.ts";
import type { Transport, TransportOptions } from "./transport.ts";
import type { Connection } from "./types.ts";

/** A JSON-RPC conversation with a server. */
export type Peer = {
  /** An error that the server answers with is a reply. A failure means that no answer came. */
  request(method: string, params?: JsonObject): Promise<Result<Reply>>;
  /** Resolves once it is delivered, or cannot be. */
  notify(method: string): Promise<void>;
  /** How many notifications have said that `tools`, `prompts` or `resources` changed. */
  changesTo(capability: string): number;
  transport: Transport;
};

type PeerOptions = Omit<TransportOptions, "onMessage" | "onEnd"> & {
  /** Resolves when the caller stops waiting, which fails every request with its reason. */
  givenUp: Promise<Failure>;
};

export const LIST_CHANGED = /^notifications\/(tools|prompts|resources)\/list_changed$/;

export async function openPeer(connection: Connection, options: PeerOptions): Promise<Result<Peer>> {
  const waiting = new Map<string | symbol, (outcome: Result<Reply>) => void>();
  const changes = new Map<string, number>();
  let transport: Transport | undefined;
  let lastId = -1;
  let serverRequests = 0;
  let endedBy: Failure | undefined;

  // Waiting requests are failed here, since `Promise.race` with a lasting promise would keep every answer in memory.
  function onEnd(reason: Failure): void {
    endedBy ??= reason;
    for (const settle of waiting.values()) settle(fail(endedBy));
  }
  void options.givenUp.then((reason) =>
    onEnd({ ...reason, message: reason.message + (transport?.lastWords?.() ?? "") }),
  );

  function answer(request: JsonObject): void {
    if (++serverRequests > STREAM_LIMITS.serverRequests) {
      onEnd(limitExceeded(`The server made more than the limit of ${STREAM_LIMITS.serverRequests} requests.`));
    } else if (idOf(request).length > STREAM_LIMITS.handleLength) {
      onEnd(limitExceeded(`The server sent an id over the limit of ${STREAM_LIMITS.handleLength} characters.`));
    } else void transport?.send({ jsonrpc: "2.0", id: request.id, ...answerServer(request, options.client) });
  }

  function onMessage(message: JsonObject): void {
    if (isRequest(message)) answer(message);
    else if (typeof message.method !== "string") waiting.get(idOf(message))?.(ok(replyOf(message)));
    else {
      const changed = LIST_CHANGED.exec(message.method)?.[1];
      if (changed) changes.set(changed, (changes.get(changed) ?? 0) + 1);
    }
  }

  const opened = await openTransport(connection, { ...options, onMessage, onEnd });
  if (!opened.ok) return opened;
  transport = opened.value;
  const { send } = transport;

  /** Sends a message and waits: for the reply if it has an id, and otherwise until it is delivered. */
  function exchange(message: JsonObject): Promise<Result<Reply>> {
    if (endedBy) return Promise.resolve(fail(endedBy));
    const key = message.id === undefined ? Symbol() : idOf(message);
    return new Promise<Result<Reply>>((resolve) => {
      waiting.set(key, resolve);
      void send({ jsonrpc: "2.0", ...message }).then((sent) => {
        if (!sent.ok) resolve(sent);
        else if (message.id === undefined) resolve(ok({ result: null }));
      });
    }).finally(() => waiting.delete(key));
  }

  return ok({
    transport,
    request: (method, params) => exchange({ id: ++lastId, method, params }),
    notify: async (method) => void (await exchange({ method })),
    changesTo: (capability) => changes.get(capability) ?? 0,
  });
}
