// How the proxy confines its server. That is known only once the worker has been asked, since a fleet may have a profile.
import { ok, type Result } from "../../shared/failure.ts";
import type { Grants } from "../../shared/wire/fleet-profile.ts";
import type { Connection, Sandbox } from "../inspect/types.ts";
import { configsOf, confinementOf } from "../sandbox/choice.ts";
import { withGrants } from "../sandbox/granted.ts";
import { openSandbox } from "../sandbox/index.ts";
import type { Sender } from "../send/snapshot.ts";
import type { ProxyFlags } from "../settings/proxy-flags.ts";
import { createConnectionRecorder, type Reporters } from "./connections.ts";
import type { Entry } from "./entry.ts";

type EnclosureOptions = Sender & Entry & { flags: ProxyFlags };

export type Enclosure = { connection: Connection; sandbox?: Sandbox; flush(): Promise<unknown> };

export async function enclose(
  options: EnclosureOptions,
  { checker, notes, redactor }: Reporters,
): Promise<Result<Enclosure>> {
  const { found, flags, machine } = options;
  // A sandboxed server inherits little, so it is given the variables that its entry names.
  const connection = found.connection.ok ? found.connection.value : options.connection;
  const unconfined = ok({ connection: options.connection, flush: async () => {} });
  if (connection.transport !== "stdio") return unconfined;

  const own = confinementOf(flags);
  const grants = (): Grants | undefined => (flags.observe && !own ? undefined : checker.grants());
  const fleetProfile = grants()?.profile;
  const isLearning = flags.learn === true && fleetProfile === undefined;
  const how = withGrants(own ?? (isLearning ? confinementOf({ sandbox: true }) : undefined), grants, found, machine);
  if (how === undefined) return unconfined;

  const recorder = createConnectionRecorder({ checker, notes, redactor });
  const confinement = { ...how, ...recorder, inherited: machine.env, configs: configsOf(found, machine) };
  if (isLearning) {
    const { learn } = await import("../sandbox/learn/index.ts");
    const holdsSecret = (host: string): boolean => redactor().prose(host) !== host;
    const learner = await learn(options, confinement, {
      place: found.place,
      connection,
      holdsSecret,
      onUnsaved: notes.problem,
    });
    if (!learner.ok) return learner;
    const { sandbox, saved } = learner.value;
    return ok({ connection, sandbox, flush: () => Promise.all([recorder.flush(), saved()]) });
  }
  const sandbox = await openSandbox(options, confinement);
  if (!sandbox.ok) return sandbox;
  if (fleetProfile) checker.enforcing(fleetProfile.id);
  return ok({ connection, sandbox: sandbox.value, flush: recorder.flush });
}
