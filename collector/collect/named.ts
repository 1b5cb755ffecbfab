import { groupsOf } from "../../shared/data/collections.ts";
import { canonicalJson } from "../../shared/data/json.ts";
import { fail, failure, ok, type Result } from "../../shared/failure.ts";
import { discover } from "../discovery/index.ts";
import type { FoundServer } from "../discovery/types.ts";
import type { Machine } from "../machine/machine.ts";
import { redactorFor } from "../redact/index.ts";
import { someOf } from "../terminal/words.ts";

export type ServerName = { name: string; targets: string[] };

export const isTargetItself = (name: string): boolean => /^(https?|sse|streamable-https?|npm|pypi|oci):/.test(name);

/**
 * The entries that a name stands for. It fails if they differ, since a cloned project can reuse the name of a server
 * that the user trusts.
 */
export async function serversNamed(
  machine: Machine,
  { name, targets }: ServerName,
): Promise<Result<[FoundServer, ...FoundServer[]]>> {
  const isTarget = targets.length === 0 && isTargetItself(name);
  const found = await discover(machine, { targets: isTarget ? [name] : targets, skills: false, allUsers: false });
  const named = found.servers.filter(({ place }) => isTarget || place.name === name);
  const usable = named.filter(({ connection, saved }) => connection.ok && saved === undefined);
  const [alike, different] = groupsOf(usable.length > 0 ? usable : named, ({ launch }) => canonicalJson(launch));
  const labelOf = (server: FoundServer, part: "name" | "source"): string =>
    redactorFor(server).label(server.place[part]);

  if (alike === undefined) {
    const names = found.servers.map((server) => labelOf(server, "name"));
    const next = names.length > 0 ? `The servers here are ${someOf(names, 12)}.` : "See `defwatch doctor`.";
    return fail(failure("not-found", `No server named ${name} is configured.`, next));
  }
  if (different === undefined) return ok(alike);
  const sources = named.map((server) => labelOf(server, "source"));
  const message = `Different servers are named ${name}, in ${someOf(sources, 6)}.`;
  return fail(failure("usage", message, "Add the config file that you mean after the name."));
}
