import { getHeapStatistics } from "node:v8";
import { ok, type Result } from "../../shared/failure.ts";
import { newSecret } from "../access/secrets.ts";
import { byTokens } from "../access/tokens.ts";
import { type App, createApp } from "../app.ts";
import { hasOtherKey, STOPPED } from "../log/watch.ts";
import { cleanUpStore } from "../upgrade/index.ts";
import { adminTokenFrom, countFrom, type WorkerEnvironment } from "./configure.ts";
import { openDeps } from "./open-store.ts";
import { catchUp, startTimer } from "./timer.ts";

type SelfHosted = {
  app: App;
  /** Set when the environment named no admin token. It lasts until the process ends. */
  generatedToken?: string;
  /** For a host with a schedule of its own: does the scheduled work of one minute. */
  tick: () => Promise<void>;
  close: () => Promise<void>;
};

type Options = {
  adminName?: string;
  /** Where the log's key is kept for a Postgres database, if no setting gives one. */
  keyFolder?: string;
  /** The host calls `tick`, and no timer is started. */
  hasOwnSchedule?: boolean;
};

const KEYLESS =
  "History is not being sealed, since there is nowhere to keep a key. Set DEFWATCH_LOG_KEY or DEFWATCH_ADMIN_TOKEN.";

/** At most what is known of some thousand servers. A small heap is left to the requests. */
const memoryBytes = (): number => Math.min(64_000_000, getHeapStatistics().heap_size_limit / 16);

/** Everything but the socket, for Node and Deno alike. */
export async function openSelfHosted(
  db: string,
  env: WorkerEnvironment,
  { adminName, keyFolder, hasOwnSchedule }: Options = {},
): Promise<Result<SelfHosted>> {
  const generatedToken = env.DEFWATCH_ADMIN_TOKEN ? undefined : newSecret("admin");
  const token = generatedToken ? ok(generatedToken) : adminTokenFrom(env);
  if (!token.ok) return token;
  const seconds = countFrom(env, "DEFWATCH_MAINTENANCE_SECONDS", 30);
  if (!seconds.ok) return seconds;
  const deps = await openDeps(db, env, { path: keyFolder, isServing: true }, memoryBytes());
  if (!deps.ok) return deps;
  if (deps.value.store.log === undefined && db !== ":memory:") console.error(KEYLESS);
  // A fault is reported by the first request, which tries again.
  await cleanUpStore(deps.value).catch(() => {});
  if (await hasOtherKey(deps.value).catch(() => false)) console.error(`${STOPPED.message}\n${STOPPED.next}`);
  const stopTimer = startTimer(deps.value, hasOwnSchedule ? 0 : seconds.value);
  return ok({
    app: createApp(deps.value, byTokens(deps.value, token.value, adminName)),
    generatedToken,
    tick: async () => (seconds.value === 0 ? undefined : catchUp(deps.value)),
    close: () => stopTimer().then(deps.value.store.close),
  });
}
