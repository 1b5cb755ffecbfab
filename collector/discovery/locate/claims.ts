import { basename, dirname, sep } from "node:path";
import { groupsOf } from "../../../shared/data/collections.ts";
import { perObject } from "../../../shared/data/memo.ts";
import { NO_AGENT, type Place, type Scope } from "../../../shared/wire/snapshot.ts";
import { below, isWithin, unreadable } from "../../machine/disk.ts";
import type { Account } from "../accounts.ts";
import {
  type Agent,
  type ComponentLocation,
  type ConfigLocation,
  type PluginLocation,
  SHARED_AGENT,
  type SkillLocation,
} from "../agent.ts";
import { AGENTS } from "../agents/index.ts";
import { COMPONENT_LOCATIONS, PLUGIN_COMPONENTS } from "../families/components.ts";
import { EXTENSION_LAYOUT, PLUGIN_LAYOUT } from "../families/plugin.ts";
import { expand, type Site } from "./expand.ts";
import { type Layout, mayHold, topsOf } from "./template.ts";

/** Says that an agent loads servers or skills from a path. Several agents can claim the same path. */
export type Claim = {
  holds: "servers" | "skills" | "components";
  path: string;
  /** Absent for a target that is in no agent's location. */
  agent?: Agent;
  location: Pick<ConfigLocation, "serversAt" | "dialect" | "borrowed"> & {
    layout?: (ConfigLocation | SkillLocation)["layout"];
  } & Partial<Pick<ComponentLocation, "kind" | "isMixed">>;
  scope: Scope;
  project?: string;
  plugin?: Plugin;
};

/** `name` stays the same from one version to the next. */
export type Plugin = { folder: string; name: string; version?: string };

export type AgentSite = Site & { agent: Agent };

/** Reports the topmost unreadable folder once, rather than every location below it. */
function reportClosed(path: string, { survey }: Site): void {
  let closed = path;
  while (survey.kindOf(closed) === "unreadable" && dirname(closed) !== closed) closed = dirname(closed);
  survey.addFailure(closed, unreadable("What is in the folder", "EACCES"));
}

const layoutOf = perObject((agent: Agent): Layout => ({ ...agent, components: COMPONENT_LOCATIONS[agent.id] }));
const WHOLE_PLUGIN: Layout = { ...PLUGIN_LAYOUT, components: PLUGIN_COMPONENTS };

/** The project, plugin or home whose component it is. It is their source, so that one source stands for many locations. */
export const rootOf = ({ plugin, project, scope, account }: ClaimedPath): string =>
  plugin?.folder ?? project ?? (scope === "system" ? sep : account.home);

/** A target inside a root says nothing about the rest of it. */
export function addRoot({ survey, account, within }: Omit<Site, "agent">, root: string): void {
  if (within === undefined || isWithin(root, within)) survey.addRoot(account, root, true);
}

async function claimsFor(layout: Layout, scopes: Scope[], site: Site, keepsAbsent: boolean): Promise<Claim[]> {
  const claims: Claim[] = [];
  const { wantsSkills, wantsComponents } = site.survey;
  const lists = [
    ["servers", layout.configs],
    ["skills", layout.skills?.filter((one) => wantsSkills && !(wantsComponents && one.layout === "commands")) ?? []],
    ["components", wantsComponents ? (layout.components ?? []) : []],
  ] as const;
  for (const [holds, locations] of lists) {
    for (const location of locations) {
      if (!scopes.includes(location.scope)) continue;
      for (const path of await expand(location.path, site)) {
        if (holds === "servers" && site.within !== undefined && !isWithin(path, site.within)) continue;
        const kind = site.survey.kindOf(path);
        if (kind === "unreadable") reportClosed(path, site);
        else if (kind !== "absent" || (keepsAbsent && holds !== "components"))
          claims.push({ holds, path, location, scope: location.scope, project: site.project });
      }
    }
  }
  return claims;
}

/** The lower-case names in a project or plugin. Above a target, only the name that leads to it is given. */
function namesAtTop(folder: string, { survey, within }: Site): Set<string> | undefined {
  if (within === undefined || isWithin(folder, within)) return survey.looseNamesIn(folder);
  return new Set(within.slice(below(folder, "").length).toLowerCase().split(sep, 1));
}

/** A plugin is named by its folder, or by the parent if the folder is named for a version. */
function pluginAt(folder: string, { versioned }: Partial<PluginLocation>): Plugin {
  const own = basename(folder);
  if (versioned) return { folder, name: basename(dirname(folder)), version: own };
  const dash = own.search(/-\d+\.\d+\.\d+/);
  return dash === -1 ? { folder, name: own } : { folder, name: own.slice(0, dash), version: own.slice(dash + 1) };
}

