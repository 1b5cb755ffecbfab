import type { Definition, SkillFile } from "../../shared/wire/definition.ts";

/** One definition that is not what it was. At least one side is present. */
type Sides = { before?: Definition; after?: Definition };
type Files = { was?: SkillFile; is?: SkillFile };

const fileOf = (definition?: Definition): SkillFile | undefined =>
  definition?.kind === "file" ? definition.body : undefined;
const filesOf = ({ before, after }: Sides): Files => ({ was: fileOf(before), is: fileOf(after) });

const IN_GIT = /(?:^|\/)\.git\//;
const LITTER = /(?:^|\/)(?:__pycache__\/[^/]+\.pyc|\.DS_Store|Thumbs\.db)$/;
/** What became of bytes that were not in the encoding that was taken for theirs. */
const GARBLED = /[\0\uFFFD]|^\P{ASCII}+$/u;

const INSTALLED_IN = /^(?:.*?\/)??(?:node_modules|site-packages)\/|^.*\/(?=pyvenv\.cfg$)/s;
/** Collectors still list a smaller folder of packages file by file. */
const FEW_FILES = 100;

/** The folders of installed packages whose files have given way to one entry. */
function summarisedAmong(all: Files[]): string[] {
  const gone = all.flatMap(({ was, is }) => (was && !is ? [was.path] : []));
  const goneFrom = (folder: string): number => gone.filter((path) => path.startsWith(folder)).length;
  const entries = all.flatMap(({ was, is }) => (!was && is?.path.endsWith("/") ? [is.path] : []));
  // If the folder had cut the skill's listing short, its entry finishes the baseline and is no difference.
  const folders = new Set(gone.flatMap((path) => INSTALLED_IN.exec(path) ?? []));
  return [
    ...entries.filter((folder) => goneFrom(folder) > 0),
    ...[...folders].filter((folder) => goneFrom(folder) > FEW_FILES),
  ];
}

/**
 * Collectors with the first redactor left out a skill's `.git` and its litter, sent text that did not decode, and
 * listed installed packages file by file. `summarised` are the folders of those, which are now one entry each.
 */
function wasReadDifferently({ was, is }: Files, summarised: string[]): boolean {
  const path = (is ?? was)?.path ?? "";
  const isInstalled = summarised.some((folder) => path.startsWith(folder));
  if (was && is) return is.binary ? GARBLED.test(was.text ?? "") : isInstalled && was.binary !== undefined;
  return isInstalled || IN_GIT.test(path) || (is?.binary !== undefined && LITTER.test(path));
}

/**
 * Tells which of an installation's `differences` come from how a skill was read, and not from the skill.
 * `hasNewerRedactor` is set for the first reading after the collector was upgraded.
 */
export function newlyReadAmong(differences: Sides[]): (difference: Sides, hasNewerRedactor: boolean) => boolean {
  const all = differences.map(filesOf);
  const byPath = new Map(all.map((files) => [(files.is ?? files.was)?.path, files]));
  const summarised = summarisedAmong(all);
  return (difference, hasNewerRedactor) => {
    const files = filesOf(difference);
    const file = files.is ?? files.was;
    if (file === undefined) return false;
    // What is inside a container cannot change unless the container does.
    const isPacked = file.within !== undefined && (files.was ?? file).within === file.within;
    const onDisk = isPacked ? byPath.get(file.within) : files;
    return onDisk === undefined || (hasNewerRedactor && wasReadDifferently(onDisk, summarised));
  };
}
