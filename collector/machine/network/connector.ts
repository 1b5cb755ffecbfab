import type { LookupAddress } from "node:dns";
import { isIP, type LookupFunction, type Socket } from "node:net";
import type { ConnectionOptions } from "node:tls";
import type { buildConnector } from "undici";
import { NetworkError } from "./errors.ts";
import { bareHost, destinationRefused, isRefusedDestination } from "./guard.ts";

export type Resolve = (hostname: string) => Promise<LookupAddress[]>;
/** Opens a socket to one of `addresses`. The target's name serves only to check its certificate. */
export type Dial = (target: buildConnector.Options, addresses: LookupAddress[]) => Promise<Socket>;

/** Node gives up on an address after 250 ms when there is another to try, which is too soon for a distant server. */
const ADDRESS_ATTEMPT_MS = 1_000;

export const pinnedDial =
  (build: typeof buildConnector, tls: Pick<ConnectionOptions, "secureContext" | "rejectUnauthorized">): Dial =>
  (target, addresses) =>
    new Promise((resolve, reject) => {
      const [first] = addresses;
      const lookup: LookupFunction = (_name, { all }, answer) =>
        all || !first ? answer(null, addresses) : answer(null, first.address, first.family);
      const connect = build({ ...tls, lookup, autoSelectFamilyAttemptTimeout: ADDRESS_ATTEMPT_MS });
      connect(target, (error, socket) => (error ? reject(error) : resolve(socket)));
    });

/** Resolves a name once and dials what was checked, so that a second answer from DNS cannot redirect the connection. */
export function guardedConnector(resolve: Resolve, dial: Dial): buildConnector.connector {
  async function connect(target: buildConnector.Options): Promise<Socket> {
    const host = bareHost(target.hostname);
    const family = isIP(host);
    const addresses = family === 0 ? await resolve(target.hostname) : [{ address: host, family }];
    const refused = addresses.find(({ address }) => isRefusedDestination(address));
    if (refused) throw new NetworkError(destinationRefused(host, refused.address));
    return dial(target, addresses);
  }
  return (target, done) => {
    connect(target).then(
      (socket) => done(null, socket),
      (error: Error) => done(error, null),
    );
  };
}
