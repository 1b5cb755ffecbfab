import type { Dirent } from "node:fs";
import { basename, dirname } from "node:path";
import type { Failure } from "../../../shared/failure.ts";
import { below, brokenLink, isWithin, kindAt, leaves, linkNotFollowed, realPath } from "../../machine/disk.ts";
import { DISCOVERY_LIMITS } from "../limits.ts";
import { type ClaimedPath, placeIn } from "../locate/claims.ts";
import type { Survey } from "../survey.ts";
import { type Folder, nameIn, walk } from "../walk.ts";
import { readSkillFile, readSkillFolder, type SkillFiles } from "./files.ts";
import { isManifest } from "./listing.ts";

export const NOT_SEARCHED = new Set([".git", "node_modules"]);

export const isSkill = (entries: Dirent[]): boolean =>
  entries.some((entry) => isManifest(entry) && !entry.isDirectory());

export function addSkill(survey: Survey, claimed: ClaimedPath, name: string, path: string, read: SkillFiles): void {
  const place = { ...placeIn(claimed, "skill", name), path, ...(claimed.plugin && { origin: claimed.plugin.name }) };
  survey.addSkill({ place, home: claimed.account.home, ...read });
}

/** Adds one skill. Its source is the parent folder, whose other skills were not read. */
export async function addLoneSkill(
  survey: Survey,
  claimed: ClaimedPath,
  folder: string,
  source = dirname(folder),
): Promise<void> {
  // A plugin's folder can be named for its version.
  const name = folder === claimed.plugin?.folder ? claimed.plugin.name : basename(folder);
  addSkill(survey, { ...claimed, path: source }, name, folder, await readSkillFolder(folder));
}

/** A skill that was found, and how to read it. */
type Found = { name: string; path: string; read: () => Promise<SkillFiles> };

type Search = {
  claimed: ClaimedPath;
  found: Found[];
  entered: Set<string>;
  miss: (path: string, reason: Failure) => void;
};

/** What a link leads to, or nothing if it must not be followed. Each folder is entered once, under its own name if any. */
function follow(path: string, { claimed, entered, miss }: Search): "file" | "folder" | undefined {
  const kind = kindAt(path);
  if (kind === "broken-link" || kind === "absent") return void miss(path, brokenLink(basename(path)));
  if (leaves(path, claimed.boundary)) return void miss(path, linkNotFollowed(basename(path)));
  if (kind === "file" || kind === "special") return "file";
  const real = realPath(path) ?? path;
  const root = realPath(claimed.path) ?? claimed.path;
  if (entered.has(real) || isWithin(real, root) || isWithin(root, real)) return undefined;
  entered.add(real);
  return "folder";
}

function visit(search: Search, folder: Folder, entries: Dirent[]): Dirent[] {
  const { claimed, found } = search;
  const { within, location } = claimed;
  const holdsCommands = location.layout === "commands";
  if (!holdsCommands && folder.depth > 0 && isSkill(entries)) {
    found.push({ name: folder.name, path: folder.path, read: () => readSkillFolder(folder.path, entries) });
    return [];
  }
  return entries.filter((entry) => {
    const path = below(folder.path, entry.name);
    if (NOT_SEARCHED.has(entry.name) && folder.depth > 0) return false;
    if (entry.name === ".git" || (within !== undefined && !isWithin(path, within) && !isWithin(within, path)))
      return false;
    const kind = entry.isSymbolicLink() ? follow(path, search) : entry.isDirectory() ? "folder" : "file";
    if (kind === "file" && (holdsCommands ? /\.(md|toml)$/i.test(entry.name) : isManifest(entry))) {
      const name = nameIn(folder, entry.name)
        .replace(/\.\w+$/, "")
        .replaceAll("/", ":");
      found.push({ name, path: folder.path, read: () => readSkillFile(path, entry.name) });
    }
    return kind === "folder";
  });
}

/** A plugin's manifest may name one skill or command. It is then a source of its own, so that its going is noticed. */
async function addNamedSkill(survey: Survey, claimed: ClaimedPath): Promise<boolean> {
  const { path, plugin, location } = claimed;
  const name = basename(path);
  if (survey.kindOf(path) === "file") {
    if (isManifest({ name })) await addLoneSkill(survey, claimed, dirname(path), plugin && path);
    else if (/\.md$/i.test(name))
      addSkill(survey, claimed, name.slice(0, -3), dirname(path), await readSkillFile(path, name));
    return true;
  }
  const mayBeOne = plugin !== undefined && location.layout === undefined && name !== "skills";
  const isOne = mayBeOne && survey.kindOf(below(path, "SKILL.md")) === "file";
  if (isOne) await addLoneSkill(survey, claimed, path, path);
  return isOne;
}

/** Reads every skill, or every command, in a folder that an agent loads them from. */
export async function readSkills(survey: Survey, claimed: ClaimedPath): Promise<void> {
  const { path, account, within } = claimed;
  let isComplete = true;
  const miss = (source: string, reason: Failure): void => {
    survey.addFailure(source, reason);
    isComplete = false;
  };
  const kind = survey.kindOf(path);
  if (kind === "broken-link") miss(path, brokenLink("The folder"));
  else if (kind !== "absent" && leaves(path, claimed.boundary)) miss(path, linkNotFollowed("The folder"));
  else if (await addNamedSkill(survey, claimed)) return;
  else if (kind === "folder") {
    const search: Search = { claimed, found: [], entered: new Set<string>(), miss };
    walk(path, {
      depth: DISCOVERY_LIMITS.skillDepth,
      folders: DISCOVERY_LIMITS.foldersPerSkillsFolder,
      visit: (folder, entries) => visit(search, folder, entries),
      missed: (folder, reason) => miss(folder.path, reason),
    });
    for (const skill of search.found) addSkill(survey, claimed, skill.name, skill.path, await skill.read());
  }
  if (within === undefined || isWithin(path, within)) survey.addSource(account, path, isComplete);
}
