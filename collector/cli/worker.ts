import { join } from "node:path";
import { fail, failure, ok, type Result } from "../../shared/failure.ts";
import { isTokenShaped, workerUrl } from "../fleet/address.ts";
import { markEnrolled } from "../fleet/membership.ts";
import { LOCAL_WORKER, loadSettings, type Settings } from "../fleet/settings.ts";
import { createClient, EMBEDDED_URL, type WorkerClient } from "../send/client.ts";
import { makePrivateFolder } from "../state/files.ts";
import type { Action, Outcome } from "./command.ts";
import type { Context } from "./context.ts";
import type { WorkerHosts } from "./hosts.ts";
import type { WorkerFlags } from "./options.ts";

export type WorkerChoice =
  | { kind: "remote"; url: string; token?: string; isEnrolled?: boolean }
  | { kind: "embedded"; file: string; hosts: WorkerHosts };

type Connection = { client: WorkerClient; close(): Promise<void> };

/** As `db`, a built-in worker that leaves nothing behind. */
export const IN_MEMORY = ":memory:";

export const COLLECTOR_ONLY = failure(
  "usage",
  "This build of defwatch is the collector alone, with no worker in it.",
  "Run `defwatch enroll`, name a worker with --worker URL or DEFWATCH_WORKER_URL, or install the full package.",
);

export const historyFile = ({ stateFolder }: Context): string => join(stateFolder, "history.db");

function remoteWorker(address: string, settings: Settings): Result<WorkerChoice> {
  const url = workerUrl(address);
  if (!url.ok) return url;
  const token = settings.tokenFor(url.value);
  if (token === undefined && !settings.membership.ok) return settings.membership;
  if (token !== undefined && !isTokenShaped(token.value)) {
    return fail(failure("usage", "DEFWATCH_TOKEN holds a character that no token has.", "Copy the token again."));
  }
  return ok({ kind: "remote", url: url.value, token: token?.value, isEnrolled: token?.from === "enrolment" });
}

/** Undefined if the settings leave it to the built-in worker. */
function configuredWorker(context: Context, flags: WorkerFlags): Result<WorkerChoice | undefined> {
  const settings = loadSettings(context, flags);
  const { worker, userFile, membership } = settings;
  // Going on without a file that may name a worker would record the scan in the wrong history.
  if (!userFile.content.ok && worker?.from !== "flag" && worker?.from !== "environment") return userFile.content;
  if (worker === undefined) return membership.ok ? ok(undefined) : membership;
  if (worker.value === LOCAL_WORKER) return ok(undefined);
  const named = remoteWorker(worker.value, settings);
  const hasToken = named.ok && named.value.kind === "remote" && named.value.token !== undefined;
  if (worker.from !== "admin-file" || hasToken) return named;
  // The admin's file says where to enrol. Until that has happened, its worker would refuse everything.
  if (!membership.ok) return membership;
  return membership.value ? remoteWorker(membership.value.worker, settings) : ok(undefined);
}

/** Which worker the settings name. Nothing is opened or contacted. */
export function chooseWorker(context: Context, flags: WorkerFlags): Result<WorkerChoice> {
  const configured = flags.db === undefined ? configuredWorker(context, flags) : ok(undefined);
  if (!configured.ok) return configured;
  if (configured.value !== undefined) return ok(configured.value);
  return context.hosts
    ? ok({ kind: "embedded", file: flags.db ?? historyFile(context), hosts: context.hosts })
    : fail(COLLECTOR_ONLY);
}

export const urlOf = (choice: WorkerChoice): string => (choice.kind === "remote" ? choice.url : EMBEDDED_URL);

/** Whether the worker is asked with the token that enrolling gave, which cannot decide. */
export function actsAsDevice(context: Context, flags: WorkerFlags): boolean {
  const choice = chooseWorker(context, flags);
  return choice.ok && choice.value.kind === "remote" && choice.value.isEnrolled === true;
}

async function connect(context: Context, choice: WorkerChoice, flags: WorkerFlags): Promise<Result<Connection>> {
  const { env, user } = context.machine;
  // A header holds no text beyond ASCII, and a user's name may.
  const actor = { "x-defwatch-actor": /^[ -~]*$/.test(user) ? user : encodeURIComponent(user) };
  if (choice.kind === "remote") {
    const { url, token } = choice;
    if (choice.isEnrolled) markEnrolled(context.stateFolder);
    const { createNetwork } = await import("../network/index.ts");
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
  const worker = await choice.hosts.embed({ file: choice.file, env });
  if (!worker.ok) return worker;
  const { fetch } = worker.value;
  const client = createClient({ url: EMBEDDED_URL, fetch, headers: actor, compress: false });
  return ok({ client, close: () => worker.value.close() });
}

/** For a command that must go on without the worker: it is opened when asked, and again if that failed. */
export function standingConnection(context: Context, choice: WorkerChoice, flags: WorkerFlags): Connection {
  let opening: Promise<Result<Connection>> | undefined;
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

/** An action that talks to the worker from start to end. */
export const workerAction =
  <Input>(
    act: (context: Context, input: Input, client: WorkerClient) => Promise<Outcome>,
  ): Action<Input & WorkerFlags> =>
  (context, input) =>
    withWorker(context, input, (client) => act(context, input, client));
