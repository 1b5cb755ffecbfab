import { resolve } from "node:path";
import { isWithin, withAncestors } from "../../machine/disk.ts";
import type { Account } from "../accounts.ts";
import type { Agent } from "../agent.ts";
import { AGENTS } from "../agents/index.ts";
import type { Survey } from "../survey.ts";
import { type AgentSite, agentClaims, type Claim, type ClaimedPath, claimedPathsOf, projectClaims } from "./claims.ts";
import { expand } from "./expand.ts";
import { nestedClaims } from "./nested.ts";

export type Located = { account: Account; installed: Agent[]; projects: string[]; claimedPaths: ClaimedPath[] };

export async function isInstalled(site: AgentSite): Promise<boolean> {
  return (await expand(site.agent.markers, site)).some((marker) => site.survey.kindOf(marker) !== "absent");
}

/** Each project with the agents that opened it. The current folder counts as opened in all of them. */
async function openedProjects(survey: Survey, account: Account, installed: Agent[]): Promise<Map<string, Agent[]>> {
  const opened = new Map<string, Agent[]>(account.isOwn ? [[resolve(survey.machine.cwd), installed]] : []);
  for (const agent of installed) {
    for (const project of await expand(agent.projects ?? [], { survey, account, agent })) {
      const kind = survey.kindOf(project);
      if (kind === "folder" || kind === "unreadable") opened.set(project, [...(opened.get(project) ?? []), agent]);
    }
  }
  return opened;
}

/** With another user's files, a link must not make the scanner read what that user could not. */
const boundaryFor = ({ account, path, project, plugin }: ClaimedPath): string =>
  isWithin(path, account.home) ? account.home : (project ?? plugin?.folder ?? path);

/**
 * Whatever exists is read, for every agent. What does not exist is named only where an installed agent would look, so
 * that a server put there later counts as added.
 */
export async function locateAccount(survey: Survey, account: Account): Promise<Located> {
  const installed: Agent[] = [];
  const claims: Claim[] = [];
  for (const agent of AGENTS) {
    const site = { survey, account, agent };
    if (await isInstalled(site)) installed.push(agent);
    claims.push(...(await agentClaims(site, installed.includes(agent))));
  }

  const opened = await openedProjects(survey, account, installed);
  // Agents look for project files in the folders above the one that was opened too.
  const above = [...opened.keys()]
    .flatMap(withAncestors)
    .filter((folder) => isWithin(folder, account.reach?.("/") ?? folder));
  for (const project of new Set(above)) {
    claims.push(...(await projectClaims({ survey, account, project }, opened.get(project) ?? [])));
  }
  // The home is one source of components, so what it holds as a project is read wherever the scan starts.
  const ofHome = above.includes(account.home)
    ? []
    : await projectClaims({ survey, account, project: account.home }, []);
  claims.push(...ofHome.filter(({ holds }) => holds === "components"));
  for (const [project, agents] of opened) {
    claims.push(...(await nestedClaims({ survey, account, project }, agents)));
  }

  const claimedPaths = claimedPathsOf(claims, account, (agent) => installed.includes(agent));
  return {
    account,
    installed,
    projects: [...opened.keys()],
    claimedPaths: account.isOwn
      ? claimedPaths
      : claimedPaths.map((claimed) => ({ ...claimed, boundary: boundaryFor(claimed) })),
  };
}
