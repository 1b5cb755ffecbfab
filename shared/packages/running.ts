// Which packages a server runs now, and which versions of them its next start may fetch.
import { uniqueBy } from "../data/collections.ts";
import { perObject } from "../data/memo.ts";
import type { PackageRef } from "../launch/package-ref.ts";
import type { Launch } from "../wire/definition.ts";
import type { ResolvedPackage } from "../wire/package.ts";
import { canonicalName, type PackageName, packageKey } from "./name.ts";
import { packagesOfLaunch } from "./named.ts";
import { exactVersion, inRange, isRange, type Match } from "./versions.ts";

export type Running = PackageName & {
  /** The resolved version, or else what the launch says: a version, a range, a tag or nothing. */
  version?: string;
  /** An image's, which a tag says nothing about. */
  digest?: string;
  /** The range within which the runner may fetch a newer version than the resolved one. */
  upgrades?: string;
};

function upgradesOf({ ecosystem, version: written = "" }: PackageRef, resolved: ResolvedPackage): string | undefined {
  const from = exactVersion(ecosystem, resolved.version);
  const isFetched = resolved.resolvedFrom.endsWith("-cache") && exactVersion(ecosystem, written) === undefined;
  if (from === undefined || !isFetched) return undefined;
  if (!isRange(ecosystem, written)) return `>=${from}`;
  return ecosystem === "npm"
    ? written
        .split("||")
        .map((part) => `${part} >=${from}`)
        .join(" || ")
    : `${written},>=${from}`;
}

const namedIn = perObject((launch: Launch): Running[] => {
  const named = packagesOfLaunch(launch).map((ref) => ({ ...ref, name: canonicalName(ref.ecosystem, ref.name) }));
  return uniqueBy(named, (each) => `${packageKey(each)}@${each.version}`);
});

/** Every package that the launch's commands fetch, wrappers and bridges included, and the one that it resolved to. */
export function packagesRunning(launch: Launch | undefined, resolved?: ResolvedPackage): Running[] {
  const distinct = launch ? [...namedIn(launch)] : [];
  if (resolved === undefined || resolved.ecosystem === "local") return distinct;
  const own = { ecosystem: resolved.ecosystem, name: canonicalName(resolved.ecosystem, resolved.name) };
  const asNamed = distinct.findLast((each) => packageKey(each) === packageKey(own));
  const running: Running = {
    ...own,
    version: resolved.version ?? asNamed?.version,
    digest: own.ecosystem === "oci" ? resolved.integrity : undefined,
    upgrades: asNamed && upgradesOf(asNamed, resolved),
  };
  // The entry may have been edited since it was resolved, and then it is what the next start goes by.
  const isOutdated = own.ecosystem !== "oci" && inRange(own.ecosystem, running.version, asNamed?.version) === "no";
  return [running, ...distinct.filter((each) => isOutdated || each !== asNamed)];
}

/** "unknown" too if only a version that the next start may fetch passes `test`. */
export function mayRun({ version, digest, upgrades }: Running, test: (version: string | undefined) => Match): Match {
  const [now, byDigest] = [test(version), digest === undefined ? "unknown" : test(digest)];
  if (now === "unknown" || byDigest === "yes") return byDigest;
  return now === "no" && upgrades !== undefined && test(upgrades) !== "no" ? "unknown" : now;
}
