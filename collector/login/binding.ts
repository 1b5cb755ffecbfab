/** The URL that a token is bound to, ignoring only the host's case, a default port, a final slash and a fragment. */
export function bindingOf(url: string): string {
  const { origin, pathname, search } = new URL(url);
  return origin + pathname.replace(/\/$/, "") + search;
}
