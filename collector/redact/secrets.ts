import { launchSecrets } from "../../shared/redaction/launch.ts";
import { PLAIN_VALUE } from "../../shared/redaction/marker.ts";
import { isPath } from "../../shared/redaction/shape.ts";
import type { Secret } from "../../shared/redaction/span.ts";
import type { FoundServer } from "../discovery/types.ts";
import type { Environment } from "../machine/machine.ts";

function variableSecrets(variables: Environment): Secret[] {
  // A variable that holds a folder, such as `${workspaceFolder}`, is what makes a message about a file useful.
  const values = Object.entries(variables).flatMap(([name, value]) =>
    value === undefined || isPath(value) ? [] : [[name, value] as const],
  );
  return launchSecrets({ transport: "other", env: Object.fromEntries(values) });
}

/** One entry for each value, under the most telling kind. */
function distinct(secrets: Secret[]): Secret[] {
  const kinds = new Map<string, string>();
  for (const { value, kind } of secrets) {
    if ((kinds.get(value) ?? PLAIN_VALUE) === PLAIN_VALUE) kinds.set(value, kind);
  }
  return Array.from(kinds, ([value, kind]) => ({ value, kind }));
}

/** Every private value that a server is given: as configured, as expanded, and `presented` on its behalf. */
export const configuredValues = (found: FoundServer, presented: string[]): Secret[] =>
  distinct([
    ...(found.launch === undefined ? [] : launchSecrets(found.launch)),
    ...(found.connection.ok ? launchSecrets(found.connection.value) : []),
    ...variableSecrets(found.variables),
    ...presented.flatMap((token) => launchSecrets({ transport: "other", headers: { Authorization: token } })),
  ]);

const inherited = new WeakMap<Environment, Secret[]>();

/** The secret-looking variables of an environment, which a server may inherit and print. */
export function inheritedSecrets(env: Environment): Secret[] {
  const secrets = inherited.get(env) ?? variableSecrets(env).filter(({ kind }) => kind !== PLAIN_VALUE);
  inherited.set(env, secrets);
  return secrets;
}
