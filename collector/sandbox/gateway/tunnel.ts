// Carries one admitted connection. Its first bytes say whether it is TLS, HTTP or something else.
import type { Socket } from "node:net";
import { pipeline } from "node:stream";
import { type SecureContext, TLSSocket } from "node:tls";
import { canonicalHost, covers, type Destination } from "../../../shared/http/host-rule.ts";
import { watching } from "../broker/streams.ts";
import type { Dialler } from "./dial.ts";
import type { Gate } from "./gate.ts";
import { isWholeRecord, readHello, startsTls } from "./hello.ts";

/** `client` is the server's end, and `upstream` the host's. */
export type Tunnel = { client: Socket; upstream: Socket; to: Destination; isSecure: boolean };

export type Carrier = {
  gate: Gate;
  dialler: Dialler;
  track(socket: Socket): Socket;
  /** Present if something is brokered, which takes reading what is inside TLS. */
  certificateFor?(host: string): SecureContext;
  serveHttp(tunnel: Tunnel): void;
};

const HTTP_REQUEST = /^[A-Z-]{3,16} (?:\/|\* |https?:\/\/)/;

/** What the client says first, left to be read again. It is empty if the host speaks first, or either leaves. */
export function openingOf({ client, upstream }: { client: Socket; upstream?: Socket }): Promise<Buffer> {
  return new Promise((resolve) => {
    let bytes = Buffer.alloc(0);
    const finish = (): void => {
      client.pause().off("data", onData).off("end", finish).off("close", finish);
      upstream?.off("readable", finish).off("close", finish);
      if (bytes.length > 0 && client.readable) client.unshift(bytes);
      resolve(bytes);
    };
    const onData = (chunk: Buffer): void => {
      bytes = Buffer.concat([bytes, chunk]);
      if (!startsTls(bytes) || isWholeRecord(bytes)) finish();
    };
    client.on("data", onData).on("end", finish).on("close", finish).resume();
    upstream?.on("readable", finish).on("close", finish);
    if (client.destroyed) finish();
  });
}

export function drop({ client, upstream }: Pick<Tunnel, "client" | "upstream">): void {
  client.destroy();
  upstream.destroy();
}

/** Passes bytes both ways. `inbound` is what the host's bytes go through. */
export function splice(tunnel: Tunnel, gate: Gate, inbound: NodeJS.ReadWriteStream[] = []): void {
  const { client, upstream, to } = tunnel;
  const outbound = gate.reach > 0 ? [watching(gate.reach, (text) => gate.catchesTheft(to, text))] : [];
  const onDone = (error: Error | null): void => void (error && drop(tunnel));
  // A side that has finished sending may still be waiting for the answer.
  client.allowHalfOpen = true;
  upstream.allowHalfOpen = true;
  pipeline([client, ...outbound, upstream], onDone);
  pipeline([upstream, ...inbound, client], onDone);
}

/** A credential's own host may repeat it, and only from HTTP can it be removed. */
function carryUnread(tunnel: Tunnel, { gate }: Carrier, opening: Buffer): void {
  const [own] = gate.credentialsOf(tunnel.to);
  if (own === undefined) return void splice(tunnel, gate);
  const why = `${own.variable} is brokered for that host, so only HTTP/1.1 and WebSocket can reach it.`;
  if (opening.length > 0) gate.noteProblem(tunnel.to, why);
  drop(tunnel);
}

async function carryTls(tunnel: Tunnel, carrier: Carrier, opening: Buffer): Promise<void> {
  const { gate, dialler, certificateFor, track } = carrier;
  const { client } = tunnel;
  const hello = readHello(opening);
  const named = (hello?.names ?? []).map((name) => ({ ...tunnel.to, host: canonicalHost(name) ?? "invalid" }));
  // A client that asks for `localhost` arrives at its address, but checks the certificate for the name.
  const to = named.find((each) => covers(tunnel.to, each)) ?? tunnel.to;
  // Hosts that share an address are told apart by this name, so it must be the one that was admitted.
  const other = named.find((each) => !covers(to, each) && !gate.allows(each));
  if (hello === undefined || other !== undefined) {
    gate.refuse(other ?? to);
    return drop(tunnel);
  }
  const needsHttp2 = hello.protocols.includes("h2") && !hello.protocols.includes("http/1.1");
  if (certificateFor === undefined || needsHttp2) return carryUnread(tunnel, carrier, opening);

  const upstream = await dialler.secure(tunnel.upstream, to);
  if (upstream === undefined || client.destroyed) return drop(tunnel);
  const opened = track(new TLSSocket(client, { isServer: true, secureContext: certificateFor(to.host) }));
  return carry({ client: opened, upstream, to, isSecure: true }, carrier);
}

export async function carry(tunnel: Tunnel, carrier: Carrier): Promise<void> {
  const opening = await openingOf(tunnel);
  if (tunnel.client.destroyed || tunnel.upstream.destroyed) return drop(tunnel);
  if (startsTls(opening) && !tunnel.isSecure) return carryTls(tunnel, carrier, opening);
  if (HTTP_REQUEST.test(opening.toString("latin1", 0, 32))) return carrier.serveHttp(tunnel);
  carryUnread(tunnel, carrier, opening);
}
