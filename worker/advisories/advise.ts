// The findings that advisories give a server, a skill or a component. They are never cached, since advisories change while definitions do not.
import { sha256 } from "../../shared/data/digest.ts";
import type { Started } from "../../shared/packages/bans.ts";
import { packageKey } from "../../shared/packages/name.ts";
import { packagesRunning, type Running } from "../../shared/packages/running.ts";
import { asStarted } from "../../shared/packages/used.ts";
import { isAtLeast } from "../../shared/severity.ts";
import { counted } from "../../shared/text/words.ts";
import type { Advisory, AdvisoryData } from "../../shared/wire/advisory.ts";
import type { Launch } from "../../shared/wire/definition.ts";
import type { Detection } from "../../shared/wire/finding.ts";
import type { Dependency, ResolvedPackage } from "../../shared/wire/package.ts";
import { detectionAt, type Place, placeOf } from "../analysis/engine/detection.ts";
import type { Fingerprinted } from "../analysis/engine/types.ts";
import type { Db } from "../store/store.ts";
import { type UsingPackages, verdictsOnFiles } from "./in-files.ts";
import { type AdvisoryMatch, type KnownAdvisories, knownAdvisories, matchesOf } from "./lookup.ts";
import { type AdvisoryVerdict, advisoryVerdicts, type Matched, severityOfFlaw } from "./verdict.ts";

/** Servers with the same dependencies may share one list, which is then matched once. */
export type Launched = {
  launch: Fingerprinted & { kind: "launch" };
  package?: ResolvedPackage;
  dependencies?: Dependency[];
};

export type Advice = {
  started: Started;
  detections: Detection[];
  /** The matches that are worth an alert. */
  serious: AdvisoryMatch[];
  /** Every malware advisory of its own packages, whichever versions it names, and those that its dependencies match. */
  malware: Advisory[];
};

const NO_DEPENDENCIES: Dependency[] = [];

/** The setting that names the package, or else the one that names the program. */
function settingFor({ command = "", args = [] }: Launch, about: Running | undefined): { path: string; text: string } {
  const plain = (text: string): string => text.toLowerCase().replace(/[-_.\\/]+/g, "-");
  const at = about === undefined ? -1 : args.findIndex((arg) => plain(arg).includes(plain(about.name)));
  return at === -1 ? { path: "command", text: command } : { path: `args[${at}]`, text: args[at] ?? "" };
}

function placeIn({ launch }: Launched, own: Running[], { about }: AdvisoryVerdict): Place {
  const setting = settingFor(launch.body, about && own.includes(about) ? about : own[0]);
  return placeOf({ field: { definition: launch, ...setting }, start: 0, end: setting.text.length });
}

/** A suppression goes by the fingerprint, and must end when another advisory or another version comes. */
async function detectionOf({ rule, label, ids, about }: AdvisoryVerdict, place: Place): Promise<Detection> {
  const fingerprint = await sha256(JSON.stringify([about && packageKey(about), about?.version, ids.toSorted()]));
  // A label is drawn on one line, so what the advisories say goes where there is room.
  const explained = { ...rule, why: `${rule.why} Here, ${label}.` };
  const brief =
    about === undefined
      ? counted(ids.length, "flaw")
      : `${ids[0]}${ids.length > 1 ? ` and ${ids.length - 1} more` : ""}`;
  return { ...detectionAt(explained, { ...place, fingerprint }, { label: brief }), advisories: ids };
}

export const isSeriousFlaw = (advisory: Advisory): boolean => severityOfFlaw(advisory) === "high";

const matchedAmong = <T extends Running>(
  known: KnownAdvisories | undefined,
  packages: T[],
): (Matched & { running: T })[] =>
  packages
    .map((running) => ({ running, matches: known ? matchesOf(known, running) : [] }))
    .filter(({ matches }) => matches.length > 0);

async function adviceOnFiles({ kind, packages }: UsingPackages, known: KnownAdvisories | undefined): Promise<Advice> {
  const matched = matchedAmong(known, packages);
  const verdicts = verdictsOnFiles(kind, matched);
  const grave = new Set(verdicts.flatMap(({ rule, ids }) => (isAtLeast(rule.severity, "high") ? ids : [])));
  return {
    started: { packages: packages.map(asStarted), dependencies: NO_DEPENDENCIES },
    detections: await Promise.all(verdicts.map((verdict) => detectionOf(verdict, verdict.used.place))),
    serious: matched
      .flatMap(({ matches }) => matches)
      .filter(({ advisory }) => grave.has(advisory.id) && (advisory.isMalware || isSeriousFlaw(advisory))),
    malware: [],
  };
}

/** One read of the store, or none if no package of npm or PyPI is named. The advice is in order: `servers`, then `files`. */
export async function adviseOn(
  db: Db,
  servers: Launched[],
  files: UsingPackages[],
): Promise<{ advice: Advice[]; data?: AdvisoryData }> {
  const running = servers.map((server) => packagesRunning(server.launch.body, server.package));
  const lists = [...new Set(servers.map(({ dependencies = NO_DEPENDENCIES }) => dependencies))];
  const keys = [...running, ...lists, ...files.map(({ packages }) => packages)].flatMap((packages) =>
    packages.filter(({ ecosystem }) => ecosystem !== "oci").map(packageKey),
  );
  const known = keys.length === 0 ? undefined : await knownAdvisories(db, keys);
  const byList = new Map(lists.map((list) => [list, matchedAmong(known, list)]));

  const advice = servers.map(async (server, index): Promise<Advice> => {
    const { launch, dependencies = NO_DEPENDENCIES } = server;
    const packages = running[index] ?? [];
    const [own, below = []] = [matchedAmong(known, packages), byList.get(dependencies)];
    return {
      started: { launch: launch.body, packages, dependencies },
      detections: await Promise.all(
        advisoryVerdicts(own, below).map((verdict) => detectionOf(verdict, placeIn(server, packages, verdict))),
      ),
      serious: [
        ...[...own, ...below].flatMap(({ matches }) => matches.filter(({ advisory }) => advisory.isMalware)),
        ...own.flatMap(({ matches }) =>
          matches.filter(({ advisory, isCertain }) => !advisory.isMalware && isCertain && isSeriousFlaw(advisory)),
        ),
      ],
      malware: [...packages, ...below.map((each) => each.running)].flatMap(
        (each) => known?.of(packageKey(each)).filter(({ isMalware }) => isMalware) ?? [],
      ),
    };
  });
  return {
    advice: await Promise.all([...advice, ...files.map((each) => adviceOnFiles(each, known))]),
    data: known?.data,
  };
}
