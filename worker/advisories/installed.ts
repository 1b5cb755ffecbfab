import type { AdvisoryData } from "../../shared/wire/advisory.ts";
import type { Dependency } from "../../shared/wire/package.ts";
import type { PackageUse } from "../analysis/packages-used.ts";
import { type InstallationRecord, launchItem } from "../history/record.ts";
import { loadDependencies } from "../store/queries/bans.ts";
import type { ContentStore } from "../store/queries/content.ts";
import type { Db } from "../store/store.ts";
import { type Advice, adviseOn, type Launched } from "./advise.ts";

/** `advice` is by installation, for the servers that are present, and for the files that fetch packages. */
export type Advised = { advice: Map<string, Advice>; data?: AdvisoryData };

/** `sent` are the lists of dependencies that came with the request, by their ids. They may not be stored yet. */
export async function adviseOnRecords(
  db: Db,
  contents: ContentStore,
  records: InstallationRecord[],
  analyses: Map<string, { packages?: PackageUse[] }>,
  sent = new Map<string | undefined, Dependency[]>(),
): Promise<Advised> {
  const present = records.filter(({ installation, launch }) => installation.present && launch);
  await contents.loadManifests(present.flatMap(({ launch }) => launch?.manifest ?? []));
  const servers = present.flatMap((record) => {
    const item = launchItem(contents, record);
    return item ? [{ installation: record.installation, fingerprint: item.fingerprint }] : [];
  });
  const named = servers
    .flatMap(({ installation }) => installation.dependencyList ?? [])
    .filter((list) => !sent.has(list));
  const [stored] = await Promise.all([
    loadDependencies(db.store, named),
    contents.loadDefinitions(servers.map(({ fingerprint }) => fingerprint)),
  ]);
  const using = records.flatMap(({ installation }) => {
    const packages = analyses.get(installation.id)?.packages;
    return packages ? [{ installation, kind: installation.kind, packages }] : [];
  });
  const { advice, data } = await adviseOn(
    db,
    servers.map(({ installation: { package: resolved, dependencyList = "" }, fingerprint }) => ({
      launch: contents.definition(fingerprint) as Launched["launch"],
      package: resolved,
      dependencies: sent.get(dependencyList) ?? stored.get(dependencyList),
    })),
    using,
  );
  return {
    data,
    advice: new Map([...servers, ...using].map(({ installation }, at) => [installation.id, advice[at] as Advice])),
  };
}
