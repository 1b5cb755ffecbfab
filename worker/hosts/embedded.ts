import { ok, type Result } from "../../shared/failure.ts";
import type { Fetch } from "../../shared/http/fetch.ts";
import type { Principal } from "../access/principal.ts";
import { NO_RATE_LIMITS } from "../access/rate-limit.ts";
import { createApp } from "../app.ts";
import type { WorkerEnvironment } from "./configure.ts";
import { openDeps } from "./open-store.ts";

type Options = { file: string; env: WorkerEnvironment; keyFolder?: string };
type EmbeddedWorker = { fetch: Fetch; close: () => Promise<void> };

const ACTOR = "x-defwatch-actor";

const adminNamed = (name: string | null): Principal => ({ role: "admin", name: name ?? "local user" });

/** The same worker, called in-process. No socket is opened, and whoever can open the file is its admin. */
export async function openEmbeddedWorker({ file, env, keyFolder }: Options): Promise<Result<EmbeddedWorker>> {
  const deps = await openDeps(file, env, { path: keyFolder, isServing: false });
  if (!deps.ok) return deps;
  const unlimited = { ...deps.value, rateLimits: NO_RATE_LIMITS };
  const app = createApp(unlimited, async (_token, request) => adminNamed(request.headers.get(ACTOR)));
  return ok({
    fetch: async (url, init) => app.request(url, init),
    close: deps.value.store.close,
  });
}
