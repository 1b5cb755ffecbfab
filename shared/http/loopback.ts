/** As a URL writes them: `localhost`, 127.0.0.0/8, `::1`, and the IPv4 range in its IPv6 form. */
const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|\[::1\]|\[::ffff:7f[\da-f]{2}:[\da-f]{1,4}\])$/;

/**
 * Whether a name or address, with or without an IPv6 literal's brackets, is certain to be this machine. `localhost.`
 * and `name.localhost` are not: some resolvers ask the network about them.
 */
export function isLoopback(host: string): boolean {
  if (!/^[\w.:[\]]+$/.test(host)) return false;
  const url = `http://${host.includes(":") && !host.startsWith("[") ? `[${host}]` : host}`;
  return URL.canParse(url) && LOOPBACK.test(new URL(url).hostname);
}

/** Whether nobody on the network can read what is sent there: HTTPS, or plain HTTP that stays on this machine. */
export const isConfidential = (url: URL): boolean =>
  url.protocol === "https:" || (url.protocol === "http:" && isLoopback(url.hostname));
