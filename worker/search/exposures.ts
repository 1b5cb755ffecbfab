import { uniqueBy } from "../../shared/data/collections.ts";
import { fail, ok, type Result } from "../../shared/failure.ts";
import type { Launch } from "../../shared/wire/definition.ts";
import type { Exposure, Question } from "../../shared/wire/incidents.ts";
import { unknownDevice } from "../access/tokens.ts";
import type { Deps } from "../deps.ts";
import { currentListings, type InstallationRecord, viewKey } from "../history/record.ts";
import { type Page, type PageQuery, pageOf } from "../store/page.ts";
import { loadHostnames } from "../store/queries/devices.ts";
import {
  type Evidence,
  installationsWith,
  loadEvidence,
  type VersionRow,
  type Wanted,
} from "../store/queries/search.ts";
import { installed } from "./installed.ts";
import { resolveQuestion } from "./question.ts";

export type ExposureQuery = Question & PageQuery & { device?: string };

/** When a reading showed that what `last` had was gone. Another view may never have had it, so its own comes first. */
function endOf(last: VersionRow, versions: VersionRow[]): string {
  if (last.event === "removed" || last.event === "late") return last.seen_at;
  const later = versions.slice(versions.indexOf(last) + 1).filter(({ event }) => event !== "late");
  const viewOf = (version: VersionRow): string => viewKey(JSON.parse(version.seen_by));
  const end = later.find((version) => version.event === "removed" || viewOf(version) === viewOf(last));
  return (end ?? later[0] ?? last).seen_at;
}

function exposureOf(record: InstallationRecord, hostname: string, wanted: Wanted, evidence: Evidence): Exposure {
  const { installation } = record;
  const versions = evidence.versions.get(installation.id) ?? [];
  const matches = versions.filter((version) => version.is_match === 1);
  const isLastState =
    evidence.matchesNow.has(installation.id) ||
    currentListings(record).some(({ manifest }) => wanted.manifests.includes(manifest));
  const current = installation.present && isLastState;
  const manifests = [...matches.map(({ manifest }) => manifest), ...(isLastState ? [installation.fingerprint] : [])];
  const launches = manifests.flatMap((manifest) => evidence.launches.get(manifest) ?? []);
  const items = manifests.flatMap((manifest) => evidence.items.get(manifest) ?? []);
  // The state that several views make up together is in no version of its own: it dates from the last of them.
  const [first = versions.at(-1), last = first] = [matches[0], matches.at(-1)];
  return {
    ...installed(
      installation,
      hostname,
      last?.subject ?? installation.subject,
      uniqueBy(launches, ({ body }) => body).map(({ body }): Launch => JSON.parse(body)),
    ),
    current,
    firstSeenAt: first?.seen_at ?? installation.firstSeenAt,
    lastSeenAt: current || last === undefined ? installation.lastSeenAt : endOf(last, versions),
    items: uniqueBy(items, (item) => item.fingerprint).map(({ kind, name, fingerprint }) => ({
      kind,
      name,
      fingerprint,
    })),
  };
}

/** Every installation that has, or ever had, what the question names, by device. */
export async function findExposures(deps: Deps, query: ExposureQuery): Promise<Result<Page<Exposure>>> {
  // An empty answer for a mistyped device would read as "not exposed".
  if (query.device !== undefined && (await loadHostnames(deps.store, [query.device])).size === 0)
    return fail(unknownDevice(query.device));
  const resolved = await resolveQuestion(deps, query);
  if (!resolved.ok) return resolved;
  const wanted = resolved.value;
  const found = await installationsWith(deps.store, wanted, query);
  const evidence = await loadEvidence(
    deps,
    wanted,
    found.map(({ record }) => record),
  );
  return ok(
    pageOf(
      found,
      query,
      ({ record: { installation } }) => `${installation.device}/${installation.id}`,
      ({ record, hostname }) => exposureOf(record, hostname, wanted, evidence),
    ),
  );
}
