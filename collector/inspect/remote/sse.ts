import { fail, failure, ok, type Result } from "../../../shared/failure.ts";
import { NetworkError } from "../../machine/network/errors.ts";
import { stringifyExactly } from "../exact-json.ts";
import type { Transport, TransportOptions } from "../transport.ts";
import { discard, isEventStream, readEvents } from "./body.ts";
import type { Endpoint } from "./endpoint.ts";
import { notMcp } from "./status.ts";

/** The server may name only a URL of its own origin, since the entry's credentials go with every message. */
function postingUrl(named: string, url: string): string {
  const target = URL.canParse(named, url) ? new URL(named, url) : undefined;
  if (target?.origin === new URL(url).origin) return target.href;
  throw new NetworkError(
    failure(
      "destination-refused",
      "The server asked for messages to be sent to another origin than its own, which was not contacted.",
      "If you trust the server, put the address that it calls itself by in the entry.",
    ),
  );
}

/** The transport of revision 2024-11-05: one event stream, whose first event says where to post messages. */
export function openSse(endpoint: Endpoint, { onMessage, onEnd }: TransportOptions): Transport {
  async function listen(onNamed: (url: string) => void): Promise<Result<void>> {
    const response = await endpoint.call({ method: "GET", headers: { accept: "text/event-stream" } });
    if (!response.ok || !isEventStream(response)) {
      discard(response);
      return fail(response.ok ? notMcp(endpoint.url, "sent no event stream") : endpoint.explain(response));
    }
    await readEvents(response, {
      onEvent({ event, data }) {
        if (event === "endpoint") onNamed(postingUrl(data, endpoint.url));
        else for (const message of endpoint.messagesIn(data)) onMessage(message);
      },
    });
    return ok(undefined);
  }

  const posting = new Promise<Result<string>>((resolve) => {
    void endpoint
      .attempt(() => listen((url) => resolve(ok(url))))
      .then((ended) => {
        const reason = ended.ok ? notMcp(endpoint.url, "closed its event stream") : ended.failure;
        resolve(fail(reason));
        onEnd(reason);
      });
  });

  return {
    secrets: endpoint.secrets,
    send: (message) =>
      endpoint.attempt(async () => {
        const url = await posting;
        if (!url.ok) return url;
        const headers = { "content-type": "application/json" };
        const response = await endpoint.call({
          url: url.value,
          method: "POST",
          headers,
          body: stringifyExactly(message),
        });
        discard(response);
        return response.ok ? ok(undefined) : fail(endpoint.explain(response));
      }),
    close: async () => endpoint.hangUp(),
  };
}
