// Only a request shows whether a server wished for a host or was taking its stand-in there. So the gateway itself
// listens to the start of one that it is going to refuse. Nothing is looked up, dialled or answered.
import type { Socket } from "node:net";
import { TLSSocket } from "node:tls";
import type { Destination } from "../../../shared/http/host-rule.ts";
import { isLoopback } from "../../../shared/http/loopback.ts";
import { WEB_PORTS } from "./gate.ts";
import { startsTls } from "./hello.ts";
import { type Carrier, openingOf } from "./tunnel.ts";

const MOST_BYTES = 65_536;
const LONGEST_MS = 2_000;
/** A body may follow its headers in another write. */
const PAUSE_MS = 50;

/** A program tries this machine's other ports to learn whether a helper of its own listens yet, so it is told at once. */
export const mayOverhear = ({ host, port }: Destination): boolean =>
  WEB_PORTS.includes(port) || !(isLoopback(host) || ["0.0.0.0", "[::]"].includes(host));

/** Reports the refusal with what the client said, and then ends the connection. */
export async function overhear(client: Socket, to: Destination, carrier: Carrier): Promise<void> {
  setTimeout(() => client.destroy(), LONGEST_MS).unref();
  const opening = await openingOf({ client });
  if (!client.readable) {
    client.destroy();
    return carrier.gate.refuse(to, opening.toString("latin1"));
  }
  const secureContext = startsTls(opening) ? carrier.certificateFor?.(to.host) : undefined;
  const readable = secureContext ? carrier.track(new TLSSocket(client, { isServer: true, secureContext })) : client;
  let sent = "";
  await new Promise<void>((stop) => {
    readable.on("end", stop).on("close", stop).resume();
    readable.once("data", () => setTimeout(stop, PAUSE_MS));
    readable.on("data", (chunk: Buffer) => {
      sent += chunk.toString("latin1");
      if (sent.length > MOST_BYTES) stop();
    });
  });
  carrier.gate.refuse(to, sent);
  readable.destroy();
}
