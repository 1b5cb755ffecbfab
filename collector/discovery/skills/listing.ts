// Which files a skill's folder has, before any is read.
import type { Dirent } from "node:fs";
import { posix } from "node:path";
import { type Failure, overLimit, type Result } from "../../../shared/failure.ts";
import { below } from "../../machine/disk.ts";
import { DISCOVERY_LIMITS } from "../limits.ts";
import { nameIn, walk } from "../walk.ts";
import type { Content } from "./content.ts";
import { readInstalled } from "./installed.ts";
import { isGitsOwn, isLitter } from "./litter.ts";

/** `name` is the path in the skill. */
export type Listed = { path: string; name: string };

/** A skipped file, read only if the skill refers to it. `folder` is the `.git` or package folder that holds it. */
export type PassedOver = Listed & ({ as: "litter" } | { as: "git" | "installed"; folder: string });

type SkillListing = {
  own: (Listed & { entry: Dirent })[];
  passedOver: PassedOver[];
  installed: Result<Content>[];
  missed: Failure[];
};

const { skillFiles, skillDepth, installedFiles } = DISCOVERY_LIMITS;

/** Any further folder of installed packages counts toward the limit on the skill's own files. */
const MOST_INSTALLED = 20;

export const isManifest = ({ name }: Pick<Dirent, "name">): boolean => name.toLowerCase() === "skill.md";

export const TOO_MANY_FILES = overLimit(`The skill has over the limit of ${skillFiles} files. The rest were not read.`);

function passedOverAs(file: Listed, entry: Dirent): PassedOver | undefined {
  const [, folder, inner] = /^((?:.*?\/)??\.git)\/(.*)$/s.exec(file.name) ?? [];
  if (folder && inner && isGitsOwn(inner) && !entry.isSymbolicLink()) return { ...file, as: "git", folder };
  return entry.isFile() && isLitter(file.path, entry.name) ? { ...file, as: "litter" } : undefined;
}

/** `listed` is what `root` holds, if the caller has listed it already. */
export function listSkill(root: string, listed?: Dirent[]): SkillListing {
  const listing: SkillListing = { own: [], passedOver: [], installed: [], missed: [] };
  function isToBeEntered({ path, name }: Listed): boolean {
    const installed = listing.installed.length < MOST_INSTALLED ? readInstalled(path, name) : undefined;
    if (installed === undefined) return true;
    listing.installed.push(installed.content);
    for (const inner of installed.files)
      listing.passedOver.push({
        path: below(path, inner),
        name: posix.join(name, inner),
        as: "installed",
        folder: name,
      });
    return false;
  }
  walk(root, {
    depth: skillDepth,
    // Most of a `.git` is folders whose files are passed over.
    folders: installedFiles,
    listed,
    missed: (_folder, reason) => listing.missed.push(reason),
    visit(folder, entries) {
      const at = ({ name }: Dirent): Listed => ({ path: below(folder.path, name), name: nameIn(folder, name) });
      const files = entries.filter((entry) => !entry.isDirectory());
      for (const entry of [...files.filter(isManifest), ...files.filter((each) => !isManifest(each))]) {
        if (listing.own.length > skillFiles) return [];
        const passedOver = passedOverAs(at(entry), entry);
        if (passedOver) listing.passedOver.push(passedOver);
        else listing.own.push({ ...at(entry), entry });
      }
      return entries.filter((entry) => entry.isDirectory() && isToBeEntered(at(entry)));
    },
  });
  if (listing.own.splice(skillFiles).length > 0) listing.missed.push(TOO_MANY_FILES);
  return listing;
}
