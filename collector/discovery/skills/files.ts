import { type Dirent, readlinkSync } from "node:fs";
import { type Failure, failure } from "../../../shared/failure.ts";
import { below, brokenLink, kindAt, leaves, notAFile } from "../disk.ts";
import { DISCOVERY_LIMITS, overLimit } from "../limits.ts";
import type { FoundSkill } from "../types.ts";
import { nameIn, walk } from "../walk.ts";
import { type Allowance, fullAllowance, readContent } from "./content.ts";
import { isLitter } from "./litter.ts";

export type SkillFiles = Pick<FoundSkill, "files" | "listedAll" | "failures">;

const { skillFiles, skillDepth } = DISCOVERY_LIMITS;

export const isManifest = ({ name }: Pick<Dirent, "name">): boolean => name.toLowerCase() === "skill.md";

const linkOutside = (name: string): Failure =>
  failure(
    "link-outside-skill",
    `${name} is a link to something outside the skill, which was not read.`,
    "Check where it leads. Put the file itself in the skill, or link the whole skill folder.",
  );

function miss(read: SkillFiles, reason: Failure): void {
  read.failures.push(reason);
  read.listedAll = false;
}

function addFile(read: SkillFiles, path: string, name: string, allowance: Allowance): void {
  const content = readContent(path, name, allowance);
  if (!content.ok) {
    miss(read, content.failure);
    return;
  }
  read.files.push(content.value.file);
  if (content.value.unchecked)
    read.failures.push({ ...content.value.unchecked, file: name, sha256: content.value.file.binary?.sha256 });
}

function addLink(read: SkillFiles, path: string, name: string, root: string, allowance: Allowance): void {
  const kind = kindAt(path);
  const isInside = kind !== "broken-link" && kind !== "unreadable" && !leaves(path, root);
  if (isInside) {
    // The files of a folder inside the skill are listed under their own names.
    if (kind !== "folder") addFile(read, path, name, allowance);
    return;
  }
  read.failures.push({ ...(kind === "broken-link" ? brokenLink(name) : linkOutside(name)), file: name });
  try {
    read.files.push({ path: name, link: readlinkSync(path) });
  } catch {
    read.listedAll = false;
  }
}

export function readSkillFolder(root: string, listed?: Dirent[]): SkillFiles {
  const read: SkillFiles = { files: [], listedAll: true, failures: [] };
  const allowance = fullAllowance();
  let count = 0;
  walk(root, {
    depth: skillDepth,
    folders: skillFiles,
    listed,
    missed: (_folder, reason) => miss(read, reason),
    visit(folder, entries) {
      const files = entries.filter(
        (entry) => !entry.isDirectory() && !(entry.isFile() && isLitter(below(folder.path, entry.name), entry.name)),
      );
      for (const entry of [...files.filter(isManifest), ...files.filter((each) => !isManifest(each))]) {
        const [path, name] = [below(folder.path, entry.name), nameIn(folder, entry.name)];
        count += 1;
        if (count === skillFiles + 1)
          miss(read, overLimit(`The skill has over the limit of ${skillFiles} files. The rest were not read.`));
        if (count > skillFiles) return [];
        if (entry.isSymbolicLink()) addLink(read, path, name, root, allowance);
        else if (entry.isFile()) addFile(read, path, name, allowance);
        else miss(read, notAFile(name));
      }
      return entries.filter((entry) => entry.isDirectory() && !(folder.depth === 0 && entry.name === ".git"));
    },
  });
  return read;
}

/** A command is a skill of one file. */
export function readSkillFile(path: string, name: string): SkillFiles {
  const read: SkillFiles = { files: [], listedAll: true, failures: [] };
  addFile(read, path, name, fullAllowance());
  return read;
}
