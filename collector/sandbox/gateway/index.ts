// A confined server's only way out. It runs in defwatch's process, and is reached as an HTTP proxy, or, on Linux, at
// the address that the sandbox's name server gave for a host.
import type { Socket as DatagramSocket } from "node:dgram";
import { Agent, createServer, type IncomingMessage } from "node:http";
import type { Server, Socket } from "node:net";
import type { Duplex } from "node:stream";
import { covers, type Destination, parseHostRule } from "../../../shared/http/host-rule.ts";
import type { Environment } from "../../machine/machine.ts";
import { SHIM_HEADER } from "../inside/connect.ts";
import { createDialler } from "./dial.ts";
import { answerWith, forward, forwardUpgrade, type Route, textOf } from "./forward.ts";
import { createNames } from "./names.ts";
import { mayOverhear, overhear } from "./overhear.ts";
import { type Carrier, carry, type Tunnel } from "./tunnel.ts";

export type Gateway = {
  serveProxy(listener: Server): void;
  /** For clients that connect straight to a host's address. */
  serveDirect(listener: Server): void;
  serveNames(socket: DatagramSocket, isRouted: boolean): void;
  close(): void;
};

type GatewayOptions = Pick<Carrier, "gate" | "certificateFor"> & {
  env: Environment;
  /** What a client of the proxy must present, where other programs can reach it. */
  password?: string;
};

/** Of one listener. A server that opens more must not use up the files of the proxy that guards it. */
const MOST_CONNECTIONS = 512;

function destinationAt(authority: string, usualPort?: number): Destination | undefined {
  const { host, port = usualPort } = parseHostRule(authority) ?? {};
  return host && port && !host.startsWith("*") ? { host, port } : undefined;
}

