import { BlockList, isIP } from "node:net";
import { fail, failure, ok, type Result } from "../../../shared/failure.ts";
import { isLoopback } from "../../../shared/http/loopback.ts";
import type { Environment } from "../machine.ts";
import { bareHost, isListed } from "./guard.ts";

function isInSubnet(host: string, address: string, bits: number): boolean {
  const family = isIP(address);
  if (family === 0 || bits > (family === 4 ? 32 : 128)) return false;
  const subnet = new BlockList();
  subnet.addSubnet(address, bits, family === 4 ? "ipv4" : "ipv6");
  return isListed(subnet, host);
}

function isExemptedBy(entry: string, url: URL): boolean {
  if (entry === "*") return true;
  const host = bareHost(url.hostname);
  const [, address, bits] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  if (address) return isInSubnet(host, address, Number(bits));

  const [, name = entry, port] = (isIP(entry) === 0 && /^(.+):(\d+)$/.exec(entry)) || [];
  if (port && port !== (url.port || (url.protocol === "https:" ? "443" : "80"))) return false;
  const domain = bareHost(name.replace(/^\*?\./, ""));
  return host === domain || host.endsWith(`.${domain}`);
}

function isProxyUrl(address: string): boolean {
  try {
    // The credentials are decoded before use, which a bare percent sign makes impossible.
    decodeURIComponent(address);
    return /^https?:$/.test(new URL(address).protocol);
  } catch {
    return false;
  }
}

/** The proxy that the environment names for a URL, if any. A proxy cannot reach this machine's loopback. */
export function proxyFor(url: URL, env: Environment): Result<URL | undefined> {
  const exemptions = (env.no_proxy || env.NO_PROXY || "").split(/[\s,]+/).filter(Boolean);
  if (isLoopback(url.hostname) || exemptions.some((entry) => isExemptedBy(entry, url))) return ok(undefined);

  const schemes = url.protocol === "https:" ? ["https", "http", "all"] : ["http", "all"];
  const name = schemes.flatMap((each) => [`${each}_proxy`, `${each.toUpperCase()}_PROXY`]).find((each) => env[each]);
  if (name === undefined) return ok(undefined);

  const value = env[name]?.trim() ?? "";
  const address = value.includes("://") ? value : `http://${value}`;
  if (isProxyUrl(address)) return ok(new URL(address));
  return fail(
    failure(
      "settings-invalid",
      `${name} is not the URL of an HTTP or HTTPS proxy.`,
      `Set ${name} to something like http://proxy.example:3128, with any password percent-encoded.`,
    ),
  );
}
