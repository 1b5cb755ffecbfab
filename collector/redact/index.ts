import { type Reviser, reviserOf } from "../../shared/redaction/revisions.ts";
import { credentialsAmong } from "../../shared/redaction/text.ts";
import type { Definition, Launch } from "../../shared/wire/definition.ts";
import type { Collection } from "../../shared/wire/snapshot.ts";
import type { FoundServer } from "../discovery/types.ts";
import type { Environment, Machine } from "../machine/machine.ts";
import { type Redacted, redactCollection } from "./collection.ts";
import type { ServerOutcome } from "./observation.ts";
import { createRedactor } from "./redactor.ts";
import { numbersIn } from "./revisions.ts";
import { configuredValues } from "./secrets.ts";

export type ServerRedactor = {
  /** For the server's stderr, and for logs and errors about it. */
  text(line: string): string;
  /** For what it says that will be analysed, and for text of ours: only credentials go. */
  prose(text: string): string;
  /** For its name and the path of its config file. */
  label(text: string): string;
  /** One of its definitions, as `redactCollection` gives it. The caller bounds depth. */
  definition(definition: Definition): Definition;
  /** Its launch settings as configured. Absent for a saved tool list. */
  launch(): Launch | undefined;
};

/** `extraSecrets` are credentials presented beyond the configured ones; `env` is what the server may inherit. */
export function redactorFor(
  found: FoundServer,
  extraSecrets: string[] = [],
  env: Environment = process.env,
): ServerRedactor {
  const secrets = configuredValues(found, extraSecrets);
  const { message, prose, label, launch, definition } = createRedactor(found.home, env, {
    configured: () => secrets,
  });
  return { text: message, prose, label, definition, launch: () => found.launch && launch(found.launch) };
}

/** The credentials that a server is configured with, without ordinary settings such as a region or a path. */
export const secretsOf = (found: FoundServer): string[] =>
  credentialsAmong(configuredValues(found, [])).map(({ value }) => value);

/** For readings that go into a device's history. */
export const revisionsIn = (stateFolder: string): Reviser => reviserOf(numbersIn(stateFolder));

/** One server by itself, as the proxy and the probe report it. */
export const redactServer = (
  server: ServerOutcome,
  { machine, stateFolder }: { machine: Machine; stateFolder: string },
): Redacted<Collection> =>
  redactCollection(
    { servers: [server], skills: [], sources: [], failures: [], revise: revisionsIn(stateFolder) },
    machine,
  );

/** For a message that belongs to no server. */
export const redactText = (text: string, machine: Machine): string =>
  createRedactor(machine.home, machine.env).message(text);
