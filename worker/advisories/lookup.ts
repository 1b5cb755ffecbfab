import { affects, firstFix, isWithdrawn } from "../../shared/advisories/affected.ts";
import { BUILT_IN, BUILT_IN_AS_OF } from "../../shared/advisories/built-in.ts";
import { groupBy, uniqueBy } from "../../shared/data/collections.ts";
import { fail, failure, ok, type Result } from "../../shared/failure.ts";
import { packageKey } from "../../shared/packages/name.ts";
import { mayRun, type Running } from "../../shared/packages/running.ts";
import { exactVersion, type Match } from "../../shared/packages/versions.ts";
import { severityRank } from "../../shared/severity.ts";
import type { Advisory, AdvisoryData, Feed } from "../../shared/wire/advisory.ts";
import { advisoriesWithId, loadAdvisories } from "../store/queries/advisories.ts";
import type { Db } from "../store/store.ts";

/** `isCertain` is false where the version is unknown or odd, or where only a later fetch would bring malware. */
export type AdvisoryMatch = { advisory: Advisory; isCertain: boolean; fixedIn?: string };

/** The advisories in force, by `packageKey`. */
export type KnownAdvisories = { of(key: string): Advisory[]; data: AdvisoryData };

export const advisoryData = (feeds: Feed[]): AdvisoryData => ({
  builtIn: { advisories: BUILT_IN.length, asOf: BUILT_IN_AS_OF },
  feeds,
});

/** A stored advisory takes the place of a built-in one, even if it is withdrawn. */
const inForceAmong = (advisories: Advisory[]): Advisory[] =>
  uniqueBy(advisories, (advisory) => `${advisory.id} ${packageKey(advisory)}`).filter(
    (advisory) => !isWithdrawn(advisory),
  );

/** Each package of a record is one condition of a search, and D1 takes a hundred values. */
const MOST_PACKAGES = 8;

/** One for each package. An id that is not known is a failure, since an empty answer would read as "nobody has it". */
export async function advisoriesCalled(db: Db, asked: string): Promise<Result<Advisory[]>> {
  const id = asked.trim();
  const spellings = [id, id.toUpperCase(), id.toLowerCase().replace(/^ghsa/, "GHSA")];
  const all = [...(await advisoriesWithId(db.store, id, spellings)), ...BUILT_IN];
  const named = all.filter((advisory) => [advisory.id, ...advisory.aliases].some((name) => spellings.includes(name)));
  const advisories = inForceAmong(named);
  if (advisories.length > MOST_PACKAGES) {
    const next = `Ask for each package: ${[...new Set(advisories.map(packageKey))].join(", ")}`;
    return fail(failure("invalid-request", `${id} names more than ${MOST_PACKAGES} packages.`, next));
  }
  if (advisories.length > 0) return ok(advisories);
  if (named.length > 0)
    return fail(failure("not-found", `${id} was withdrawn, or names no version.`, "Ask for its package instead."));
  return fail(
    failure("not-found", `The worker has no advisory ${id}.`, "Check the id, and run: defwatch advisories update"),
  );
}

export async function knownAdvisories(db: Db, keys: string[]): Promise<KnownAdvisories> {
  const { stored, feeds } = await loadAdvisories(db.store, keys);
  const byPackage = groupBy(inForceAmong([...stored, ...BUILT_IN]), packageKey);
  return { of: (key) => byPackage.get(key) ?? [], data: advisoryData(feeds.map(({ cursor: _, ...feed }) => feed)) };
}

function matchOf(advisory: Advisory, running: Running): Match {
  if (advisory.isMalware) return mayRun(running, (version) => affects(advisory, version));
  // A launch that names no version fetches the latest, which has every flaw that was never fixed.
  const isLatest = (running.version ?? "latest") === "latest";
  const isUnfixed = advisory.intervals.some(({ fixed, last }) => (fixed ?? last) === undefined);
  return isLatest && isUnfixed ? "yes" : affects(advisory, running.version);
}

const rankOf = ({ advisory: { isMalware, severity }, isCertain }: AdvisoryMatch): number =>
  100 * Number(isMalware) + 10 * Number(isCertain) + (severity === undefined ? -1 : severityRank(severity));

/** Gravest first. Several databases describe one flaw under ids of their own, and it is listed once. */
export function matchesOf(known: Pick<KnownAdvisories, "of">, running: Running): AdvisoryMatch[] {
  const advisories = known.of(packageKey(running));
  const matches = advisories.flatMap((advisory): AdvisoryMatch[] => {
    const match = matchOf(advisory, running);
    if (match === "no") return [];
    return [
      {
        advisory,
        isCertain: match === "yes",
        fixedIn: firstFix([advisory], exactVersion(running.ecosystem, running.version)),
      },
    ];
  });
  const listed = new Set<string>();
  return matches
    .sort((a, b) => rankOf(b) - rankOf(a))
    .filter(({ advisory: { id, aliases } }) => {
      const isNew = ![id, ...aliases].some((name) => listed.has(name));
      for (const name of [id, ...aliases]) listed.add(name);
      return isNew;
    });
}

/** For each of `packages`, in their order. A `version` may be missing, or a range. */
export async function advisoriesFor(
  db: Db,
  packages: Running[],
): Promise<{ matches: AdvisoryMatch[][]; data: AdvisoryData }> {
  const known = await knownAdvisories(db, packages.map(packageKey));
  return { matches: packages.map((running) => matchesOf(known, running)), data: known.data };
}
