import { groupBy } from "../../shared/data/collections.ts";
import { KINDS } from "../../shared/kinds.ts";
import { NO_AGENT } from "../../shared/wire/snapshot.ts";
import type { InstallationRecord } from "../history/record.ts";

export type ContextMember = { id: string; name: string; manifest: string };

export const isDisabled = ({ installation }: InstallationRecord): boolean =>
  installation.failures.some((reason) => reason.code === "disabled");

/** The servers that one agent loads together: its user-wide ones, and those of one project. */
export type Context = { everywhere: ContextMember[]; own: ContextMember[] };

/** Many projects repeat the user-wide servers, so a context is put together only when there is room for it. */
export const membersOf = ({ everywhere, own }: Context): ContextMember[] =>
  [...everywhere, ...own].sort((a, b) => (a.name + a.manifest < b.name + b.manifest ? -1 : 1));

const sortKey = ({ installation: { project = "", source, name, id } }: InstallationRecord): string =>
  `${project}\0${source}\0${name}\0${id}`;

export function contextsOf(records: InstallationRecord[]): Context[] {
  // Of two like servers the first gets the finding, and Postgres gives rows in an order that changes as they are written.
  const ordered = records.toSorted((a, b) => (sortKey(a) < sortKey(b) ? -1 : 1));
  const memberships = ordered.flatMap((record) => {
    const { id, name, kind, present, user, agent, agents, project } = record.installation;
    const [listing] = record.listings;
    if (!KINDS[kind].hasNeighbours || !present || listing === undefined || isDisabled(record)) return [];
    // Targets that belong to no agent are checked against those that were named in the same run.
    const owners = agent === NO_AGENT ? [String(record.position)] : new Set([agent, ...agents]);
    return [...owners].map((owner) => ({ owner: `${user}\0${owner}`, project, id, name, manifest: listing.manifest }));
  });
  return [...groupBy(memberships, ({ owner }) => owner).values()].flatMap((servers) => {
    const byProject = groupBy(servers, ({ project }) => project);
    const everywhere = byProject.get(undefined) ?? [];
    return [...byProject].map(([project, own]) => ({ everywhere, own: project === undefined ? [] : own }));
  });
}
