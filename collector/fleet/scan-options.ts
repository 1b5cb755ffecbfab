import type { CollectOptions } from "../collect/collect.ts";
import type { Context } from "../context.ts";
import { withConnection } from "../send/connection.ts";
import type { WorkerFlags } from "../settings/flags.ts";
import { loadSettings } from "../settings/settings.ts";
import type { WorkerChoice } from "../settings/worker-choice.ts";

/** Adds the settings files' timeout and, when the scan goes to this machine's fleet, the consent that a push has. */
export async function withFleetSettings<
  Input extends Pick<CollectOptions, "connect" | "preConsented" | "serverTimeout">,
>(context: Context, choice: WorkerChoice, input: Input & WorkerFlags): Promise<Input> {
  const settings = loadSettings(context, input);
  const options = { ...input, serverTimeout: settings.serverTimeout?.value };
  if (choice.kind !== "remote" || !choice.isEnrolled) return options;
  const { fleetConsent, policyCoversRemote, refreshPolicy, skippedComponents } = await import("./coverage.ts");
  const { stateFolder } = context;
  const asksConsent = input.connect && !input.preConsented;
  if (asksConsent) await withConnection(context, choice, input, (client) => refreshPolicy(client, stateFolder));
  const consent = asksConsent && { preConsented: fleetConsent(settings, policyCoversRemote(stateFolder, choice.url)) };
  return { ...options, ...consent, skipComponents: skippedComponents(stateFolder) };
}
