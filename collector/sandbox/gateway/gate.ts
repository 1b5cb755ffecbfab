// Decides where a confined server may connect, and says what it tried.
import { covers, type Destination, type HostRule, isAddress, parseHostRule } from "../../../shared/http/host-rule.ts";
import { isLoopback } from "../../../shared/http/loopback.ts";
import type { Profile } from "../../../shared/wire/profile.ts";
import { isRefusedDestination } from "../../machine/network/guard.ts";
import { type Credential, concealing, type Swap, writingsOf } from "../broker/stand-ins.ts";

/** `port` is missing if only the name was looked up. `theft` means that the stand-in for `variable` was on its way. */
export type ConnectionReport = {
  host: string;
  port?: number;
  outcome: "allowed" | "refused" | "theft";
  variable?: string;
};

export type GateOptions = {
  profile: Profile;
  /** `learn` allows every host but a cloud's metadata service. A stand-in still goes only to its own. */
  mode?: "enforce" | "learn";
  /** Hosts that are allowed for now, besides the profile's. */
  approvedHosts?(): string[];
  onConnection?(report: ConnectionReport): void;
  /** Why something that was allowed, such as a connection, could not be used. */
  onProblem?(text: string): void;
};

type Place = Pick<ConnectionReport, "host" | "port">;

export type Gate = {
  /** Whether the place is allowed, at some port if it has none. Reports nothing. */
  allows(place: Place): boolean;
  /** As `allows`, and reports a refusal. `sent` is what came with the attempt. */
  admits(place: Place, sent?: string): boolean;
  refuse(place: Place, sent?: string): void;
  noteAllowed(destination: Destination): void;
  noteProblem(destination: Destination, text: string): void;
  /** The credentials that belong to a destination. */
  credentialsOf(destination: Destination): Credential[];
  /** Whether `sent` holds a stand-in that belongs elsewhere, which is reported. */
  catchesTheft(place: Place, sent: string): boolean;
  /** The length of the longest way to write a stand-in. */
  reach: number;
  /** Empty if nothing is brokered. */
  conceal: Swap[];
};

export const WEB_PORTS = [80, 443];

/** Names below `localhost` are this machine by definition (RFC 6761), so they are never looked up. */
export const isLocal = (host: string): boolean => isLoopback(host) || (!isAddress(host) && /\.localhost$/.test(host));

export const hostsIn = ({ hosts, broker }: Profile): string[] => [...hosts, ...broker.map(({ host }) => host)];

export const rulesOf = (hosts: string[] = []): HostRule[] => hosts.flatMap((text) => parseHostRule(text) ?? []);

export function createGate(options: GateOptions, credentials: Credential[]): Gate {
  const { profile, mode, approvedHosts, onConnection, onProblem } = options;
  const rules = rulesOf(hostsIn(profile));
  const watched = credentials.map((credential) => ({ ...credential, writings: writingsOf(credential.standIn) }));
  const isAt = (hosts: typeof rules, { host, port }: Place): boolean =>
    hosts.some((rule) => covers(rule, { host, port: port ?? rule.port ?? 0 }));

  function catchesTheft(place: Place, sent: string): boolean {
    const stolen = watched.find(
      ({ hosts, writings }) => !isAt(hosts, place) && writings.some((writing) => sent.includes(writing)),
    );
    if (stolen) onConnection?.({ ...place, outcome: "theft", variable: stolen.variable });
    return stolen !== undefined;
  }

  const allows = (place: Place): boolean =>
    isAt(rules, place) ||
    isAt(rulesOf(approvedHosts?.()), place) ||
    (mode === "learn" && !isRefusedDestination(place.host));

  function refuse(place: Place, sent = ""): void {
    if (!catchesTheft(place, `${place.host} ${sent}`)) onConnection?.({ ...place, outcome: "refused" });
  }

  return {
    allows,
    refuse,
    catchesTheft,
    admits(place, sent = "") {
      if (allows(place)) return !catchesTheft(place, `${place.host} ${sent}`);
      refuse(place, sent);
      return false;
    },
    noteAllowed: (destination) => onConnection?.({ ...destination, outcome: "allowed" }),
    noteProblem: ({ host, port }, text) => onProblem?.(`The server's connection to ${host}:${port} failed: ${text}`),
    credentialsOf: (destination) => credentials.filter(({ hosts }) => isAt(hosts, destination)),
    reach: Math.max(0, ...watched.flatMap(({ writings }) => writings.map(({ length }) => length))),
    conceal: concealing(credentials),
  };
}
