import { type Failure, failure } from "../../shared/failure.ts";
import { arrivingFrom } from "../access/rate-limit.ts";
import { cannotListen, urlOf } from "./address.ts";
import { adminTokenFrom, type WorkerEnvironment } from "./configure.ts";
import { hostCheck } from "./host-check.ts";
import { openSelfHosted } from "./self-hosted.ts";

type Address = { hostname?: string; port: number };

declare const Deno: {
  env: { get: (name: string) => string | undefined };
  permissions: { querySync: (permission: { name: string; variable?: string; path?: string }) => { state: string } };
  exit: (code: number) => never;
  cron?: (name: string, schedule: string, handler: () => Promise<void>) => unknown;
  serve: (
    options: { hostname: string; port: number; onListen: (address: Address) => void },
    handler: (request: Request, connection: { remoteAddr: Partial<Address> }) => Response | Promise<Response>,
  ) => unknown;
};

// Variables are read one by one, so that `--allow-env='DEFWATCH_*'` is enough.
const env = new Proxy<WorkerEnvironment>(
  {},
  { get: (_, name) => (typeof name === "string" ? Deno.env.get(name) : undefined) },
);

const isOnDeploy =
  Deno.permissions.querySync({ name: "env", variable: "DENO_DEPLOY" }).state === "granted" && Boolean(env.DENO_DEPLOY);

// Deno Deploy stops an idle instance, and any timer with it. It finds a job only if the top level declares it.
Deno.cron?.("defwatch maintenance", "* * * * *", async () => {
  const worker = await opening;
  if (isOnDeploy && worker.ok) await worker.value.tick();
});

function stop({ message, next }: Failure): never {
  console.error(`${message}\n${next}`);
  return Deno.exit(3);
}

const NEEDS_POSTGRES = failure(
  "settings-invalid",
  "Deno Deploy gives each instance a disk of its own and then discards it, so a SQLite file would lose the history.",
  "Assign a Postgres database to the app, or set DEFWATCH_DB to a postgres:// URL.",
);

/** Instances come and go, so they need a database and an admin token that outlast them. */
function databaseOnDeploy(): string {
  const [token, db = ""] = [adminTokenFrom(env), env.DEFWATCH_DB || env.DATABASE_URL];
  if (!token.ok) stop(token.failure);
  return /^postgres(ql)?:/i.test(db) ? db : stop(NEEDS_POSTGRES);
}

const DATA = "data";
const hasDisk =
  !isOnDeploy &&
  ["read", "write"].every((name) => Deno.permissions.querySync({ name, path: DATA }).state === "granted");

const db = isOnDeploy ? databaseOnDeploy() : env.DEFWATCH_DB || `${DATA}/history.db`;
const opening = openSelfHosted(db, env, { hasOwnSchedule: isOnDeploy, keyFolder: hasDisk ? DATA : undefined });
const worker = await opening;
if (!worker.ok) stop(worker.failure);
const { app, generatedToken } = worker.value;
// There the platform chooses the address, and routes only the app's own names to it.
const hostname = env.DEFWATCH_HOST || (isOnDeploy ? "0.0.0.0" : "127.0.0.1");
const refusalOf = hostCheck(isOnDeploy ? "0.0.0.0" : hostname, env);

function onListen(address: Address): void {
  if (generatedToken)
    console.error(`Admin token for this run (set DEFWATCH_ADMIN_TOKEN to keep one): ${generatedToken}`);
  console.log(`Listening on ${urlOf(address.hostname ?? hostname, address.port)}`);
}

try {
  Deno.serve(
    { hostname, port: Number(env.DEFWATCH_PORT || 8787), onListen },
    (request, { remoteAddr }) => refusalOf(request) ?? app.fetch(arrivingFrom(remoteAddr.hostname, request)),
  );
} catch (error) {
  stop(cannotListen(error, "DEFWATCH_PORT or DEFWATCH_HOST, one that --allow-net names"));
}
