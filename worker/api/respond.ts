import type { Context } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { type Failure, type FailureCode, failure } from "../../shared/failure.ts";
import { RateLimited } from "../access/rate-limit.ts";
import { StoreFailure } from "../store/store.ts";

const STATUS: Partial<Record<FailureCode, ContentfulStatusCode>> = {
  "invalid-request": 400,
  unauthenticated: 401,
  forbidden: 403,
  "not-found": 404,
  "manifest-unknown": 409,
  "epoch-conflict": 409,
  "fingerprint-mismatch": 409,
  "store-not-empty": 409,
  "too-large": 413,
  "rate-limited": 429,
  "internal-error": 500,
};

/** Anything not listed is the worker's own trouble, such as its store, and is worth a retry. */
export const statusOf = ({ code }: Failure): ContentfulStatusCode => STATUS[code as FailureCode] ?? 503;

/** What the caller is told of something that a route threw. A bug is logged, and not described. */
export function failureOfThrown(error: unknown): Failure {
  if (error instanceof StoreFailure || error instanceof RateLimited) return error.failure;
  console.error(error);
  return failure("internal-error", "The worker failed on this request.", "Report the fault, with the worker's log.");
}

export function failureResponse(c: Context, error: Failure): Response {
  const status = statusOf(error);
  if (status === 401) c.header("WWW-Authenticate", "Bearer");
  if (error.code === "busy") c.header("Retry-After", "1");
  return c.json({ error }, status);
}
