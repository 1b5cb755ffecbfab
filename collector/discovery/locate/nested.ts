import { below, isWithin } from "../../machine/disk.ts";
import { DISCOVERY_LIMITS } from "../limits.ts";
import { walk } from "../walk.ts";
import { type AgentSite, agentClaims, type Claim } from "./claims.ts";

/** Dependencies and build output are not searched, since they can hold most of a repository's folders. */
const NOT_OWN_WORK = /^(\.|(node_modules|vendor|target|dist|build|venv|__pycache__)$)/;

/**
 * Skills in a repository's subfolders, as in a monorepo's packages. Only the top of a repository is searched, and
 * never the home: any folder can be a project, and a scan must not crawl the disk.
 */
export async function nestedClaims(site: AgentSite & { project: string }): Promise<Claim[]> {
  const { survey, account, agent, project } = site;
  if (agent.nestedSkillsIn === undefined || !survey.wantsSkills || isWithin(account.home, project)) return [];
  if (survey.kindOf(below(project, ".git")) === "absent") return [];
  const subfolders: string[] = [];
  walk(project, {
    depth: DISCOVERY_LIMITS.projectDepth,
    folders: DISCOVERY_LIMITS.projectFolders,
    missed() {},
    visit({ path, depth }, entries) {
      if (depth > 0 && entries.some(({ name }) => name === agent.nestedSkillsIn)) subfolders.push(path);
      return entries.filter((entry) => entry.isDirectory() && !NOT_OWN_WORK.test(entry.name));
    },
  });
  const claims: Claim[] = [];
  for (const subfolder of subfolders) claims.push(...(await agentClaims({ ...site, project: subfolder }, false)));
  return claims.filter(({ holds, location }) => holds === "skills" && location.layout === undefined);
}
