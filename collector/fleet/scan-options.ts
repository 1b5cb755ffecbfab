import type { Context } from "../cli/context.ts";
import type { WorkerFlags } from "../cli/options.ts";
import { type WorkerChoice, withConnection } from "../cli/worker.ts";
import type { CollectOptions } from "../scan/collect.ts";
import { loadSettings } from "./settings.ts";

/** Adds the settings files' timeout and, when the scan goes to this machine's fleet, the consent that a push has. */
export async function withFleetSettings<
  Input extends Pick<CollectOptions, "connect" | "preConsented" | "serverTimeout">,
>(context: Context, choice: WorkerChoice, input: Input & WorkerFlags): Promise<Input> {
  const settings = loadSettings(context, input);
  const options = { ...input, serverTimeout: settings.serverTimeout?.value };
  if (choice.kind !== "remote" || !choice.isEnrolled || !input.connect || input.preConsented) return options;
  const { fleetConsent, policyCoversRemote, refreshPolicy } = await import("./coverage.ts");
  await withConnection(context, choice, input, (client) => refreshPolicy(client, context.stateFolder));
  return { ...options, preConsented: fleetConsent(settings, policyCoversRemote(context.stateFolder, choice.url)) };
}
