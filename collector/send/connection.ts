import { fail, failure, ok, type Result } from "../../shared/failure.ts";
import type { Context } from "../context.ts";
import { makePrivateFolder } from "../machine/state/files.ts";
import type { WorkerFlags } from "../settings/flags.ts";
import { markEnrolled } from "../settings/membership.ts";
import { chooseWorker, IN_MEMORY, type WorkerChoice } from "../settings/worker-choice.ts";
import { createClient, EMBEDDED_URL, type WorkerClient } from "./client.ts";

type WorkerConnection = { client: WorkerClient; close(): Promise<void> };

export const urlOf = (choice: WorkerChoice): string => (choice.kind === "remote" ? choice.url : EMBEDDED_URL);

async function connect(context: Context, choice: WorkerChoice, flags: WorkerFlags): Promise<Result<WorkerConnection>> {
  const { env, user } = context.machine;
  // A header holds no text beyond ASCII, and a user's name may.
  const actor = { "x-defwatch-actor": /^[ -~]*$/.test(user) ? user : encodeURIComponent(user) };
  if (choice.kind === "remote") {
    const { url, token } = choice;
    if (choice.isEnrolled) markEnrolled(context.stateFolder);
    const { createNetwork } = await import("../machine/network/index.ts");
    const { fetch, close } = createNetwork({ env, skipTlsVerification: flags.skipSslVerify });
    const headers = token === undefined ? actor : { ...actor, authorization: `Bearer ${token}` };
    return ok({
      client: createClient({
        url,
        fetch,
        headers: { ...flags.workerHeaders, ...headers },
        compress: true,
        onRetryAfter: flags.onRetryAfter,
      }),
      close,
    });
  }
  const folder = choice.file === IN_MEMORY ? ok(undefined) : makePrivateFolder(context.stateFolder);
  if (!folder.ok) return folder;
  const worker = await choice.hosts.embed({ file: choice.file, env, keyFolder: context.stateFolder });
  if (!worker.ok) return worker;
  const { fetch } = worker.value;
  const client = createClient({ url: EMBEDDED_URL, fetch, headers: actor, compress: false });
  return ok({ client, close: () => worker.value.close() });
}

/** Connects on the first request, and again after a failure, for commands that must go on without the worker. */
export function lazyConnection(context: Context, choice: WorkerChoice, flags: WorkerFlags): WorkerConnection {
  let opening: Promise<Result<WorkerConnection>> | undefined;
  const underway = new Set<Promise<unknown>>();
  let isClosed = false;
  async function ask<T>(question: (client: WorkerClient) => Promise<Result<T>>): Promise<Result<T>> {
    if (isClosed) return fail(failure("cancelled", "The worker's connection is closed.", "Run the command again."));
    opening ??= connect(context, choice, flags);
    const opened = await opening;
    if (!opened.ok) {
      opening = undefined;
      return opened;
    }
    const answer = question(opened.value.client);
    underway.add(answer);
    return answer.finally(() => underway.delete(answer));
  }
  return {
    client: {
      url: urlOf(choice),
      get: (...request) => ask((client) => client.get(...request)),
      post: (...request) => ask((client) => client.post(...request)),
      delete: (...request) => ask((client) => client.delete(...request)),
    },
    async close() {
      isClosed = true;
      const opened = await opening;
      // A request to a remote worker can be dropped, but a database must not be closed under one.
      if (choice.kind === "embedded") await Promise.allSettled(underway);
      if (opened?.ok) await opened.value.close();
    },
  };
}

/** Opens the chosen worker for as long as `use` needs it. */
export async function withWorker<T>(
  context: Context,
  flags: WorkerFlags,
  use: (client: WorkerClient) => Promise<Result<T>>,
): Promise<Result<T>> {
  const choice = chooseWorker(context, flags);
  return choice.ok ? withConnection(context, choice.value, flags, use) : choice;
}

export async function withConnection<T>(
  context: Context,
  choice: WorkerChoice,
  flags: WorkerFlags,
  use: (client: WorkerClient) => Promise<Result<T>>,
): Promise<Result<T>> {
  const connection = await connect(context, choice, flags);
  if (!connection.ok) return connection;
  try {
    return await use(connection.value.client);
  } finally {
    await connection.value.close();
  }
}
