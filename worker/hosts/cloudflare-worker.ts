import { fail, failure, messageOf, ok, type Result } from "../../shared/failure.ts";
import { arrivingFrom } from "../access/rate-limit.ts";
import { byTokens } from "../access/tokens.ts";
import type { AiBinding } from "../analysis/judge/index.ts";
import { type App, createApp } from "../app.ts";
import type { Deps } from "../deps.ts";
import { runScheduled } from "../maintenance/run.ts";
import { type D1Database, d1Store } from "../store/d1.ts";
import { keyTextOf } from "../store/log-key.ts";
import { migrate } from "../store/migrate.ts";
import { StoreFailure } from "../store/store.ts";
import { adminTokenFrom, countFrom, depsFrom, tokenForLog, type WorkerEnvironment } from "./configure.ts";

type KvNamespace = {
  get: (name: string) => Promise<string | null>;
  put: (name: string, value: string) => Promise<void>;
};

type Bindings = WorkerEnvironment & { DB: D1Database; KEYS?: KvNamespace; AI?: AiBinding };

type Started = Result<{ app: App; deps: Deps }>;

/** The statements that D1's free plan allows one invocation. It is also the floor, since some steps need that many. */
const FREE_PLAN_QUERIES = 50;

const SETTING_UP = failure(
  "busy",
  "The worker is setting up its database, which takes a few requests.",
  "Try again in a moment. Each request takes the work further.",
);

/**
 * The log's key is made from the first admin token and then kept, so that the token can be rotated. It cannot be random:
 * KV takes a while to show a write elsewhere, and isolates that start meanwhile must arrive at the same key.
 */
async function keptSecret(env: Bindings): Promise<Result<string | undefined>> {
  const token = tokenForLog(env);
  if (token === undefined || env.KEYS === undefined) return ok(undefined);
  try {
    const kept = await env.KEYS.get("log");
    if (kept !== null) return ok(kept);
    const secret = await keyTextOf(token);
    await env.KEYS.put("log", secret);
    return ok(secret);
  } catch (error) {
    const message = `The KV namespace KEYS, which keeps the key that seals the history, failed: ${messageOf(error)}`;
    return fail(failure("store-unavailable", message, "Try again. If it keeps failing, check that binding."));
  }
}

async function start(env: Bindings): Promise<Started> {
  const token = adminTokenFrom(env);
  if (!token.ok) return token;
  const queryLimit = countFrom(env, "DEFWATCH_QUERY_LIMIT", FREE_PLAN_QUERIES);
  if (!queryLimit.ok) return queryLimit;
  const limit = queryLimit.value === 0 ? undefined : Math.max(queryLimit.value, FREE_PLAN_QUERIES);
  const store = d1Store(env.DB);
  try {
    // With no limit it still goes by parts, so that it can finish what was begun under one.
    const wasCurrent = await migrate(store, limit ?? Infinity);
    if (!wasCurrent) return fail(SETTING_UP);
  } catch (error) {
    if (error instanceof StoreFailure) return fail(error.failure);
    throw error;
  }
  const secret = await keptSecret(env);
  if (!secret.ok) return secret;
  const configured = await depsFrom(store, env, { ai: env.AI, logSecret: secret.value });
  if (!configured.ok) return configured;
  const deps = { ...configured.value, queryLimit: limit };
  return ok({ app: createApp(deps, byTokens(deps, token.value)), deps });
}

type Handlers = {
  fetch: (request: Request, env: Bindings) => Promise<Response>;
  /** One round for each tick of the cron trigger, which keeps it within the limits of one invocation. */
  scheduled: (controller: unknown, env: Bindings) => Promise<void>;
};

/** What one isolate runs. */
export function cloudflareWorker(): Handlers {
  // The finished app is kept, not its promise: a request may not wait on I/O that another one started.
  let started: Started | undefined;

  async function running(env: Bindings): Promise<Started> {
    const worker = started?.ok ? started : await start(env);
    started = worker;
    return worker;
  }

  return {
    async fetch(request, env) {
      const worker = await running(env);
      if (!worker.ok) {
        // A browser then loads the page again by itself.
        const headers = worker.failure === SETTING_UP ? { "Retry-After": "1", Refresh: "1" } : undefined;
        return Response.json({ error: worker.failure }, { status: 503, headers });
      }
      // Cloudflare sets this header itself, whatever the client sent.
      return worker.value.app.fetch(arrivingFrom(request.headers.get("CF-Connecting-IP"), request));
    },

    async scheduled(_controller, env) {
      const worker = await running(env);
      if (worker.ok) await runScheduled(worker.value.deps);
      else if (worker.failure !== SETTING_UP) throw new Error(worker.failure.message);
    },
  };
}
