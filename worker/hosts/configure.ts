import { checkBucketUrl } from "../../shared/advisories/bucket.ts";
import { fail, failure, ok, type Result } from "../../shared/failure.ts";
import { DEFAULT_DEVICES_PER_TOKEN } from "../access/machines.ts";
import { DEFAULT_RATE_LIMITS } from "../access/rate-limit.ts";
import { singleSignOnFrom } from "../access/sso/settings.ts";
import type { AiBinding } from "../analysis/judge/index.ts";
import type { Deps, RateLimits } from "../deps.ts";
import { LEAST_SECRET_LENGTH, logKeyFrom } from "../store/log-key.ts";
import { loggingStore } from "../store/logging.ts";
import { Recent } from "../store/recent.ts";
import { stamping } from "../store/stamp.ts";
import type { Store } from "../store/store.ts";
import { NO_SHARE, Workload } from "../workload.ts";

export type WorkerEnvironment = Record<string, string | undefined>;

const outbound: Deps["fetch"] = (url, init) => fetch(url, init);

/** A setting that counts something, where 0 turns it off. */
export function countFrom(env: WorkerEnvironment, name: string, fallback: number): Result<number> {
  const text = env[name]?.trim() || String(fallback);
  if (/^\d{1,6}$/.test(text)) return ok(Number(text));
  const next = `Set it to a whole number such as ${fallback}, or to 0 to turn it off.`;
  return fail(failure("settings-invalid", `${name} is not a whole number under a million.`, next));
}

function rateLimitsFrom(env: WorkerEnvironment): Result<RateLimits> {
  const { deviceRequests, otherRequests, failures } = DEFAULT_RATE_LIMITS;
  const requests = countFrom(env, "DEFWATCH_RATE_LIMIT", deviceRequests);
  if (!requests.ok) return requests;
  const wrongTokens = countFrom(env, "DEFWATCH_AUTH_FAILURE_LIMIT", failures);
  if (!wrongTokens.ok) return wrongTokens;
  return ok({
    deviceRequests: requests.value,
    otherRequests: requests.value * (otherRequests / deviceRequests),
    failures: wrongTokens.value,
  });
}

async function judgesFrom(env: WorkerEnvironment, ai?: AiBinding): Promise<Result<Deps["analysers"]>> {
  // Most runs have no judge, and should not pay for loading one.
  if (!(env.DEFWATCH_JUDGE_URL || env.DEFWATCH_JUDGE_MODEL || env.DEFWATCH_JUDGE_KEY)) return ok([]);
  const { judgeFromEnvironment } = await import("../analysis/judge/index.ts");
  const judge = judgeFromEnvironment(env, outbound, ai);
  return judge.ok ? ok(judge.value === undefined ? [] : [judge.value]) : judge;
}

async function analysersFrom(env: WorkerEnvironment, ai?: AiBinding): Promise<Result<Deps["analysers"]>> {
  const judges = await judgesFrom(env, ai);
  if (!judges.ok || !env.DEFWATCH_AGENT_SCAN_URL) return judges;
  const { agentScanAnalyser } = await import("../compat/analyser.ts");
  const service = agentScanAnalyser(env.DEFWATCH_AGENT_SCAN_URL, env.DEFWATCH_AGENT_SCAN_TOKEN, outbound);
  return service.ok ? ok([...judges.value, service.value]) : service;
}

type Host = {
  ai?: AiBinding;
  /** What the host keeps for the log's key, unless the settings name one. */
  logSecret?: string;
  /** Other instances may lack `logSecret`, and make their key from the admin token. */
  hasPeers?: boolean;
  /** What the worker may keep from one request for the next. */
  memoryBytes?: number;
};

/** It leaves the largest request room within Cloudflare's 128 MB. */
const SMALL_MEMORY = 12_000_000;

/** The admin token, if the settings leave the log's key to be made from it. */
export const tokenForLog = (env: WorkerEnvironment): string | undefined =>
  env.DEFWATCH_LOG_KEY?.trim() ? undefined : env.DEFWATCH_ADMIN_TOKEN?.trim() || undefined;

/** With no secret at all, the store is used without a log. */
async function withLog(store: Store, env: WorkerEnvironment, { logSecret, hasPeers }: Host): Promise<Result<Store>> {
  const named = env.DEFWATCH_LOG_KEY?.trim();
  if (named && named.length < LEAST_SECRET_LENGTH) {
    const message = `DEFWATCH_LOG_KEY is shorter than ${LEAST_SECRET_LENGTH} characters.`;
    return fail(failure("settings-invalid", message, "Set it to the output of: openssl rand -hex 32"));
  }
  const token = tokenForLog(env);
  const secret = named || logSecret || token;
  if (!secret) return ok(store);
  return ok(loggingStore(store, await logKeyFrom(secret, hasPeers ? token : undefined), () => new Date()));
}

/** What every host does with its settings once it has a store. */
export async function depsFrom(store: Store, env: WorkerEnvironment, host: Host = {}): Promise<Result<Deps>> {
  const logged = await withLog(store, env, host);
  if (!logged.ok) return logged;
  const analysers = await analysersFrom(env, host.ai);
  if (!analysers.ok) return analysers;
  const rateLimits = rateLimitsFrom(env);
  if (!rateLimits.ok) return rateLimits;
  const devicesPerToken = countFrom(env, "DEFWATCH_DEVICES_PER_TOKEN", DEFAULT_DEVICES_PER_TOKEN);
  if (!devicesPerToken.ok) return devicesPerToken;
  const osvUrl = env.DEFWATCH_OSV_URL ? checkBucketUrl(env.DEFWATCH_OSV_URL) : ok(undefined);
  if (!osvUrl.ok) return osvUrl;
  const singleSignOn = singleSignOnFrom(env);
  if (!singleSignOn.ok) return singleSignOn;
  const recent = new Recent(host.memoryBytes ?? SMALL_MEMORY);
  return ok({
    store: { ...stamping(logged.value), recent },
    now: () => new Date(),
    analysers: analysers.value,
    osvUrl: osvUrl.value,
    fetch: outbound,
    rateLimits: rateLimits.value,
    workload: new Workload((characters) => recent.giveWayTo(characters)),
    share: NO_SHARE,
    devicesPerToken: devicesPerToken.value,
    singleSignOn: singleSignOn.value,
  });
}

export function adminTokenFrom(env: WorkerEnvironment): Result<string> {
  const token = env.DEFWATCH_ADMIN_TOKEN?.trim();
  if (token && !/\s/.test(token)) return ok(token);
  const message =
    "DEFWATCH_ADMIN_TOKEN is not set to a token without spaces, and the worker never runs over HTTP without one.";
  return fail(
    failure("settings-invalid", message, "Set it to a long random value, such as the output of: openssl rand -hex 32"),
  );
}
