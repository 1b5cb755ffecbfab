// What agents, editors and git obey at the top of a folder. A server that could write it would get out through them.
import { basename, dirname, join } from "node:path";
import { matchesPattern } from "../../shared/text/wildcard.ts";
import { namesInProjects } from "../discovery/locate/claims.ts";
import { isWithin, namesIn, realPath } from "../machine/disk.ts";

/** Besides what discovery knows. All of `.git` counts, since a new `commondir` there leads git to another config. */
const OF_OTHER_PROGRAMS = [".git", ".husky", ".envrc", ".idea"];

/** Where a server may write, these real paths are the exceptions. */
export type Obeyed = {
  /** What exists and stays read-only, with what its links lead to. */
  frozen: string[];
  /** What may not be made either. The last name of each is in lower case, and may hold `*`. */
  reserved: string[];
  /** Projects. Where names cannot be reserved, nothing can be added, renamed or removed at the top of these. */
  sealed: string[];
};

export const NOTHING_OBEYED: Obeyed = { frozen: [], reserved: [], sealed: [] };

const pathsIn = (folder: string): string[] => namesIn(folder).map((name) => join(folder, name));

/** Links are followed as deep as `.claude/skills/NAME`, which often leads to elsewhere in the project. */
function withLinked(path: string): string[] {
  const own = realPath(path);
  if (own === undefined) return [];
  const inner = basename(own) === ".git" ? [join(own, "hooks")] : pathsIn(own);
  const targets = [...inner, ...inner.flatMap(pathsIn)].flatMap((each) => realPath(each) ?? []);
  return [own, ...targets.filter((target) => !isWithin(target, own))];
}

/** `opened` is the folder that the agent, or the user, is working in. What is granted by its own name is left out. */
export function obeyedIn(write: string[], opened: string): Obeyed {
  const names = [...OF_OTHER_PROGRAMS, ...namesInProjects()];
  const isObeyed = (path: string): boolean => names.some((name) => matchesPattern(basename(path).toLowerCase(), name));
  const isGranted = (path: string): boolean => write.includes(path);
  const repositories = write.filter((folder) => basename(folder) === ".git");
  const present = write.flatMap(pathsIn).filter(isObeyed);
  const ofGit = repositories.flatMap((folder) => [join(folder, "hooks"), join(folder, "config")]);
  const reached = [...present.filter((path) => !isGranted(path)), ...ofGit].flatMap(withLinked);
  const frozen = new Set(reached.filter((path) => !isGranted(path) && write.some((each) => isWithin(path, each))));
  const granted = write.map((path) => join(dirname(path), basename(path).toLowerCase()));
  const isProject = (folder: string): boolean =>
    isWithin(opened, folder) || present.some((path) => dirname(path) === folder);
  return {
    frozen: [...frozen].filter((path) => !frozen.has(dirname(path))),
    reserved: write.flatMap((folder) => names.map((name) => join(folder, name))).filter((at) => !granted.includes(at)),
    // A checkout replaces files at the top, and would stop halfway.
    sealed: write.filter((folder) => isProject(folder) && !repositories.includes(join(folder, ".git"))),
  };
}
