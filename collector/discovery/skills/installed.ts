// Packages that were installed into a skill are other people's work, often thousands of files. They get one hash.
import { createHash } from "node:crypto";
import { type Dirent, readlinkSync } from "node:fs";
import { type Failure, fail, ok, overLimit, type Result } from "../../../shared/failure.ts";
import { inMib } from "../../../shared/limits.ts";
import { below, kindAt, unreadable, withFile } from "../../machine/disk.ts";
import { DISCOVERY_LIMITS } from "../limits.ts";
import { nameIn, walk } from "../walk.ts";
import { type Content, sha256Of } from "./content.ts";
import { isLitter } from "./litter.ts";

const { installedFiles, installedBytes, targetDepth } = DISCOVERY_LIMITS;

/** A folder with this few files is analysed in full, so that naming it `node_modules` hides nothing. */
const FEW_FILES = 100;

/** `names` are paths in the folder, with the kind of each. */
type Listing = { names: [name: string, entry: Dirent][]; missed?: Failure };

function list(path: string, name: string): Listing {
  const listing: Listing = { names: [] };
  walk(path, {
    depth: targetDepth,
    folders: installedFiles,
    missed(_folder, reason) {
      listing.missed ??= { ...reason, message: `In ${name}: ${reason.message}` };
    },
    visit(folder, entries) {
      if (listing.names.length > installedFiles) return [];
      for (const entry of entries) if (!entry.isDirectory()) listing.names.push([nameIn(folder, entry.name), entry]);
      return entries.filter((entry) => entry.isDirectory());
    },
  });
  return listing;
}

function targetOf(link: string, what: string): Result<string> {
  try {
    return ok(`link ${readlinkSync(link)}`);
  } catch (error) {
    return fail(unreadable(what, (error as NodeJS.ErrnoException).code ?? ""));
  }
}

function hashed(path: string, name: string, { names, missed }: Listing): Result<Content> {
  const tooLarge = fail(
    overLimit(
      `${name} is over the limit of ${installedFiles} files or ${inMib(installedBytes)} for installed packages, so it was not read.`,
    ),
  );
  if (names.length > installedFiles) return tooLarge;
  if (missed) return fail(missed);
  const hash = createHash("sha256");
  let bytes = 0;
  for (const [inner, entry] of names) {
    const [file, what] = [below(path, inner), `${name}/${inner}`];
    if (entry.isFile() && isLitter(file, entry.name)) continue;
    const digest = entry.isSymbolicLink()
      ? targetOf(file, what)
      : withFile(file, what, (opened) => {
          bytes += opened.bytes;
          return bytes > installedBytes ? tooLarge : ok(sha256Of(opened));
        });
    if (!digest.ok) return digest;
    hash.update(`${inner}\0${digest.value}\0`);
  }
  const file = { path: `${name}/`, binary: { sha256: hash.digest("hex"), bytes, executable: true } };
  return ok({ file, gaps: [{ path: file.path, why: "holds installed packages", canRun: true }] });
}

/** `files` are the paths of its regular files, within the folder. */
export type Installed = { content: Result<Content>; files: string[] };

/** Undefined unless the folder at `path`, which its skill calls `name`, holds installed packages. */
export function readInstalled(path: string, name: string): Installed | undefined {
  const isEnvironment = kindAt(below(path, "pyvenv.cfg")) === "file";
  if (!isEnvironment && !/(?:^|\/)(?:node_modules|site-packages)$/.test(name)) return undefined;
  const listing = list(path, name);
  // A Python environment links to its interpreter. Read file by file, those links would fail every scan.
  const hasLinks = isEnvironment && listing.names.some(([, entry]) => entry.isSymbolicLink());
  if (listing.names.length <= FEW_FILES && !hasLinks) return undefined;
  const files = listing.names.flatMap(([inner, entry]) => (entry.isFile() ? [inner] : []));
  return { content: hashed(path, name, listing), files };
}
