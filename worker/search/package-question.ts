// Works out which stored definitions and resolved versions a question about a package means.

import { affects } from "../../shared/advisories/affected.ts";
import { ok, type Result } from "../../shared/failure.ts";
import type { PackageRef } from "../../shared/launch/package-ref.ts";
import { canonicalName, ECOSYSTEMS, type Ecosystem, type PackageName, packageKey } from "../../shared/packages/name.ts";
import { packagesOfLaunch, packagesOfText, withoutJsonEscapes } from "../../shared/packages/named.ts";
import { ecosystemNamedBy, type PackageSpec, parsePackageSpec } from "../../shared/packages/spec.ts";
import type { Used } from "../../shared/packages/used.ts";
import { inRange, type Match, strongest } from "../../shared/packages/versions.ts";
import type { Advisory } from "../../shared/wire/advisory.ts";
import type { Launch, SkillFile } from "../../shared/wire/definition.ts";
import { advisoriesCalled } from "../advisories/lookup.ts";
import type { Deps } from "../deps.ts";
import { usesOf } from "../store/queries/fetched.ts";
import type { Wanted } from "../store/queries/search.ts";
import { definitionsNaming } from "../store/queries/search-content.ts";
import { releasesOf } from "../store/queries/search-packages.ts";
import { pastedPackage } from "./pasted.ts";

/** A name, and what follows it. After a mere space only a number or an operator starts a range, or any two words would. */
const NAME_AND_RANGE = /^(@?[\w./~-]+?)(?:\[[^\]]*\])?(?:\s*[@:]\s*|\s*(?=[<>=^]|[~!]=)|\s+\(?(?=v?\d|~))(.+)$/;

/** `typed` may join name and range in another ecosystem's way, as in `notes==1.2.0` for a package of npm. */
function specIn(ecosystem: Ecosystem, typed: string): Result<PackageSpec> {
  const asWritten = parsePackageSpec(`${ecosystem}:${typed}`);
  const [, name, range] = NAME_AND_RANGE.exec(typed) ?? [];
  if (asWritten.ok || range === undefined) return asWritten;
  const rejoined = parsePackageSpec(`${ecosystem}:${name}@${range.replace(/^==/, "")}`);
  return rejoined.ok ? rejoined : asWritten;
}

/**
 * A name without its ecosystem means each one. Where only some can read the range, the others keep it unread, so that
 * their package of that name is a possible match and is not passed over.
 */
function specsOf(pasted: string): Result<PackageSpec[]> {
  const asked = pastedPackage(pasted);
  const named = ecosystemNamedBy(asked);
  const typed = named === undefined ? asked : asked.slice(named.length + 1).trim();
  const readings = (named ? [named] : ECOSYSTEMS).map((ecosystem) => ({ ecosystem, spec: specIn(ecosystem, typed) }));
  const [first] = readings;
  if (first?.spec.ok === false && !readings.some(({ spec }) => spec.ok)) return first.spec;
  const [, name, range] = NAME_AND_RANGE.exec(typed) ?? [];
  return ok(
    readings.flatMap(({ ecosystem, spec }) => {
      if (spec.ok) return spec.value;
      return name === undefined ? [] : { ecosystem, name: canonicalName(ecosystem, name), range };
    }),
  );
}

/** A package, and which of its versions are meant. A version may be resolved, as a launch names it, or missing. */
export type Sought = PackageName & { matches: (version: string | undefined) => Match };

function bestMatch(specs: Sought[], named: PackageRef[]): Match {
  const matches = specs.flatMap((spec) =>
    named.filter((each) => packageKey(each) === packageKey(spec)).map(({ version }) => spec.matches(version)),
  );
  return strongest(matches);
}

export async function lookUpPackage(deps: Deps, asked: string): Promise<Result<Partial<Wanted>>> {
  const specs = specsOf(asked);
  if (!specs.ok) return specs;
  const sought = specs.value.map(
    ({ range, ...named }): Sought => ({ ...named, matches: (version) => inRange(named.ecosystem, version, range) }),
  );
  return ok(await lookUpPackages(deps, sought));
}

/** `id` may be an alias, such as a CVE's. */
export async function lookUpAdvisory(deps: Deps, id: string): Promise<Result<Partial<Wanted>>> {
  const advisories = await advisoriesCalled(deps, id);
  if (!advisories.ok) return advisories;
  return ok(await lookUpPackages(deps, advisories.value.map(soughtBy)));
}

export const soughtBy = (advisory: Advisory): Sought => ({
  ecosystem: advisory.ecosystem,
  name: advisory.name,
  matches: (version) => affects(advisory, version),
});

/**
 * Names are canonical, and there is at least one. A file matches by what its analysis found, which sees through encodings,
 * and by any command in its text, which misses none that passed for a warning. With `only`, just such uses count.
 */
export async function lookUpPackages(
  deps: Deps,
  specs: Sought[],
  only?: (used: Used) => boolean,
): Promise<Partial<Wanted>> {
  const inText = (text = ""): PackageRef[] => (only ? [] : packagesOfText(withoutJsonEscapes(text)));
  const [definitions, uses, known] = await Promise.all([
    definitionsNaming(
      deps,
      specs.map(({ name }) => name),
      (body) => {
        const found: Launch | SkillFile = JSON.parse(body);
        const match = bestMatch(specs, "transport" in found ? packagesOfLaunch(found) : inText(found.text));
        return match === "no" ? undefined : match;
      },
    ),
    usesOf(deps.store, specs),
    releasesOf(deps.store, specs),
  ]);
  for (const used of only ? uses.filter(only) : uses) {
    const match = strongest([definitions.get(used.definition) ?? "no", bestMatch(specs, [used])]);
    if (match !== "no") definitions.set(used.definition, match);
  }
  const definitionsThat = (match: Match): string[] =>
    [...definitions].flatMap(([key, is]) => (is === match ? key : []));
  const releasesThat = (match: Match): string[] =>
    known
      .filter(({ version, ...named }) => bestMatch(specs, [{ ...named, version: version ?? undefined }]) === match)
      .map(({ release }) => release);
  return {
    definitions: definitionsThat("yes"),
    package: {
      names: specs,
      openDefinitions: definitionsThat("unknown"),
      releases: releasesThat("yes"),
      openReleases: releasesThat("unknown"),
    },
  };
}
