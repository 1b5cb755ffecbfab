import { fail, failure, messageOf, ok, type Result } from "../../shared/failure.ts";
import { excessOf, textWithin } from "../../shared/http/body.ts";
import { LIMITS } from "../../shared/limits.ts";
import type { Share } from "../pace.ts";
import { StoreFailure } from "../store/store.ts";
import { BUSY, NO_SHARE } from "../workload.ts";

const tooLarge = (message: string): Result<never> =>
  fail(failure("too-large", message, "Send less at a time; definitions can go ahead to /v1/manifests."));
const overBytes = (limit: number): Result<never> => tooLarge(`The request is over the limit of ${limit} bytes.`);
const invalid = (message: string, next: string): Result<never> => fail(failure("invalid-request", message, next));

type Message = Pick<Request, "headers" | "body">;

const CHECK_MILLISECONDS = 1_000;

/** Passes a body on as `share` makes room for it, and breaks off one that arrives so slowly that it holds up others. */
function withinShare(share: Share): { stream: TransformStream<Uint8Array, Uint8Array>; end: () => void } {
  let timer: ReturnType<typeof setInterval>;
  const stream = new TransformStream<Uint8Array, Uint8Array>({
    start(output) {
      timer = setInterval(() => share.isInTheWay() && output.error(new StoreFailure(BUSY)), CHECK_MILLISECONDS);
    },
    async transform(chunk, output) {
      await share.hold(chunk.length);
      output.enqueue(chunk);
    },
  });
  return { stream, end: () => clearInterval(timer) };
}

/** The limit applies before and after decompression, and reading stops as soon as it is passed. */
export async function readText(
  request: Message,
  limit: number = LIMITS.requestBytes,
  share = NO_SHARE,
): Promise<Result<string>> {
  const overLimit = overBytes(limit);
  if (Number(request.headers.get("Content-Length")) > limit) return overLimit;
  const encoding = request.headers.get("Content-Encoding")?.toLowerCase() ?? "identity";
  if (encoding !== "gzip" && encoding !== "identity")
    return invalid("The Content-Encoding is not supported.", "Use gzip, or none.");
  if (request.body === null) return ok("");

  // Gzip can also be endless and expand to nothing, so what arrives is counted too.
  let arrived = 0;
  const counted = (): TransformStream<Uint8Array<ArrayBuffer>, BufferSource> =>
    new TransformStream({
      transform(chunk, output) {
        arrived += chunk.length;
        if (arrived > limit) output.terminate();
        else output.enqueue(chunk);
      },
    });
  const body =
    encoding === "gzip"
      ? request.body.pipeThrough(counted(), { preventCancel: true }).pipeThrough(new DecompressionStream("gzip"))
      : request.body;
  const shared = withinShare(share);
  try {
    const text = await textWithin(body.pipeThrough(shared.stream, { preventCancel: true }), limit);
    return text === undefined || arrived > limit ? overLimit : ok(text);
  } catch (error) {
    if (arrived > limit) return overLimit;
    if (error instanceof StoreFailure) return fail(error.failure);
    return invalid(`The request's body could not be read: ${messageOf(error)}`, "Send it again, whole.");
  } finally {
    shared.end();
  }
}

/** Each list has its own limit, but their product would not fit in memory. */
export const checkWork = (lists: (readonly unknown[] | null | undefined)[]): Result<void> =>
  lists.reduce((total, list) => total + (list?.length ?? 0), 0) > LIMITS.definitionsPerRequest
    ? tooLarge(`The request is over the limit of ${LIMITS.definitionsPerRequest} definitions.`)
    : ok(undefined);

function parseJson(text: string): Result<unknown> {
  const excess = excessOf(text);
  if (excess !== undefined) return tooLarge(`The request is ${excess}.`);
  try {
    return ok(JSON.parse(text));
  } catch {
    // The parser's own message quotes the text, which may hold a secret.
    return invalid("The request's body is not valid JSON.", "Send one JSON document, as /openapi.json describes.");
  }
}

export async function readJson(request: Message, limit?: number, share?: Share): Promise<Result<unknown>> {
  const text = await readText(request, limit, share);
  return text.ok ? parseJson(text.value) : text;
}
