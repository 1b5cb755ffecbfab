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

type Message = Pick<Request, "headers" | "body"> & Partial<Pick<Request, "arrayBuffer">>;

/** A body that declares no more is read in one piece. Setting up streams takes longer than confirming a rescan. */
const SMALL_BYTES = 65_536;
/** What it may inflate to in one piece. */
const SMALL_TEXT_BYTES = 262_144;

let gunzip: ((bytes: ArrayBuffer, most: number) => Uint8Array) | undefined;

/** For a host that can inflate without a stream. It throws if the bytes are broken, or come to more than `most`. */
export function gunzipWith(given: typeof gunzip): void {
  gunzip = given;
}

function inflatedAtOnce(bytes: ArrayBuffer, most: number): Uint8Array | undefined {
  try {
    return gunzip?.(bytes, most);
  } catch {
    // The stream either takes it, or says what is wrong with it.
    return undefined;
  }
}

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
  const declared = Number(request.headers.get("Content-Length"));
  if (declared > limit) return overBytes(limit);
  const encoding = request.headers.get("Content-Encoding")?.toLowerCase() ?? "identity";
  if (encoding !== "gzip" && encoding !== "identity")
    return invalid("The Content-Encoding is not supported.", "Use gzip, or none.");
  const isGzip = encoding === "gzip";
  if (!(declared > 0 && declared <= SMALL_BYTES && request.arrayBuffer)) {
    return streamedText(request.body, isGzip, limit, share);
  }
  try {
    await share.hold(declared);
    const bytes = await request.arrayBuffer();
    const plain = isGzip ? inflatedAtOnce(bytes, SMALL_TEXT_BYTES) : new Uint8Array(bytes);
    if (plain === undefined || plain.length > limit)
      return await streamedText(new Response(bytes).body, isGzip, limit, share);
    if (isGzip) await share.hold(plain.length);
    return ok(new TextDecoder().decode(plain));
  } catch (error) {
    return unread(error);
  }
}

const unread = (error: unknown): Result<never> =>
  error instanceof StoreFailure
    ? fail(error.failure)
    : invalid(`The request's body could not be read: ${messageOf(error)}`, "Send it again, whole.");

async function streamedText(
  sent: Message["body"],
  isGzip: boolean,
  limit: number,
  share: Share,
): Promise<Result<string>> {
  if (sent === null) return ok("");
  const overLimit = overBytes(limit);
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
  const body = isGzip
    ? sent.pipeThrough(counted(), { preventCancel: true }).pipeThrough(new DecompressionStream("gzip"))
    : sent;
  const shared = withinShare(share);
  try {
    const text = await textWithin(body.pipeThrough(shared.stream, { preventCancel: true }), limit);
    return text === undefined || arrived > limit ? overLimit : ok(text);
  } catch (error) {
    return arrived > limit ? overLimit : unread(error);
  } finally {
    shared.end();
  }
}

/** Each list has its own limit, but their product would not fit in memory. */
export const checkWork = (lists: ({ length: number } | null | undefined)[]): Result<void> =>
  lists.reduce((total, list) => total + (list?.length ?? 0), 0) > LIMITS.definitionsPerRequest
    ? tooLarge(`The request is over the limit of ${LIMITS.definitionsPerRequest} definitions.`)
    : ok(undefined);

/** `parse` stands in for `JSON.parse`, and throws when that would. */
export async function readJson<T = unknown>(
  request: Message,
  limit?: number,
  share?: Share,
  parse: (text: string) => T | Promise<T> = JSON.parse,
): Promise<Result<T>> {
  const text = await readText(request, limit, share);
  if (!text.ok) return text;
  const excess = excessOf(text.value);
  if (excess !== undefined) return tooLarge(`The request is ${excess}.`);
  try {
    return ok(await parse(text.value));
  } catch {
    // The parser's own message quotes the text, which may hold a secret.
    return invalid("The request's body is not valid JSON.", "Send one JSON document, as /openapi.json describes.");
  }
}