export async function pluginClaims(folder: string, location: Partial<PluginLocation>, site: Site): Promise<Claim[]> {
  const layout = location.isExtension ? EXTENSION_LAYOUT : WHOLE_PLUGIN;
  if (!location.isExtension) addRoot(site, folder);
  if (!mayHold(layout, namesAtTop(folder, site))) return [];
  const claims = await claimsFor(layout, ["plugin"], { ...site, plugin: folder }, false);
  const plugin = pluginAt(folder, location);
  return claims.map((claim) => ({ ...claim, plugin, location: { ...claim.location, borrowed: location.borrowed } }));
}

function isPlugin(folder: string, { requires, versioned }: PluginLocation, { survey: { kindOf } }: Site): boolean {
  if (requires !== undefined) return kindOf(below(folder, requires)) !== "absent";
  // Claude Code keeps a replaced version for some days, and marks it so.
  return kindOf(folder) === "folder" && !(versioned && kindOf(below(folder, ".orphaned_at")) === "file");
}

/** An agent's claims in a site's project or, if it has none, in its account. */
export async function agentClaims(site: AgentSite, keepsAbsent: boolean): Promise<Claim[]> {
  const { agent, project } = site;
  const scopes: Scope[] = project === undefined ? ["user", "system", "plugin"] : ["project"];
  const claims = await claimsFor(layoutOf(agent), scopes, site, keepsAbsent);
  if (project === undefined) for (const root of [site.account.home, sep]) addRoot(site, root);
  const seen = new Set<string>();
  for (const location of agent.plugins?.filter(({ scope }) => scopes.includes(scope)) ?? []) {
    for (const folder of await expand(location.path, site)) {
      if (seen.has(folder) || !isPlugin(folder, location, site)) continue;
      seen.add(folder);
      claims.push(...(await pluginClaims(folder, location, site)));
    }
  }
  return claims.map((claim) => ({ ...claim, agent }));
}

/** Every name at the top of a project that some agent reads, as `topsOf` gives them. */
export const namesInProjects = (): string[] => [...new Set(AGENTS.map(layoutOf).flatMap(topsOf))];

/** Every agent's claims in one project. Paths that do not exist are claimed only for the `expected` agents. */
export async function projectClaims(
  site: Omit<Site, "agent"> & { project: string },
  expected: readonly Agent[],
): Promise<Claim[]> {
  const names = namesAtTop(site.project, { ...site, agent: {} });
  const claims: Claim[] = [];
  addRoot(site, site.project);
  for (const agent of AGENTS) {
    const isExpected = expected.includes(agent);
    if (isExpected || mayHold(layoutOf(agent), names))
      claims.push(...(await agentClaims({ ...site, agent }, isExpected)));
  }
  return claims;
}

/** One path with everyone who claims it. The claim that decides its scope and dialect comes first. */
export type ClaimedPath = Claim & {
  account: Account;
  claims: Claim[];
  owner: string;
  /** The agents that are present and load it. */
  readers: Agent[];
  /** The scan's target, if it has one. Nothing outside it is read. */
  within?: string;
  /** Links and file names that lead out of this folder are not followed. */
  boundary?: string;
};

/**
 * Any folder can be taken for a project, so the claim that explains more of a path wins: `~/.claude/skills` is the
 * user's though the home is a project too, and `app/.warp/.mcp.json` is of `app`, not of a project named `.warp`.
 */
const byPrecedence = (a: Claim, b: Claim): number =>
  Number(a.agent === undefined) - Number(b.agent === undefined) ||
  (a.project?.length ?? 0) - (b.project?.length ?? 0) ||
  Number(a.location.borrowed === true) - Number(b.location.borrowed === true);

export function claimedPathsOf(claims: Claim[], account: Account, isPresent: (agent: Agent) => boolean): ClaimedPath[] {
  return groupsOf(claims, ({ holds, path, location }) => [holds, path, location.kind]).map((alike) => {
    const [first] = alike.sort(byPrecedence);
    const { holds, path, agent, location, scope, project, plugin } = first;
    const owner = agent === undefined ? NO_AGENT : location.borrowed ? SHARED_AGENT : agent.id;
    const claimants = alike.flatMap((claim) => (claim.agent && claim.project === project ? [claim.agent] : []));
    const readers = [...new Set(claimants)].filter((each) => each.id === owner || isPresent(each));
    return { holds, path, agent, location, scope, project, plugin, account, claims: alike, owner, readers };
  });
}

export const placeIn = (claimed: ClaimedPath, kind: Place["kind"], name: string): Place => ({
  kind,
  name,
  user: claimed.account.user,
  agent: claimed.owner,
  agents: claimed.readers.length > 0 ? claimed.readers.map(({ id }) => id) : [claimed.owner],
  scope: claimed.scope,
  source: claimed.path,
  ...(claimed.project !== undefined && { project: claimed.project }),
  ...(claimed.plugin && { plugin: { name: claimed.plugin.name, version: claimed.plugin.version } }),
});
