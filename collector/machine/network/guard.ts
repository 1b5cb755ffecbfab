import { BlockList, isIP } from "node:net";
import { type Failure, failure } from "../../../shared/failure.ts";

// A BlockList matches an IPv4 rule against the address's IPv4-mapped IPv6 form too.
const refused = new BlockList();
refused.addSubnet("169.254.0.0", 16);
refused.addAddress("100.100.100.200");
refused.addSubnet("fe80::", 10, "ipv6");
refused.addAddress("fd00:ec2::254", "ipv6");
// The same IPv4 destinations behind a NAT64 gateway, and in the obsolete IPv4-compatible form.
for (const prefix of ["64:ff9b::", "::"]) {
  refused.addSubnet(`${prefix}a9fe:0`, 112, "ipv6");
  refused.addAddress(`${prefix}6464:64c8`, "ipv6");
}

/** Refused by name as well, because behind a proxy we never learn what a name resolves to. */
const METADATA_NAMES = new Set(["metadata.google.internal", "metadata.goog", "instance-data.ec2.internal"]);

/** A host as resolvers and lists write it: without an IPv6 literal's brackets and zone, or a name's final dot. */
export const bareHost = (host: string): string => host.toLowerCase().replace(/^\[|\]$|%.*|\.$/g, "");

export function isListed(list: BlockList, host: string): boolean {
  const family = isIP(host);
  return family !== 0 && list.check(host, family === 4 ? "ipv4" : "ipv6");
}

/** Whether a name or address is link-local or a cloud's metadata service, which hands out the machine's credentials. */
export const isRefusedDestination = (host: string): boolean =>
  METADATA_NAMES.has(bareHost(host)) || isListed(refused, bareHost(host));

export const destinationRefused = (host: string, address = host): Failure =>
  failure(
    "destination-refused",
    `${host} ${address === host ? "is" : `resolves to ${address},`} a link-local or cloud-metadata destination, so it was not contacted.`,
    "Find out who configured this URL: such addresses hand out a machine's cloud credentials.",
  );
