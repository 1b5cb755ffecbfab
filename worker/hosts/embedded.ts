import { ok, type Result } from "../../shared/failure.ts";
import type { Fetch } from "../../shared/fetch.ts";
import type { Principal } from "../access/principal.ts";
import { NO_RATE_LIMITS } from "../access/rate-limit.ts";
import { createApp } from "../app.ts";
import { depsFrom, type WorkerEnvironment } from "./configure.ts";
import { openStore } from "./open-store.ts";

type EmbeddedWorker = { fetch: Fetch; close: () => Promise<void> };

const ACTOR = "x-defwatch-actor";

const adminNamed = (name: string | null): Principal => ({ role: "admin", name: name ?? "local user" });

/** The same worker, called in-process. No socket is opened, and whoever can open the file is its admin. */
export async function openEmbeddedWorker({
  file,
  env,
}: {
  file: string;
  env: WorkerEnvironment;
}): Promise<Result<EmbeddedWorker>> {
  const store = await openStore(file);
  if (!store.ok) return store;
  const deps = await depsFrom(store.value, env);
  if (!deps.ok) {
    await store.value.close();
    return deps;
  }
  const unlimited = { ...deps.value, rateLimits: NO_RATE_LIMITS };
  const app = createApp(unlimited, async (_token, request) => adminNamed(request.headers.get(ACTOR)));
  return ok({
    fetch: async (url, init) => app.request(url, init),
    close: store.value.close,
  });
}
