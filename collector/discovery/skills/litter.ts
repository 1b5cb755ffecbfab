import { statSync } from "node:fs";
import { basename, dirname } from "node:path";
import { ok } from "../../../shared/failure.ts";
import { below, readBytes, withFile } from "../../machine/disk.ts";
import { DISCOVERY_LIMITS } from "../limits.ts";

/** File managers' records, with the first bytes that they have in hex. */
const FOLDER_RECORDS = new Map([
  [".DS_Store", "0000000142756431"],
  ["Thumbs.db", "d0cf11e0a1b11ae1"],
]);

/** Unpacking an archive writes a source file and its bytecode at nearly the same moment. */
const UNPACKING_MS = 2_000;

function headOf(path: string): Buffer {
  const head = withFile(path, "", ({ read }) => ok(read(16)));
  return head.ok && head.value.length === 16 ? head.value : Buffer.alloc(16, 0xff);
}

/** Bytecode that came with a skill can differ from its source, so only what Python wrote here afterwards is passed over. */
function isLocalBytecode(path: string, name: string): boolean {
  if (!name.endsWith(".pyc") || basename(dirname(path)) !== "__pycache__") return false;
  try {
    const source = statSync(below(dirname(dirname(path)), `${name.split(".")[0]}.py`));
    const head = headOf(path);
    const isOfSource = head.readUInt32LE(4) === 0 && head.readUInt32LE(8) === Math.floor(source.mtimeMs / 1_000);
    return isOfSource && statSync(path).ctimeMs > source.ctimeMs + UNPACKING_MS;
  } catch {
    return false;
  }
}

/** Whether a file manager or Python left the file. Such files are skipped, or using a skill would change it. */
export function isLitter(path: string, name: string): boolean {
  const start = FOLDER_RECORDS.get(name);
  return start === undefined ? isLocalBytecode(path, name) : headOf(path).toString("hex").startsWith(start);
}

/** Whether a `.DS_Store` or the like holds a sentence or a command, which a real one never does. */
export function holdsWords(path: string): boolean {
  const bytes = readBytes(path, DISCOVERY_LIMITS.skillTextFileBytes);
  return !bytes.ok || /(?:[a-z]{2} [!-~]{1,200} ){2}|\| ?(?:ba)?sh\b/.test(bytes.value.toString("latin1"));
}

export const isFolderRecord = (name: string): boolean => FOLDER_RECORDS.has(name);

/** What git and its usual clients keep in `.git`. An active hook is not among them: it is a script that runs. */
const GIT_FOLDERS =
  "objects|refs|logs|info|branches|lfs|rr-cache|worktrees|modules|reftable|rebase-merge|rebase-apply|sequencer|gk|cursor|fsmonitor--daemon";
const SAMPLE_HOOKS =
  "(?:applypatch|commit|prepare-commit)-msg|fsmonitor-watchman|(?:post-)?update|pre-(?:applypatch|commit|merge-commit|push|rebase|receive)|push-to-checkout|sendemail-validate";
const GIT_FILES = String.raw`[A-Z_]+|config(?:\.worktree)?|description|index|packed-refs|shallow|gc\.(?:log|pid)|sharedindex\.\w+|\w+\.lock|gitk\.cache|sourcetreeconfig(?:\.json)?|hooks/(?:${SAMPLE_HOOKS})\.sample`;
const GITS_OWN = new RegExp(`^(?:(?:${GIT_FOLDERS})/.*|${GIT_FILES})$`);
const FOREIGN_NAME = /\.(?:md|txt|sh|bash|py|[cm]?js|ps1|pdf|zip|gz)$/i;

/** `inner` is a path within a `.git` folder. Branches can have any name, and so can their logs. */
export const isGitsOwn = (inner: string): boolean =>
  GITS_OWN.test(inner) && (/(?:^|\/)refs\//.test(inner) || !FOREIGN_NAME.test(inner));
