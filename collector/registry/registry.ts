import type { Result } from "../../shared/failure.ts";
import type { Environment } from "../machine/machine.ts";
import type { Requirement } from "./requirements.ts";

/** How a registry is reached, by the user's settings. `authorizationFor` gives the header for one URL, if any. */
export type Access = {
  env: Environment;
  caFile?: string | undefined;
  authorizationFor: (url: URL) => string | undefined;
  /** What to do when the registry asks for credentials. */
  signIn: string;
};

export type Digest = { algorithm: string; hex: string };

/** One version of a package, and the file that an installer would take for it here. */
export type Release = {
  version: string;
  url: string;
  fileName: string;
  /** Absent if the registry gives none. */
  digest?: Digest | undefined;
  /** Why its publisher deprecated or yanked it. */
  withdrawn?: string | undefined;
  /** It asks for another Node than this one. */
  isForOtherEngine?: boolean;
  /** What the registry tells an installer to fetch with it, which its own files need not say. */
  requirements?: () => Requirement[];
  /** Its own files choose the versions of its dependencies. */
  hasShrinkwrap?: boolean;
  /** How many files the version has for other platforms. */
  otherBuilds?: number;
};

/** `releases` are in rising order, and `tags` are npm's. */
export type Listing = { host: string; releases: Release[]; tags: Record<string, string> };

export type Get = (url: string, accept: string) => Promise<Result<Page | undefined>>;

/** `url` is where it was found, after any redirect. */
export type Page = { url: string; type: string; bytes: Buffer };

/** Registries with the same `address` can share connections. */
export type Registry = { address: string; access: Access; list: (get: Get) => Promise<Result<Listing>> };

export const basicAuthorization = (user: string, password: string): string =>
  `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}`;
