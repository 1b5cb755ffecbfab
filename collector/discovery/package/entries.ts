// Lists what a package's folder or archive holds. Nothing is written or run, and no link is followed.
import { readlinkSync } from "node:fs";
import { basename } from "node:path";
import { fail, failure, ok, type Result } from "../../../shared/failure.ts";
import { inMib } from "../../../shared/limits.ts";
import { PACKAGE_LIMITS } from "../../../shared/wire/package-code.ts";
import { below, readBytes, withFile } from "../../machine/disk.ts";
import { type Budget, type Entry, fullBudget, overTheLimit, TOO_MANY } from "../containers/budget.ts";
import { containerFormatOf } from "../containers/format.ts";
import { unpack } from "../containers/index.ts";
import { DISCOVERY_LIMITS } from "../limits.ts";
import { nameIn, walk } from "../walk.ts";

const { containerBytes, targetDepth, targetFolders } = DISCOVERY_LIMITS;

const TOO_MANY_FILES = overTheLimit(`${PACKAGE_LIMITS.files} files in a package`);

export const packageBudget = (): Budget => ({ ...fullBudget(), entries: PACKAGE_LIMITS.files });

/** Documents stay closed: no agent is pointed at those of a package. */
async function opened(path: string, bytes: Buffer, mode: number, budget: Budget): Promise<Entry[]> {
  const format = containerFormatOf(bytes);
  return format === undefined || format === "pdf" ? [{ path, bytes, mode }] : unpack(path, bytes, budget);
}

/** npm's tarballs, source distributions and most zips hold one folder, which is the package. A wheel's may be only its metadata. */
function fromTopFolder(entries: Entry[]): Entry[] {
  const [top, ...others] = new Set(entries.map(({ path }) => path.slice(0, path.indexOf("/") + 1)));
  if (!top || others.length > 0 || /^\.*\/|(?:!|\.dist-info)\/$/.test(top) || top.startsWith(".")) return entries;
  return entries.map((entry) => ({ ...entry, path: entry.path.slice(top.length) }));
}

/** npm drops the first part of every path, so it installs a folder's manifest whatever lies beside that folder. */
function fromNpmFolder(entries: Entry[]): Entry[] | undefined {
  const top = entries.findLast(({ path }) => /^[^/]+\/package\.json$/.test(path))?.path.replace(/[^/]+$/, "");
  if (top === undefined || entries.every(({ path }) => path.startsWith(top))) return undefined;
  const own = entries.filter(({ path }) => path.startsWith(top));
  const beside = entries.filter(({ path }) => !path.startsWith(top));
  const why = "is what npm would install, mixed with what lies beside it, so it may differ from what was read";
  return [...beside, ...fromTopFolder(own), { path: top, why }];
}

/** An archive that cannot be opened as a whole is a failure. One bad entry is listed with its reason. */
export async function archiveEntries(name: string, bytes: Buffer): Promise<Result<Entry[]>> {
  const next = "Get the file again from its publisher. Nothing in it was checked.";
  const format = containerFormatOf(bytes);
  if (format === undefined || format === "pdf")
    return fail(failure("target-unsupported", `${name} is neither a zip nor a tar archive.`, next));
  const entries = await unpack(name, bytes, packageBudget());
  const whole = entries.find(({ path }) => path === name);
  if (whole !== undefined && "why" in whole) {
    const { why, isOverLimit } = whole.why === TOO_MANY.why ? TOO_MANY_FILES : whole;
    if (isOverLimit) return fail(failure("limit-exceeded", `${name} ${why}.`, "Unpack it, and check its parts."));
    return fail(failure("content-not-analysable", `${name} ${why}.`, next));
  }
  const inside = entries.map((entry) => ({ ...entry, path: entry.path.slice(`${name}!/`.length) }));
  // The Finder adds a folder of file attributes to each zip that it makes.
  const files = inside.filter(({ path }) => !/^__MACOSX\/(?:.*\/)?\._[^/]*$/.test(path));
  return ok((format === "zip" ? undefined : fromNpmFolder(files)) ?? fromTopFolder(files));
}

export async function readArchive(path: string): Promise<Result<Entry[]>> {
  const bytes = readBytes(path, containerBytes, "The archive");
  return bytes.ok ? archiveEntries(basename(path), bytes.value) : bytes;
}

/** An archive's name without its extension, fit to name a folder. */
export const stemOf = (path: string): string =>
  basename(path)
    .replace(/(?:\.tar)?\.\w+$/, "")
    .replace(/^\.*$|[^\p{L}\p{N}@. _-]/gu, "_")
    .slice(0, 60);

/** Other people's packages, and what tools keep for themselves. */
const NOT_ITS_OWN = /^(?:node_modules|\.git|__pycache__|\.(?:mypy|ruff|pytest)_cache)$/;

function fileEntry(path: string, name: string, budget: Budget): Entry {
  const read = withFile(path, name, ({ bytes, mode, read }): Result<Entry> => {
    if (bytes > Math.min(containerBytes, budget.bytes)) {
      const limit = `${inMib(containerBytes)} for one file, or ${inMib(DISCOVERY_LIMITS.unpackedBytes)} in all`;
      return ok({ path: name, ...overTheLimit(limit) });
    }
    budget.bytes -= bytes;
    return ok({ path: name, bytes: read(bytes), mode });
  });
  return read.ok ? read.value : { path: name, why: "could not be opened as a file" };
}

function linkEntry(path: string, name: string): Entry {
  try {
    return { path: name, link: readlinkSync(path) };
  } catch {
    return { path: name, why: "is a link that could not be read" };
  }
}

export async function withContainersOpened(entries: Entry[], budget: Budget): Promise<Entry[]> {
  const all: Entry[] = [];
  for (const entry of entries)
    all.push(...("bytes" in entry ? await opened(entry.path, entry.bytes, entry.mode ?? 0, budget) : [entry]));
  return all;
}

/** Without installed dependencies, virtual environments and `.git`. */
export function folderEntries(root: string): Promise<Entry[]> {
  const [entries, budget]: [Entry[], Budget] = [[], packageBudget()];
  walk(root, {
    depth: targetDepth,
    folders: targetFolders,
    missed: ({ name }, { code }) =>
      void entries.push({
        path: `${name || "."}/`,
        why: code === "limit-exceeded" ? "lies too deep" : "could not be listed",
      }),
    visit(folder, listed) {
      if (budget.entries < 0 || (folder.depth > 0 && listed.some(({ name }) => name === "pyvenv.cfg"))) return [];
      const own = listed.filter(({ name }) => !NOT_ITS_OWN.test(name));
      for (const file of own.filter((entry) => !entry.isDirectory())) {
        const [path, name] = [below(folder.path, file.name), nameIn(folder, file.name)];
        budget.entries -= 1;
        if (budget.entries === -1) entries.push({ path: name, ...TOO_MANY_FILES });
        else if (budget.entries >= 0)
          entries.push(file.isSymbolicLink() ? linkEntry(path, name) : fileEntry(path, name, budget));
      }
      return own.filter((entry) => entry.isDirectory());
    },
  });
  return withContainersOpened(entries, budget);
}

/** For a package whose files lie among others', as a wheel's do. `names` are paths from `root`. */
export function namedEntries(root: string, names: string[]): Promise<Entry[]> {
  const budget = packageBudget();
  const entries = names.slice(0, PACKAGE_LIMITS.files).map((name) => fileEntry(below(root, name), name, budget));
  const rest = names.length > entries.length ? [{ path: basename(root), ...TOO_MANY_FILES }] : [];
  return withContainersOpened([...entries, ...rest], budget);
}
