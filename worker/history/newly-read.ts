import type { Definition, SkillFile } from "../../shared/definition.ts";

/** One definition that is not what it was. At least one side is present. */
type Sides = { before?: Definition; after?: Definition };

const fileOf = (definition?: Definition): SkillFile | undefined =>
  definition?.kind === "file" ? definition.body : undefined;

/** Collectors with the first redactor left out all of these, and read a nested `.git` in full. */
const WAS_PASSED_OVER = /(?:^|\/)(?:\.git\/|__pycache__\/|\.DS_Store$|Thumbs\.db$)/;
/** They also sent a guess at text that does not decode. */
const WAS_GUESSED = /[\0\uFFFD]|^\P{ASCII}+$/u;

/**
 * Tells which of an installation's `differences` come from how a skill was read, and not from the skill.
 * `hasNewerRedactor` is set for the first reading after the collector was upgraded.
 */
export function newlyReadAmong(differences: Sides[]): (difference: Sides, hasNewerRedactor: boolean) => boolean {
  const files = differences.map(({ before, after }) => ({ was: fileOf(before), is: fileOf(after) }));
  const changed = new Set(files.map(({ was, is }) => (is ?? was)?.path));
  // Installed packages were once listed file by file, and are now one entry whose path ends in a slash.
  const summarised = files.flatMap(({ was, is }) =>
    !was && is?.path.endsWith("/") && files.some((other) => other.was?.path.startsWith(is.path)) ? [is.path] : [],
  );
  return ({ before, after }, hasNewerRedactor) => {
    const [was, is] = [fileOf(before), fileOf(after)];
    const file = is ?? was;
    if (file === undefined) return false;
    // What is inside a container cannot change unless the container's hash does.
    if (file.within !== undefined && (was ?? file).within === file.within) {
      const isContainerNew = hasNewerRedactor && WAS_PASSED_OVER.test(file.within);
      return isContainerNew || !changed.has(file.within);
    }
    if (!hasNewerRedactor) return false;
    if (was && is) return is.binary !== undefined && WAS_GUESSED.test(was.text ?? "");
    return WAS_PASSED_OVER.test(file.path) || summarised.some((folder) => file.path.startsWith(folder));
  };
}
