import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { setFlagsFromString } from "node:v8";
import { getRequestListener } from "@hono/node-server";
import { fail, ok, type Result } from "../../shared/failure.ts";
import { arrivingFrom } from "../access/rate-limit.ts";
import { cannotListen, urlOf } from "./address.ts";
import type { WorkerEnvironment } from "./configure.ts";
import { hostCheck } from "./host-check.ts";
import { openSelfHosted } from "./self-hosted.ts";

type ServeOptions = {
  port: number;
  host: string;
  db: string;
  env: WorkerEnvironment;
  adminName?: string;
  keyFolder?: string;
};
type RunningWorker = { url: string; generatedToken?: string; close: () => Promise<void> };

export async function serveWorker({ port, host, db, env, ...options }: ServeOptions): Promise<Result<RunningWorker>> {
  const worker = await openSelfHosted(db, env, options);
  if (!worker.ok) return worker;
  const { app, generatedToken, close } = worker.value;
  // On a machine with much memory, V8 lets garbage grow to three times what is in use before it collects it.
  setFlagsFromString("--heap-growing-percent=50");
  const refusalOf = hostCheck(host, env);
  const server = createServer(
    getRequestListener(
      (request, node) =>
        refusalOf(request) ?? app.fetch(arrivingFrom(node.incoming.socket.remoteAddress, request), node),
    ),
  );
  // With Node's five seconds, a busy worker closes connections on which a request already waits, and a proxy that
  // keeps its own for a minute sends on closed ones.
  server.keepAliveTimeout = 65_000;
  // The reader of a refused body would keep it paused. The adapter could then not discard the rest, and would close
  // the connection half a second later, under whichever request a proxy had sent on it next.
  server.prependListener("request", (incoming, outgoing) =>
    outgoing.once("finish", () => incoming.removeAllListeners("data")),
  );
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    await close();
    return fail(cannotListen(error, "--port or --host"));
  }
  return ok({
    url: urlOf(host, (server.address() as AddressInfo).port),
    generatedToken,
    close: async () => {
      server.close();
      server.closeAllConnections();
      await close();
    },
  });
}
