// Another program's config file: read as text, and replaced in one step with all but its text kept.
import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { fail, failure, messageOf, ok, type Result } from "../../shared/failure.ts";
import { DISCOVERY_LIMITS } from "../discovery/limits.ts";
import { namesIn, readBytes, realPath } from "../machine/disk.ts";
import { removeAll } from "../machine/state/files.ts";
import { encodingOf } from "../machine/text.ts";

export type ConfigFile = {
  /** With links followed, so that they stay links. */
  path: string;
  /** Absent if there is no such file yet. */
  bytes?: Buffer;
  text: string;
  encode(text: string): Buffer;
};

const MARK = "\uFEFF";

const unwritable = (why: string, next: string): Result<never> => fail(failure("config-unwritable", why, next));

/** What is not valid UTF-8 is carried byte for byte as Latin-1. */
function codecFor(bytes: Buffer): Pick<ConfigFile, "text" | "encode"> {
  const marked = encodingOf(bytes);
  const utf8 = Buffer.from(bytes.toString()).equals(bytes) ? "utf8" : "latin1";
  const name = marked === "utf-8" || bytes.length % 2 === 1 ? utf8 : "utf16le";
  const ordered = (each: Buffer): Buffer =>
    name === "utf16le" && marked === "utf-16be" ? Buffer.from(each).swap16() : each;
  const whole = ordered(bytes).toString(name);
  const mark = whole.startsWith(MARK) ? MARK : "";
  return { text: whole.slice(mark.length), encode: (text) => ordered(Buffer.from(mark + text, name)) };
}

export function readConfigFile(given: string): Result<ConfigFile> {
  const path = realPath(given) ?? given;
  if (!fs.lstatSync(given, { throwIfNoEntry: false })) return ok({ path, ...codecFor(Buffer.alloc(0)) });
  const bytes = readBytes(path, DISCOVERY_LIMITS.configBytes);
  return bytes.ok ? ok({ path, bytes: bytes.value, ...codecFor(bytes.value) }) : bytes;
}

/** Refuses a read-only or hard-linked file, since renaming a new file over it would ignore both. */
export function checkReplaceable({ path, bytes }: ConfigFile): Result<void> {
  const stats = bytes && fs.statSync(path, { throwIfNoEntry: false });
  if (stats && (stats.mode & 0o200) === 0) return unwritable("The file is read-only.", "Make it writable.");
  return stats && stats.nlink > 1
    ? unwritable("The file has another hard link, which would keep the old text.", "Use a symbolic link instead.")
    : ok(undefined);
}

/** Deletes the copies that a run which was killed left beside a file. */
export function removeLeftDrafts(path: string): Result<void> {
  const start = `.${basename(path)}.`;
  const isDraft = (name: string): boolean =>
    name.startsWith(start) && /^[0-9a-f-]{36}\.tmp$/.test(name.slice(start.length));
  return removeAll(
    namesIn(dirname(path))
      .filter(isDraft)
      .map((name) => join(dirname(path), name)),
  );
}

/** Without `text`, the file is deleted. Nothing is done to one that has changed since it was read. */
export function replaceConfigFile(file: ConfigFile, text: string | undefined): Result<void> {
  const { path, bytes } = file;
  const draft = join(dirname(path), `.${basename(path)}.${randomUUID()}.tmp`);
  try {
    const stats = fs.statSync(path, { throwIfNoEntry: false });
    if (text !== undefined) {
      fs.mkdirSync(dirname(path), { recursive: true });
      fs.writeFileSync(draft, file.encode(text), { mode: 0o600, flag: "wx", flush: true });
      const own = fs.statSync(draft);
      if (stats && (stats.uid !== own.uid || stats.gid !== own.gid)) fs.chownSync(draft, stats.uid, stats.gid);
      if (stats) fs.chmodSync(draft, stats.mode);
    }
    const isUnchanged = fs.existsSync(path) ? bytes?.equals(fs.readFileSync(path)) : bytes === undefined;
    if (!isUnchanged) {
      const message = "The file changed while defwatch was working on it, so it was left as it is.";
      return fail(failure("config-changed", message, "Run the command again, with the agent closed."));
    }
    if (text === undefined) fs.rmSync(path);
    else fs.renameSync(draft, path);
    return ok(undefined);
  } catch (error) {
    return unwritable(
      `The file could not be replaced: ${messageOf(error)}`,
      "Check the free space, and its folder's permissions.",
    );
  } finally {
    if (fs.existsSync(draft)) fs.rmSync(draft);
  }
}
