import type { Failure } from "../../shared/failure.ts";
import { arrivingFrom } from "../access/rate-limit.ts";
import { cannotListen, urlOf } from "./address.ts";
import type { WorkerEnvironment } from "./configure.ts";
import { hostCheck } from "./host-check.ts";
import { openSelfHosted } from "./self-hosted.ts";

declare const Deno: {
  env: { get: (name: string) => string | undefined };
  exit: (code: number) => never;
  serve: (
    options: { hostname: string; port: number; onListen: (address: { port: number }) => void },
    handler: (request: Request, connection: { remoteAddr: { hostname: string } }) => Response | Promise<Response>,
  ) => unknown;
};

// Variables are read one by one, so that `--allow-env='DEFWATCH_*'` is enough.
const env = new Proxy<WorkerEnvironment>(
  {},
  { get: (_, name) => (typeof name === "string" ? Deno.env.get(name) : undefined) },
);

function stop({ message, next }: Failure): never {
  console.error(`${message}\n${next}`);
  return Deno.exit(3);
}

const worker = await openSelfHosted(env.DEFWATCH_DB || "data/history.db", env);
if (!worker.ok) stop(worker.failure);
const { app, generatedToken } = worker.value;
const hostname = env.DEFWATCH_HOST || "127.0.0.1";
const refusalOf = hostCheck(hostname, env);

function onListen({ port }: { port: number }): void {
  if (generatedToken)
    console.error(`Admin token for this run (set DEFWATCH_ADMIN_TOKEN to keep one): ${generatedToken}`);
  console.log(`Listening on ${urlOf(hostname, port)}`);
}

try {
  Deno.serve(
    { hostname, port: Number(env.DEFWATCH_PORT || 8787), onListen },
    (request, { remoteAddr }) => refusalOf(request) ?? app.fetch(arrivingFrom(remoteAddr.hostname, request)),
  );
} catch (error) {
  stop(cannotListen(error, "DEFWATCH_PORT or DEFWATCH_HOST, one that --allow-net names"));
}
