import { basename, dirname } from "node:path";
import { brokenLink, isWithin, leaves, linkNotFollowed, withAncestors } from "../../machine/disk.ts";
import type { Account } from "../accounts.ts";
import type { Agent } from "../agent.ts";
import { AGENTS } from "../agents/index.ts";
import {
  agentClaims,
  type Claim,
  type ClaimedPath,
  claimedPathsOf,
  pluginClaims,
  projectClaims,
} from "../locate/claims.ts";
import { isInstalled } from "../locate/machine.ts";
import { readClaimedPath, withServersOfSkills } from "../read.ts";
import { readSkillFile } from "../skills/files.ts";
import { addLoneSkill, addSkill } from "../skills/folder.ts";
import { isManifest } from "../skills/listing.ts";
import type { Survey } from "../survey.ts";
import { searchTree, type Tree } from "./tree.ts";

const looseClaim = (holds: Claim["holds"], path: string): Claim => ({ holds, path, location: {}, scope: "target" });

export const loosePath = (holds: Claim["holds"], path: string, account: Account): ClaimedPath =>
  claimedPathsOf([looseClaim(holds, path)], account, () => false)[0] as ClaimedPath;

/** The same claims that a scan of the machine would make, as far as they concern the target. */
async function claimsOn(survey: Survey, account: Account, within: string, tree: Tree | undefined): Promise<Claim[]> {
  const claims: Claim[] = [];
  for (const agent of AGENTS) claims.push(...(await agentClaims({ survey, account, agent, within }, false)));
  // Missing project files are recorded as empty sources, so that adding or deleting one shows as a change.
  const expected = tree === undefined || tree.skills.includes(within) ? [] : AGENTS;
  for (const project of new Set([...withAncestors(within), ...(tree?.projects ?? [])])) {
    claims.push(...(await projectClaims({ survey, account, project, within }, project === within ? expected : [])));
  }
  const known = new Set(claims.map(({ plugin }) => plugin?.folder));
  for (const folder of tree?.plugins.filter((each) => !known.has(each)) ?? []) {
    claims.push(...(await pluginClaims(folder, {}, { survey, account, agent: {}, within })));
  }
  return claims;
}

/** The agents in use: in a project, those whose own files it has; in the user's locations, those installed. */
async function presentAgents(survey: Survey, account: Account, claims: Claim[]): Promise<Set<Agent>> {
  const present = new Set<Agent>();
  for (const { agent, location, project, path } of claims) {
    if (agent === undefined || present.has(agent) || survey.kindOf(path) === "absent") continue;
    if (project === undefined ? await isInstalled({ survey, account, agent }) : !location.borrowed) present.add(agent);
  }
  return present;
}

/** Skills in no agent's folder. Those directly in the target may be links to anywhere, as in any skills folder. */
async function addLooseSkills(
  survey: Survey,
  account: Account,
  target: string,
  tree: Tree,
  claimedPaths: ClaimedPath[],
): Promise<void> {
  const taken = claimedPaths
    .filter(({ holds, location }) => holds === "skills" && location.layout === undefined)
    .map(({ path }) => (isManifest({ name: basename(path) }) ? dirname(path) : path));
  const loose = tree.skills.filter((folder) => !taken.some((path) => isWithin(folder, path)));
  for (const folder of loose) {
    const claimed = { ...loosePath("skills", folder, account), within: target, boundary: target };
    const isRefused = folder !== target && dirname(folder) !== target && leaves(folder, target);
    if (isRefused) survey.addFailure(folder, linkNotFollowed(basename(folder)));
    else await withServersOfSkills(survey, claimed, () => addLoneSkill(survey, claimed, folder));
    if (folder !== target) survey.addSource(account, dirname(folder), tree.isWhole && !isRefused);
  }
  if (tree.skills.includes(target) || taken.some((path) => isWithin(target, path))) return;
  const broken = loose.some((folder) => dirname(folder) === target) ? tree.brokenLinks : [];
  for (const link of broken) survey.addFailure(link, brokenLink(basename(link)));
  survey.addSource(account, target, tree.isWhole && tree.brokenLinks.length === 0);
}

/** Reads a file or folder, and nothing beside it. */
export async function readPath(survey: Survey, account: Account, path: string): Promise<void> {
  const target = isManifest({ name: basename(path) }) ? dirname(path) : path;
  const tree = survey.kindOf(target) === "folder" ? searchTree(survey, target) : undefined;
  const claims = await claimsOn(survey, account, target, tree);
  // A file that holds components may hold servers too, although no agent is known to keep them there.
  const ofOthers = claims.filter(({ holds }) => holds !== "components");
  const knownPaths = new Set(ofOthers.map((claim) => claim.path));
  const unclaimed = tree?.configs ?? (claims.length === 0 ? [target] : []);
  if (tree === undefined && claims.length === 0 && /\.(md|mdc|markdown)$/i.test(target)) {
    if (!survey.wantsSkills) return;
    const name = basename(target);
    return addSkill(
      survey,
      loosePath("skills", target, account),
      name.replace(/\.\w+$/, ""),
      dirname(target),
      await readSkillFile(target, name),
    );
  }
  claims.push(...unclaimed.filter((file) => !knownPaths.has(file)).map((file) => looseClaim("servers", file)));

  const present = await presentAgents(survey, account, claims);
  const claimedPaths = claimedPathsOf(claims, account, (agent) => present.has(agent));
  for (const claimed of claimedPaths) {
    // A repository is someone else's work: it must not lead a scan into the home folder.
    const isForeign =
      tree !== undefined &&
      (claimed.agent === undefined || claimed.project !== undefined) &&
      isWithin(claimed.project ?? target, target);
    await readClaimedPath(survey, { ...claimed, within: target, boundary: isForeign ? target : undefined });
  }
  if (tree !== undefined && survey.wantsSkills) await addLooseSkills(survey, account, target, tree, claimedPaths);
}
