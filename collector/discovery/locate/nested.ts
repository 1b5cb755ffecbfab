import { below, isWithin } from "../../machine/disk.ts";
import type { Agent } from "../agent.ts";
import { MEMORY_FILE } from "../families/components.ts";
import { DISCOVERY_LIMITS } from "../limits.ts";
import { walk } from "../walk.ts";
import { type Claim, projectClaims } from "./claims.ts";
import type { Site } from "./expand.ts";

/** Dependencies and build output are not searched, since they can hold most of a repository's folders. */
const NOT_OWN_WORK = /^(\.|(node_modules|vendor|target|dist|build|venv|__pycache__)$)/;

/** Their agents load the rules in such a folder at any depth. */
const NESTED_RULES_IN = [".cursor", ".windsurf"];

/**
 * Skills and components in a repository's subfolders, as in a monorepo's packages. Only the top of a repository is searched, and
 * never the home: any folder can be a project, and a scan must not crawl the disk.
 */
export async function nestedClaims(site: Omit<Site, "agent"> & { project: string }, agents: Agent[]): Promise<Claim[]> {
  const { survey, account, project } = site;
  if (!survey.wantsSkills || isWithin(account.home, project)) return [];
  if (survey.kindOf(below(project, ".git")) === "absent") return [];
  const marks = [...NESTED_RULES_IN, ...agents.flatMap(({ nestedSkillsIn }) => nestedSkillsIn ?? [])];
  const subfolders: string[] = [];
  walk(project, {
    depth: DISCOVERY_LIMITS.projectDepth,
    folders: DISCOVERY_LIMITS.projectFolders,
    missed() {},
    visit({ path, depth }, entries) {
      if (depth > 0 && entries.some(({ name }) => marks.includes(name) || MEMORY_FILE.test(name)))
        subfolders.push(path);
      return entries.filter((entry) => entry.isDirectory() && !NOT_OWN_WORK.test(entry.name));
    },
  });
  const claims: Claim[] = [];
  for (const subfolder of subfolders) claims.push(...(await projectClaims({ ...site, project: subfolder }, [])));
  const isLoaded = ({ holds, location, agent }: Claim): boolean =>
    holds === "skills" &&
    location.layout === undefined &&
    agent?.nestedSkillsIn !== undefined &&
    agents.includes(agent);
  return claims.filter((claim) => claim.holds === "components" || isLoaded(claim));
}
