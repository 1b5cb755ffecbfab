// How a skill or a component uses a package that its commands fetch, and which versions that may bring.
import type { Running } from "./running.ts";

/** From the weakest to the strongest. What is `unasked` is fetched before any model or person weighs it. */
export const USES = ["installed", "run", "unasked"] as const;

export type Used = Running & { use: (typeof USES)[number] };

/** Later than any release. A range that holds it has no end, and so holds whichever is the newest. */
export const FAR_FUTURE = "999999.0.0";

/**
 * Text names many packages that once had a hijacked release, long since removed, and `npx` takes the project's own copy
 * if there is one. Only what certainly fetches is held to the standard of a server.
 */
export const isLikeServer = ({ use, ecosystem }: Used): boolean =>
  use === "unasked" || (use === "run" && ecosystem !== "npm");

/** As bans see it. */
export const asStarted = (used: Used): Running =>
  isLikeServer(used) || used.ecosystem === "oci" || (used.version ?? "latest") !== "latest"
    ? used
    : { ...used, version: FAR_FUTURE };
