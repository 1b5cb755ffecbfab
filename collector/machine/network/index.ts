import { lookup } from "node:dns/promises";
import type { Dispatcher, RequestInit as UndiciInit } from "undici";
import { type Failure, failure } from "../../../shared/failure.ts";
import type { Fetch } from "../../../shared/http/fetch.ts";
import type { Environment } from "../machine.ts";
import { type Dial, guardedConnector, pinnedDial, type Resolve } from "./connector.ts";
import { explainNetworkError, NetworkError } from "./errors.ts";
import { destinationRefused, isRefusedDestination } from "./guard.ts";
import { proxyFor } from "./proxy.ts";
import type { Trust } from "./trust.ts";

export { explainNetworkError };

type NetworkOptions = {
  env: Environment;
  skipTlsVerification?: boolean;
  /** A PEM file of authorities to trust, besides those that the environment names. */
  caFile?: string;
  resolve?: Resolve;
  dial?: Dial;
};

export type Network = {
  /** Follows no redirect. Pass what it throws to `explainNetworkError`. */
  fetch: Fetch;
  /** Drops every connection, so that the process can exit. */
  close(): Promise<void>;
};

type Route = { dispatcher: Dispatcher; trust: Trust };

async function openRoute(options: NetworkOptions, proxy: URL | undefined, usesTls: boolean): Promise<Route> {
  const { Agent, ProxyAgent, buildConnector } = await import("./undici.ts");
  const { loadTrust } = await import("./trust.ts");
  const trust = usesTls ? loadTrust(options.env, options.caFile) : { unusable: [] };
  // Parsing the authorities takes a tenth of a second, which each connection would otherwise spend again.
  const secureContext = trust.ca && (await import("node:tls")).createSecureContext({ ca: trust.ca });
  const tls = { secureContext, rejectUnauthorized: !options.skipTlsVerification };
  // Callers set their own deadlines, and an event stream may rightly stay silent for hours.
  const patience = { headersTimeout: 0, bodyTimeout: 0 };
  if (proxy) {
    // Company proxies commonly allow CONNECT to port 443 only, so plain HTTP is forwarded instead.
    const settings = { uri: proxy.href, requestTls: tls, proxyTls: tls, proxyTunnel: false };
    return { dispatcher: new ProxyAgent({ ...settings, ...patience }), trust };
  }
  const { resolve = (name) => lookup(name, { all: true }), dial = pinnedDial(buildConnector, tls) } = options;
  return { dispatcher: new Agent({ connect: guardedConnector(resolve, dial), ...patience }), trust };
}

/** Adds the proxy or the unusable certificate file to a failure that it may explain. */
function withSettings(reason: Failure, proxy: URL | undefined, { unusable }: Trust): Failure {
  if (reason.code === "certificate-untrusted" && unusable.length > 0) {
    return { ...reason, next: `No PEM certificate could be read from ${unusable.join(" or ")}. Correct that first.` };
  }
  if (reason.code !== "connection-failed" || !proxy) return reason;
  return failure(
    "connection-failed",
    `${reason.message} The request went through the proxy ${proxy.host}.`,
    "Check the address and credentials in HTTPS_PROXY or HTTP_PROXY, or add the host to NO_PROXY.",
  );
}

/** The collector's one way out, to MCP servers and to the worker. Nothing is loaded before the first request. */
export function createNetwork(options: NetworkOptions): Network {
  const routes = new Map<string, Promise<Route>>();

  function routeFor(url: URL, proxy: URL | undefined): Promise<Route> {
    const key = `${url.protocol}${proxy ?? ""}`;
    const route = routes.get(key) ?? openRoute(options, proxy, [url.protocol, proxy?.protocol].includes("https:"));
    routes.set(key, route);
    return route;
  }

  return {
    async fetch(address, init) {
      const url = new URL(address);
      if (isRefusedDestination(url.hostname)) throw new NetworkError(destinationRefused(url.hostname));
      const proxy = proxyFor(url, options.env);
      if (!proxy.ok) throw new NetworkError(proxy.failure);

      const { dispatcher, trust } = await routeFor(url, proxy.value);
      // The runtime's own fetch accepts only the dispatchers of the undici version that it was built with.
      const { fetch } = await import("./undici.ts");
      try {
        const response = await fetch(url, { ...(init as UndiciInit), dispatcher, redirect: "manual" });
        return response as unknown as Response;
      } catch (error) {
        if (init?.signal?.aborted) throw error;
        throw new NetworkError(withSettings(explainNetworkError(error, address), proxy.value, trust));
      }
    },
    async close() {
      const open = [...routes.values()];
      routes.clear();
      await Promise.all(open.map(async (route) => (await route).dispatcher.destroy()));
    },
  };
}
