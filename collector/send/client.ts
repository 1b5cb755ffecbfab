import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import type * as z from "zod";
import { TO_THE_FIRST_FAULT } from "../../shared/checking.ts";
import { hasMoreValuesThan } from "../../shared/data/measure-json.ts";
import { type Failure, fail, failure, ok, type Result } from "../../shared/failure.ts";
import { textWithin } from "../../shared/http/body.ts";
import type { Fetch } from "../../shared/http/fetch.ts";
import { inMib } from "../../shared/limits.ts";
import { ErrorBody } from "../../shared/wire/result.ts";
import { timeoutSignal } from "../machine/network/deadline.ts";
import { explainNetworkError } from "../machine/network/errors.ts";
import { jsonOrNothing } from "../machine/text.ts";

export const EMBEDDED_URL = "http://localhost";

type Query = Record<string, string | number | undefined>;

/** The worker's API. Every answer from outside is checked against the schema that the caller expects. */
export type WorkerClient = {
  /** The worker's base URL. */
  url: string;
  get<T>(path: string, answer: z.ZodType<T>, query?: Query): Promise<Result<T>>;
  post<T>(path: string, answer: z.ZodType<T>, body: unknown): Promise<Result<T>>;
  delete<T>(path: string, answer: z.ZodType<T>): Promise<Result<T>>;
};

type ClientOptions = {
  url: string;
  fetch: Fetch;
  headers: Record<string, string>;
  /** Whether to gzip requests, which pays off only across a network. */
  compress: boolean;
  /** Told how long the worker asked to be left alone, when a request gives up on it. */
  onRetryAfter?: (milliseconds: number) => void;
  wait?: (milliseconds: number) => Promise<void>;
};

const RETRIED_STATUSES = [429, 503];
const RETRIES = 4;
const FIRST_BACKOFF_MS = 500;
const LONGEST_WAIT_MS = 60_000;
const REQUEST_TIMEOUT_MS = 180_000;
const COMPRESS_FROM_LENGTH = 1_024;
const ANSWER_BYTES = 128 * 2 ** 20;
/** The most lists and objects in an answer. Each takes two bytes to send, but dozens once parsed. */
const ANSWER_CONTAINERS = 2_000_000;

/** The wait that Retry-After asks for. A date is compared with the worker's clock, since ours may be wrong. */
function askedWait(headers: Headers): number {
  const header = headers.get("retry-after") ?? "";
  const now = Date.parse(headers.get("date") ?? "") || Date.now();
  return (/^\d+$/.test(header) ? Number(header) * 1_000 : Date.parse(header) - now) || 0;
}

/** Jitter keeps a fleet that was turned away together from coming back together. */
const retryDelay = (attempt: number, asked: number): number =>
  Math.max(asked, FIRST_BACKOFF_MS * 2 ** attempt * (0.5 + Math.random() / 2));

export const invalidAnswer = (url: string, problem: string): Failure =>
  failure(
    "worker-answer-invalid",
    `The worker at ${url} ${problem}.`,
    "Check that the URL is that of a defwatch worker, and that the worker is up to date.",
  );

const unreachable = (reason: string, next: string): Failure =>
  failure("worker-unreachable", `The worker did not answer. ${reason}`, next);

function interpret<T>(url: string, status: number, text: string, answer: z.ZodType<T>): Result<T> {
  if (hasMoreValuesThan(text, ANSWER_CONTAINERS, { onlyContainers: true })) {
    return fail(invalidAnswer(url, `gave an answer of over ${ANSWER_CONTAINERS} lists and objects`));
  }
  const body = jsonOrNothing(text);
  if (status >= 200 && status < 300) {
    const parsed = answer.safeParse(body, TO_THE_FIRST_FAULT);
    if (parsed.success) return ok(parsed.data);
    const field = parsed.error.issues[0]?.path.join(".");
    return fail(invalidAnswer(url, `gave an answer that is not understood${field ? ` (at ${field})` : ""}`));
  }
  const refusal = ErrorBody.safeParse(body);
  if (refusal.success) return fail(refusal.data.error);
  if (status < 500 && !RETRIED_STATUSES.includes(status)) {
    return fail(invalidAnswer(url, `answered with HTTP ${status}`));
  }
  return fail(unreachable(`${url} gave HTTP ${status}.`, "Try again later."));
}

export function createClient({
  url,
  fetch,
  headers,
  compress,
  onRetryAfter,
  wait = sleep,
}: ClientOptions): WorkerClient {
  function encode(text: string | undefined): { headers: Record<string, string>; body?: BodyInit } {
    if (text === undefined) return { headers };
    const typed = { ...headers, "content-type": "application/json" };
    if (!compress || text.length < COMPRESS_FROM_LENGTH) return { headers: typed, body: text };

    return { headers: { ...typed, "content-encoding": "gzip" }, body: gzipSync(text) };
  }

  async function request<T>(method: string, path: string, answer: z.ZodType<T>, body?: unknown): Promise<Result<T>> {
    // A redirect could carry the token to another host.
    const init: RequestInit = { method, redirect: "manual", ...encode(JSON.stringify(body)) };
    try {
      for (let attempt = 0; ; attempt++) {
        const response = await fetch(url + path, { ...init, signal: timeoutSignal(REQUEST_TIMEOUT_MS) });
        const { status } = response;
        const text = await textWithin(response.body, ANSWER_BYTES);
        if (text === undefined) {
          await response.body?.cancel();
          return fail(invalidAnswer(url, `gave an answer of over ${inMib(ANSWER_BYTES)}`));
        }
        const asked = askedWait(response.headers);
        const delay = retryDelay(attempt, asked);
        const isRetried = RETRIED_STATUSES.includes(status) && attempt < RETRIES && delay <= LONGEST_WAIT_MS;
        if (!isRetried && RETRIED_STATUSES.includes(status)) onRetryAfter?.(asked);
        if (!isRetried) return interpret(url, status, text, answer);
        await wait(delay);
      }
    } catch (error) {
      const reason = explainNetworkError(error, url);
      return fail(reason.code === "connection-failed" ? unreachable(reason.message, reason.next) : reason);
    }
  }

  return {
    url,
    get(path, answer, query = {}) {
      const given = Object.entries(query).flatMap(([name, value]) => (value === undefined ? [] : [[name, `${value}`]]));
      return request("GET", given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path, answer);
    },
    post: (path, answer, body) => request("POST", path, answer, body),
    delete: (path, answer) => request("DELETE", path, answer),
  };
}