export function createGateway({ gate, certificateFor, env, password }: GatewayOptions): Gateway {
  const [sockets, listeners] = [new Set<Socket>(), new Set<Server | DatagramSocket>()];
  const track = (socket: Socket): Socket => {
    sockets.add(socket.setNoDelay().on("error", () => {}));
    return socket.once("close", () => sockets.delete(socket));
  };
  const dialler = createDialler(gate, env, track);
  const names = createNames(gate);
  const http = createServer({ requestTimeout: 0, keepAliveTimeout: 0, maxHeaderSize: 65_536 });
  const carrier = { gate, dialler, track, certificateFor, serveHttp };
  const tunnels = new WeakMap<Socket, Omit<Route, "path">>();
  const proxied = new WeakMap<Socket, Omit<Route, "path">>();

  /** Keeps a connection to the host for as long as the client keeps its own. `first` is one that is open already. */
  function agentFor(client: Socket, to: Destination, isSecure: boolean, first?: Socket): Agent {
    const agent = new Agent({ keepAlive: true, maxSockets: 1 });
    const spare = first ? [first] : [];
    const open = async (): Promise<Socket | undefined> => {
      const ready = spare.pop();
      if (ready?.writable) return ready;
      const socket = await dialler.open(to);
      return socket && isSecure ? dialler.secure(socket, to) : socket;
    };
    agent.createConnection = (_options, done) =>
      void open().then((socket) => done?.(socket ? null : new Error("No connection."), socket as Duplex));
    client.once("close", () => {
      agent.destroy();
      first?.destroy();
    });
    return agent;
  }

  function serveHttp({ client, upstream, to, isSecure }: Tunnel): void {
    tunnels.set(client, { to, isSecure, agent: agentFor(client, to, isSecure, upstream) });
    http.emit("connection", client);
    client.resume();
  }

  const isKnown = ({ headers }: IncomingMessage): boolean =>
    password === undefined ||
    Buffer.from(headers["proxy-authorization"]?.slice("Basic ".length) ?? "", "base64")
      .toString()
      .endsWith(`:${password}`);

  /** Where a request goes, or the status that refuses it. */
  function routeOf(request: IncomingMessage): Route | 400 | 403 | 407 {
    const { socket: client, url = "" } = request;
    const [, scheme, authority = "", rest = url] = /^(https?):\/\/([^/?#]*)(.*)$/is.exec(url) ?? [];
    const isSecure = scheme?.toLowerCase() === "https";
    const path = /^[/*]/.test(rest) ? rest : `/${rest}`;
    const tunnel = tunnels.get(client);
    if (tunnel) return { ...tunnel, path };
    if (!isKnown(request)) return 407;
    const to = destinationAt(authority, isSecure ? 443 : 80);
    if (to === undefined) return 400;
    if (!gate.admits(to, textOf(request))) return 403;
    const last = proxied.get(client);
    const isSame = last !== undefined && last.isSecure === isSecure && covers(last.to, to);
    if (!isSame) last?.agent.destroy();
    const route = isSame ? last : { to, isSecure, agent: agentFor(client.setMaxListeners(0), to, isSecure) };
    proxied.set(client, route);
    return { ...route, path };
  }

  /** `tell` lets a client that is waiting for a verdict know it. */
  async function openTunnel(client: Socket, to: Destination, tell?: (isOpen: boolean) => void): Promise<void> {
    const upstream = await dialler.open(to);
    tell?.(upstream !== undefined);
    if (upstream) await carry({ client, upstream, to, isSecure: false }, carrier);
    else client.destroySoon();
  }

  /** Nothing that a server sends may end the process that guards it. */
  const safely = (client: Socket, work: () => unknown): void =>
    void (async () => work())().catch(() => client.destroy());

  http.on("request", (request, response) =>
    safely(request.socket, () => {
      const route = routeOf(request);
      return typeof route === "number" ? answerWith(response, route) : forward(request, response, route, gate);
    }),
  );
  http.on("upgrade", (request, client: Socket, early) =>
    safely(client, () => {
      const route = routeOf(request);
      if (early.length > 0) client.unshift(early);
      if (typeof route === "number") client.end(`HTTP/1.1 ${route} Refused\r\n\r\n`);
      else forwardUpgrade(request, client, route, gate);
    }),
  );
  http.on("connect", (request, client: Socket, early) =>
    safely(client, () => {
      const asked = destinationAt(request.url ?? "");
      // A client may look a name up by itself, and then ask for the address that it was given.
      const to = asked && { ...asked, host: names.hostAt(asked.host) };
      const shim = request.headers[SHIM_HEADER];
      const status = (line: string): string => `HTTP/1.1 ${line}\r\n\r\n`;
      if (to === undefined || tunnels.has(client)) return client.end(status("400 Bad Request"));
      if (!isKnown(request)) return client.end(status("407 Unauthorized\r\nProxy-Authenticate: Basic"));
      const sent = textOf(request);
      const isOverheard = certificateFor !== undefined && mayOverhear(to) && !gate.allows(to);
      const isRefused = isOverheard ? gate.catchesTheft(to, `${to.host} ${sent}`) : !gate.admits(to, sent);
      if (isRefused) return client.end(status("403 Refused by defwatch"));
      if (shim === "ask") return client.end(status("200 Allowed"));
      if (early.length > 0) client.unshift(early);
      const tell = (isOpen: boolean): void => void client.write(status(isOpen ? "200 Connected" : "502 Bad Gateway"));
      if (!isOverheard) return openTunnel(client, to, shim === "open" ? undefined : tell);
      if (shim !== "open") tell(true);
      return overhear(client, to, carrier);
    }),
  );

  function listen(listener: Server, onClient: (client: Socket) => void): void {
    listener.maxConnections = MOST_CONNECTIONS;
    listeners.add(listener.on("error", () => {}).on("connection", (client) => onClient(track(client))));
  }

  return {
    serveProxy: (listener) =>
      listen(listener, (client) => http.emit("connection", Object.assign(client, { allowHalfOpen: true }))),
    serveDirect: (listener) =>
      listen(listener, (client) => {
        const to = { host: names.hostAt(client.localAddress ?? ""), port: client.localPort ?? 0 };
        client.allowHalfOpen = true;
        safely(client, () => (gate.admits(to) ? openTunnel(client, to) : client.resetAndDestroy()));
      }),
    serveNames(socket, isRouted) {
      listeners.add(socket.on("error", () => {}));
      socket.on("message", (query, { port, address }) => {
        const reply = names.answer(query, isRouted);
        if (reply && port > 0) socket.send(reply, port, address);
      });
    },
    close() {
      for (const listener of listeners) listener.close();
      listeners.clear();
      for (const socket of sockets) socket.destroy();
    },
  };
}
