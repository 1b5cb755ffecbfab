// What a package asks an installer to fetch with it, and how npm's manifests say so.
import { objectAt } from "../../shared/data/json-fields.ts";
import { unaliased } from "../../shared/packages/named.ts";
import type { AdvisedEcosystem } from "../../shared/wire/advisory.ts";

export type Requirement = {
  ecosystem: AdvisedEcosystem;
  name: string;
  /** A version, a range or one of npm's tags. Absent for any version. */
  range?: string | undefined;
  extras?: string[];
  /** Why no registry can say what it is. It completes a sentence that starts with its name. */
  obstacle?: string | undefined;
  /** An install goes on without it if the registry does not have it. */
  isOptional?: boolean;
  /** It is installed into another environment than the rest, such as a build's or another Python's. */
  isApart?: boolean;
};

export const NOT_FROM_REGISTRY = "comes from a URL, a repository or a folder, and not from a registry";
export const NOT_UNDERSTOOD = "is asked for in a way that is not understood";

/** The name becomes part of an address, so it must not lead anywhere else. */
const NPM_NAME = /^(?:@[\w~-][\w.~-]{0,213}\/)?[\w~-][\w.~-]{0,213}$/;

export function npmRequirement(written: string, specifier: unknown = ""): Requirement {
  const { name, version = "" } = unaliased({ ecosystem: "npm", name: written, version: String(specifier).trim() });
  if (/[:/]|^\.|\.(?:tgz|tar|tar\.gz)$/.test(version)) return { ecosystem: "npm", name, obstacle: NOT_FROM_REGISTRY };
  if (!NPM_NAME.test(name) || typeof specifier !== "string")
    return { ecosystem: "npm", name, obstacle: NOT_UNDERSTOOD };
  return { ecosystem: "npm", name, range: version || undefined };
}

/** npm installs peers too, unless they are marked as optional. Of two entries with one name, the later kind wins. */
export function npmRequirements(manifest: unknown): Requirement[] {
  const [optional, notes] = [objectAt(manifest, "optionalDependencies"), objectAt(manifest, "peerDependenciesMeta")];
  const peers = Object.entries(objectAt(manifest, "peerDependencies")).filter(
    ([name]) => objectAt(notes, name).optional !== true,
  );
  return Object.entries({ ...Object.fromEntries(peers), ...objectAt(manifest, "dependencies"), ...optional }).map(
    ([name, specifier]) => ({ ...npmRequirement(name, specifier), isOptional: Object.hasOwn(optional, name) }),
  );
}
