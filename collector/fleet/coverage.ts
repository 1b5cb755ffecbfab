// The consent that comes with a fleet: its remote servers, and the commands in the admin's file.
import { resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import type { Result } from "../../shared/failure.ts";
import { withHome } from "../../shared/redaction/home.ts";
import { loadsCode } from "../../shared/redaction/names.ts";
import { Policy } from "../../shared/wire/access.ts";
import type { FoundServer } from "../discovery/types.ts";
import { readCache, writePrivateFile } from "../machine/state/files.ts";
import type { WorkerClient } from "../send/client.ts";
import type { AllowedCommand } from "../settings/files.ts";
import { fleetFile } from "../settings/membership.ts";
import type { Settings } from "../settings/settings.ts";

const SavedPolicy = z.object({
  version: z.literal(1),
  worker: z.string(),
  contactRemoteServers: z.boolean(),
  skipComponents: z.array(z.string()).default([]),
});

export function savePolicy(
  stateFolder: string,
  worker: string,
  { contactRemoteServers, skipComponents }: Pick<Policy, "contactRemoteServers" | "skipComponents">,
): void {
  writePrivateFile(
    fleetFile(stateFolder, "policy.json"),
    JSON.stringify({ version: 1, worker, contactRemoteServers, skipComponents }),
  );
}

/** What the last policy leaves out. */
export const skippedComponents = (stateFolder: string): string[] =>
  readCache(fleetFile(stateFolder, "policy.json"), SavedPolicy)?.skipComponents ?? [];

/** Whether the last policy from this worker allows contacting remote servers. With none saved, it does not. */
export function policyCoversRemote(stateFolder: string, worker: string): boolean {
  const saved = readCache(fleetFile(stateFolder, "policy.json"), SavedPolicy);
  return saved?.worker === worker && saved.contactRemoteServers;
}

/** Fetches and saves the policy. If the token is refused, the consent that came with enrolling is withdrawn. */
export async function refreshPolicy(client: WorkerClient, stateFolder: string): Promise<Result<Policy>> {
  const policy = await client.get("/v1/policy", Policy);
  if (policy.ok || policy.failure.code === "unauthenticated") {
    savePolicy(
      stateFolder,
      client.url,
      policy.ok ? policy.value : { contactRemoteServers: false, skipComponents: skippedComponents(stateFolder) },
    );
  }
  return policy;
}

const ANY_VALUE = "*";

/** The variables and folder must match too, since they can make the same command run other code. */
function isAllowedBy(rule: AllowedCommand, { launch, connection, home }: FoundServer): boolean {
  if (!connection.ok || connection.value.transport !== "stdio") return false;
  const { env, cwd } = connection.value;
  const isAllowedValue = ([name, value]: [string, string]): boolean =>
    Object.hasOwn(rule.env, name) && (rule.env[name] === ANY_VALUE ? !loadsCode(name) : rule.env[name] === value);
  return (
    launch?.command === rule.command &&
    isDeepStrictEqual(launch.args ?? [], rule.args) &&
    Object.entries(env).every(isAllowedValue) &&
    cwd === resolve(home, withHome(rule.cwd, home))
  );
}

/** Whether the fleet consents to a server. Never for a project's or plugin's, which could send a secret to any URL. */
export const fleetConsent =
  (settings: Pick<Settings, "allowCommands" | "remoteServersOff">, coversRemote: boolean) =>
  (server: FoundServer): boolean => {
    const { place, connection } = server;
    if (!connection.ok || (place.scope !== "user" && place.scope !== "system")) return false;
    if (connection.value.transport !== "stdio") return coversRemote && settings.remoteServersOff === undefined;
    return settings.allowCommands.some((rule) => isAllowedBy(rule, server));
  };
