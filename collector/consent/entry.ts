import { canonicalJson } from "../../shared/data/json.ts";
import { loadsCode } from "../../shared/redaction/names.ts";
import type { FoundServer } from "../discovery/types.ts";

/** Whether going ahead would start or contact anything. */
export const needsConsent = (server: FoundServer): boolean => server.saved === undefined && server.connection.ok;

/** The variables that the server would be given although its entry does not spell them out, as by an `envFile`. */
export function addedVariables({ launch, connection }: FoundServer): [name: string, value: string][] {
  if (!connection.ok || connection.value.transport !== "stdio") return [];
  return Object.entries(connection.value.env).filter(([name]) => !Object.hasOwn(launch?.env ?? {}, name));
}

/** The program or the origin that the entry comes to once its placeholders are filled in. */
export function destination({ connection }: FoundServer): string | undefined {
  if (!connection.ok) return undefined;
  if (connection.value.transport === "stdio") return connection.value.command;
  return URL.canParse(connection.value.url) ? new URL(connection.value.url).origin : undefined;
}

export const placeOf = ({ place }: FoundServer): string =>
  canonicalJson([place.user, place.source, place.project ?? null, place.name]);

/** What an answer is bound to. A variable's value may rotate, unless it decides what runs or who is contacted. */
export const entryOf = (server: FoundServer): string =>
  canonicalJson({
    place: placeOf(server),
    launch: server.launch,
    destination: destination(server),
    added: Object.fromEntries(addedVariables(server).map(([name, value]) => [name, loadsCode(name) ? value : null])),
  });

/** Equal for servers that are configured alike and would run alike, wherever they are listed. */
export const configurationOf = ({ launch, connection }: FoundServer): string => canonicalJson([launch, connection]);
