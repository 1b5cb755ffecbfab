import { Hono } from "hono";
import { failure } from "../shared/failure.ts";
import { DASHBOARD_PATH } from "../shared/http/dashboard.ts";
import { VERSION } from "../shared/version.ts";
import { byEnrolmentKey, KEY_REFUSED } from "./access/enrolment.ts";
import { type Authenticate, bearerToken, type Principal } from "./access/principal.ts";
import { RateLimited, rateLimiter } from "./access/rate-limit.ts";
import { SNAPSHOTS_PATH } from "./access/token-use.ts";
import { ENROLL_PATH } from "./api/access.ts";
import { IMPORT_PATH } from "./api/archive.ts";
import { failureOfThrown, failureResponse } from "./api/respond.ts";
import { agentScanToken } from "./compat/routes.ts";
import type { Deps } from "./deps.ts";
import { ENDPOINTS } from "./endpoints.ts";
import { sealingAfter } from "./log/seal.ts";
import { checkHealth } from "./store/deadline.ts";
import { actingBy } from "./store/logging.ts";
import { write } from "./store/store.ts";
import { cleanUpStore } from "./upgrade/index.ts";

export type App = Hono<{ Variables: { principal: Principal } }>;

const tokenOf = (request: Request): string | undefined => agentScanToken(request) ?? bearerToken(request);

/** The whole worker: a `Request` in, a `Response` out, on any runtime. */
export function createApp(deps: Deps, byToken: Authenticate): App {
  const app: App = new Hono();
  const limited = rateLimiter(deps.rateLimits, deps.now);
  const [authenticate, authenticateKey] = [limited(byToken), limited(byEnrolmentKey(deps))];

  app.use(async (c, next) => {
    await next();
    // `c.header` would build the whole response again for each.
    const { headers } = c.res;
    headers.set("X-Content-Type-Options", "nosniff");
    if (!headers.has("Cache-Control")) headers.set("Cache-Control", "no-store");
  });
  app.get("/healthz", async (c) => {
    await checkHealth(deps.store);
    return c.json({ status: "ok", version: VERSION });
  });

  app.use(async (c, next) => {
    const cleaned = c.req.path === IMPORT_PATH ? undefined : await cleanUpStore(deps);
    return cleaned?.ok === false ? failureResponse(c, cleaned.failure) : next();
  });

  const sealing = sealingAfter(deps);
  app.use((c, next) => sealing(next, c.req.path === SNAPSHOTS_PATH));

  // The dashboard has its own sign-in, and is loaded by its first request, so that a scan never pays for it.
  let dashboard: Pick<App, "fetch"> | undefined;
  app.all(`${DASHBOARD_PATH}/*`, async (c) => {
    dashboard ??= (await import("./dashboard/index.ts")).createDashboard(deps, authenticate);
    return dashboard.fetch(c.req.raw);
  });
  app.get("/", async (c, next) =>
    c.req.header("Accept")?.includes("text/html") ? c.redirect(DASHBOARD_PATH) : next(),
  );

  // Everything below needs a token, whether or not the route exists.
  app.use(async (c, next) => {
    const token = tokenOf(c.req.raw);
    const isEnrolling = c.req.path === ENROLL_PATH;
    const principal = await (isEnrolling ? authenticateKey : authenticate)(token, c.req.raw);
    if (principal === undefined) {
      if (isEnrolling) return failureResponse(c, KEY_REFUSED);
      const advice = "Send a valid token as `Authorization: Bearer TOKEN`; the CLI reads it from DEFWATCH_TOKEN.";
      return failureResponse(c, failure("unauthenticated", "The token is missing, wrong, expired or revoked.", advice));
    }
    c.set("principal", principal);
    return next();
  });
  app.get("/openapi.json", async (c) => c.json((await import("./api/openapi.ts")).openApiDocument(ENDPOINTS)));
  for (const { method, path, serve } of ENDPOINTS) {
    app.on(method, path.replace(/\{(\w+)\}/g, ":$1"), async (c) => {
      const { principal } = c.var;
      const callerToken = tokenOf(c.req.raw);
      const tokenUse = (principal.role === "device" && principal.tokenUse) || [];
      const response = await deps.workload.run(principal.token ?? principal.name, (share) =>
        serve(c, { ...deps, store: actingBy(deps.store, principal.storedAs), share, callerToken, tokenUse }, principal),
      );
      // An upload that was refused, or was a retry, has had no batch to take this along.
      await write(deps.store, tokenUse);
      return response;
    });
  }

  app.notFound((c) => failureResponse(c, failure("not-found", "There is no such route.", "See /openapi.json.")));
  app.onError((error, c) => {
    if (error instanceof RateLimited) c.header("Retry-After", String(error.seconds));
    return failureResponse(c, failureOfThrown(error));
  });
  return app;
}
