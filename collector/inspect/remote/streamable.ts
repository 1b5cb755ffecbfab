import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { JsonObject } from "../../../shared/data/json.ts";
import { fieldOf } from "../../../shared/data/json-fields.ts";
import { type Failure, fail, failure, ok, type Result } from "../../../shared/failure.ts";
import { timeoutSignal } from "../../machine/network/deadline.ts";
import { within } from "../../machine/within.ts";
import { stringifyExactly } from "../exact-json.ts";
import { isReplyTo, isRequest, METHOD_NOT_FOUND } from "../jsonrpc.ts";
import type { SendOptions, Transport, TransportOptions } from "../transport.ts";
import { discard, isEventStream, readEvents, readText } from "./body.ts";
import type { Endpoint } from "./endpoint.ts";
import { headerValue, routingHeaders } from "./headers.ts";
import { notMcp } from "./status.ts";

const RESUME_MS = { least: 50, usual: 1_000, most: 30_000 };
const GOODBYE_MS = 1_000;
/** How long a listing waits for the stream on which a server may have questions for us before it will list. */
const LISTEN_MS = 250;
/** The statuses under which revision 2026-07-28 sends JSON-RPC errors. */
const CARRIES_RPC_ERROR = [400, 404];

const CONTENT = { "content-type": "application/json", accept: "application/json, text/event-stream" };

const sessionExpired = (): Failure =>
  failure("session-expired", "The server no longer knows this session.", "Connect to it again.");

/** Streamable HTTP: each message is a POST, answered with JSON or with a stream of events. */
export function openStreamable(endpoint: Endpoint, { onMessage, isLongLived }: TransportOptions): Transport {
  const session: Record<string, string> = {};
  const openStream = (headers: Record<string, string>, signal?: AbortSignal): Promise<Response> =>
    endpoint.call({ method: "GET", signal, headers: { ...session, ...headers, accept: "text/event-stream" } });

  /** Passes messages on, and says whether the answer to `request` was among them. */
  function deliver(text: string, request?: JsonObject): boolean {
    const messages = endpoint.messagesIn(text);
    const reply = request && messages.find((message) => isReplyTo(request, message));
    const revision = request?.method === "initialize" && fieldOf(reply, "result", "protocolVersion");
    if (typeof revision === "string") session["mcp-protocol-version"] = headerValue(revision);
    for (const message of messages) onMessage(message);
    return reply !== undefined;
  }

  /** A server may close a stream before it has answered, and expect us to come back for the rest. */
  async function followStream(first: Response, request: JsonObject, signal = endpoint.hungUp): Promise<boolean> {
    let [isAnswered, isOldTransport, lastEventId, pause] = [false, false, "", RESUME_MS.usual];
    let response = first;
    while (response.ok && isEventStream(response)) {
      await readEvents(response, {
        onEvent({ id, event, data }) {
          lastEventId = id ?? lastEventId;
          isOldTransport ||= event === "endpoint";
          isAnswered = deliver(data, request) || isAnswered;
        },
        onRetry(milliseconds) {
          pause = Math.min(Math.max(milliseconds, RESUME_MS.least), RESUME_MS.most);
        },
        isFinished: () => isAnswered || isOldTransport,
      });
      if (isAnswered || isOldTransport || lastEventId === "") return isAnswered;
      await sleep(pause, undefined, { signal });
      response = await openStream({ "last-event-id": lastEventId }, signal);
    }
    discard(response);
    return false;
  }

  /** A lasting connection opens the stream again whenever it ends, until the server says that it has none. */
  async function keepListening(onOpened: () => void): Promise<void> {
    let lastEventId = "";
    const onEvent = ({ id, data }: { id?: string; data: string }): void => {
      lastEventId = id ?? lastEventId;
      deliver(data);
    };
    for (let pause = RESUME_MS.usual; ; pause = Math.min(2 * pause, RESUME_MS.most)) {
      const response = await openStream(lastEventId ? { "last-event-id": lastEventId } : {}).catch(() => undefined);
      onOpened();
      if (response?.ok && isEventStream(response)) {
        pause = RESUME_MS.usual;
        await readEvents(response, { onEvent }).catch(() => {});
      } else if (response) {
        discard(response);
        if (response.status < 500) return;
      }
      if (!isLongLived) return;
      await sleep(pause, undefined, { signal: endpoint.hungUp, ref: false });
    }
  }

  /** Opens the stream for the server's own requests and notifications. It is optional, so failures are ignored. */
  function listen(): Promise<unknown> {
    const opened = new Promise<void>((resolve) => void keepListening(resolve).catch(() => {}));
    return within(LISTEN_MS, opened);
  }

  /** Many servers answer 400 to a session that they have forgotten, as to a bad request. A ping tells which it was. */
  async function refusesPing(): Promise<boolean> {
    const body = JSON.stringify({ jsonrpc: "2.0", id: randomUUID(), method: "ping" });
    const response = await endpoint.call({ method: "POST", headers: { ...session, ...CONTENT }, body });
    discard(response);
    return CARRIES_RPC_ERROR.includes(response.status);
  }

  async function hasLapsed({ status }: Response, message: JsonObject | undefined): Promise<boolean> {
    if (!isLongLived || !session["mcp-session-id"]) return false;
    if (status === 404) return fieldOf(message, "error", "code") !== METHOD_NOT_FOUND;
    return status === 400 && refusesPing();
  }

  async function readRefusal(response: Response, request: JsonObject): Promise<Result<void>> {
    const mayExplain = isRequest(request) && CARRIES_RPC_ERROR.includes(response.status);
    const [message] = mayExplain ? endpoint.messagesIn(await readText(response)) : [];
    if (!mayExplain) discard(response);
    if (await hasLapsed(response, message)) return fail(sessionExpired());
    if (!message?.error) return fail(endpoint.explain(response));
    // A request that was refused before it was parsed is answered with a null id.
    onMessage({ ...message, id: request.id });
    return ok(undefined);
  }

  async function post(message: JsonObject, { headers: own, signal }: SendOptions = {}): Promise<Result<void>> {
    const headers = { ...own, ...session, ...routingHeaders(message), ...CONTENT };
    const response = await endpoint.call({ method: "POST", headers, signal, body: stringifyExactly(message) });
    if (!response.ok) return readRefusal(response, message);
    const sessionId = response.headers.get("mcp-session-id");
    if (sessionId) session["mcp-session-id"] = sessionId;

    if (!isRequest(message)) {
      discard(response);
      if (message.method === "notifications/initialized") await listen();
      return ok(undefined);
    }
    const isAnswered = isEventStream(response)
      ? await followStream(response, message, signal)
      : deliver(await readText(response), message);
    return isAnswered ? ok(undefined) : fail(notMcp(endpoint.url, `sent no JSON-RPC answer to ${message.method}`));
  }

  return {
    secrets: endpoint.secrets,
    send: (message, options) => endpoint.attempt(() => post(message, options)),
    async close() {
      endpoint.hangUp();
      if (!session["mcp-session-id"]) return;
      // A failure here is ignored, since the server expires the session by itself.
      const goodbye = { method: "DELETE", headers: session, signal: timeoutSignal(GOODBYE_MS) };
      await endpoint.call(goodbye).then(discard, () => {});
    },
  };
}
