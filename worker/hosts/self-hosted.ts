import { ok, type Result } from "../../shared/failure.ts";
import { newSecret } from "../access/secrets.ts";
import { byTokens } from "../access/tokens.ts";
import { type App, createApp } from "../app.ts";
import { cleanUpStore } from "../upgrade/index.ts";
import { adminTokenFrom, countFrom, type WorkerEnvironment } from "./configure.ts";
import { openDeps } from "./open-store.ts";
import { startTimer } from "./timer.ts";

type SelfHosted = {
  app: App;
  /** Set when the environment named no admin token. It lasts until the process ends. */
  generatedToken?: string;
  close: () => Promise<void>;
};

/** Everything but the socket, for Node and Deno alike. */
export async function openSelfHosted(
  db: string,
  env: WorkerEnvironment,
  adminName?: string,
): Promise<Result<SelfHosted>> {
  const generatedToken = env.DEFWATCH_ADMIN_TOKEN ? undefined : newSecret("admin");
  const token = generatedToken ? ok(generatedToken) : adminTokenFrom(env);
  if (!token.ok) return token;
  const seconds = countFrom(env, "DEFWATCH_MAINTENANCE_SECONDS", 30);
  if (!seconds.ok) return seconds;
  const deps = await openDeps(db, env);
  if (!deps.ok) return deps;
  // A fault is reported by the first request, which tries again.
  await cleanUpStore(deps.value).catch(() => {});
  const stopTimer = startTimer(deps.value, seconds.value);
  return ok({
    app: createApp(deps.value, byTokens(deps.value, token.value, adminName)),
    generatedToken,
    close: () => stopTimer().then(deps.value.store.close),
  });
}
