import { createParser, type ParserCallbacks } from "eventsource-parser";
import { textWithin } from "../../../shared/http/body.ts";
import { NetworkError } from "../../machine/network/errors.ts";
import { messageTooLarge, STREAM_LIMITS } from "../limits.ts";

export const isEventStream = (response: Response): boolean =>
  response.headers.get("content-type")?.toLowerCase().startsWith("text/event-stream") ?? false;

/** Frees the connection of a response whose body is of no use. */
export const discard = (response: Response): void => void response.body?.cancel().catch(() => {});

const tooLarge = (): NetworkError => new NetworkError(messageTooLarge());

/** The limit counts decompressed bytes, so a small download cannot unpack into a flood. Throws as `fetch` does. */
export async function readText(response: Response): Promise<string> {
  const text = await textWithin(response.body, STREAM_LIMITS.messageBytes);
  if (text !== undefined) return text;
  discard(response);
  throw tooLarge();
}

type EventHandlers = Pick<ParserCallbacks, "onRetry"> & {
  onEvent: NonNullable<ParserCallbacks["onEvent"]>;
  isFinished?: () => boolean;
};

export async function readEvents(response: Response, { onEvent, onRetry, isFinished }: EventHandlers): Promise<void> {
  let sinceLastEvent = 0;
  const parser = createParser({
    onRetry,
    onEvent(event) {
      sinceLastEvent = 0;
      onEvent(event);
    },
  });
  const decoder = new TextDecoder();
  // Leaving the loop, by a throw too, cancels the body.
  for await (const chunk of response.body ?? []) {
    sinceLastEvent += chunk.length;
    if (sinceLastEvent > STREAM_LIMITS.messageBytes) throw tooLarge();
    parser.feed(decoder.decode(chunk, { stream: true }));
    if (isFinished?.()) return;
  }
}
