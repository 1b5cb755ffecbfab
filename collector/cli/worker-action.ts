import type { Context } from "../context.ts";
import type { WorkerClient } from "../send/client.ts";
import { withWorker } from "../send/connection.ts";
import type { WorkerFlags } from "../settings/flags.ts";
import type { Action, Outcome } from "./command.ts";

/** An action that talks to the worker from start to end. */
export const workerAction =
  <Input>(
    act: (context: Context, input: Input, client: WorkerClient) => Promise<Outcome>,
  ): Action<Input & WorkerFlags> =>
  (context, input) =>
    withWorker(context, input, (client) => act(context, input, client));
