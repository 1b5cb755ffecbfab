// Compiling its own code would be a third of a rescan, so the installed defwatch keeps what V8 made of it.
import { createHash, randomUUID } from "node:crypto";
import {
  closeSync,
  existsSync,
  fstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { Script } from "node:vm";
import { thisMachine } from "../machine.ts";
import { EXIT } from "../report/exit-code.ts";
import { stateFolder } from "../state/folder.ts";

export type CodeCache = {
  compile(part: number, source: string, filename: string): Script;
  /** Keeps every function that has been compiled by now, unless the cache held every part that was used. */
  save(): void;
};

/** What V8 made of each part. In the file, each follows its number and its length. */
type Codes = Map<number, Buffer>;

const SEAL_BYTES = 32;
const HEAD_BYTES = 8;

/** V8 tells two texts apart only by their length, does not check a cache for damage, and may crash on it. */
const sealOf = (digest: string, content: Buffer): Buffer =>
  createHash("sha256").update(`${digest} ${process.version} ${process.arch}`).update(content).digest();

/** A cache is code, so one that another user could have written is never run: a scan may be root's. */
function readIfOwn(file: string): Buffer | undefined {
  const descriptor = openSync(file, "r");
  try {
    const { uid, mode } = fstatSync(descriptor);
    const isOwn = process.geteuid === undefined || (uid === process.geteuid() && (mode & 0o077) === 0);
    return isOwn ? readFileSync(descriptor) : undefined;
  } finally {
    closeSync(descriptor);
  }
}

function read(file: string, digest: string): Codes {
  const codes: Codes = new Map();
  try {
    const stored = readIfOwn(file);
    if (!stored?.subarray(0, SEAL_BYTES).equals(sealOf(digest, stored.subarray(SEAL_BYTES)))) return codes;
    for (let at = SEAL_BYTES; at < stored.length; ) {
      const end = at + HEAD_BYTES + stored.readUInt32LE(at + 4);
      codes.set(stored.readUInt32LE(at), stored.subarray(at + HEAD_BYTES, end));
      at = end;
    }
  } catch {
    // Without a cache, the parts are compiled from their text.
  }
  return codes;
}

function headOf(part: number, code: Buffer): Buffer {
  const head = Buffer.alloc(HEAD_BYTES);
  head.writeUInt32LE(part);
  head.writeUInt32LE(code.length, 4);
  return head;
}

/** Makes no state folder: a command that keeps nothing else leaves nothing behind. A failure costs only time. */
function write(file: string, digest: string, codesNow: () => Codes): void {
  const draft = `${file}.${randomUUID()}.tmp`;
  try {
    if (!existsSync(dirname(file))) mkdirSync(dirname(file), { mode: 0o700 });
    const content = Buffer.concat([...codesNow()].flatMap(([part, code]) => [headOf(part, code), code]));
    writeFileSync(draft, Buffer.concat([sealOf(digest, content), content]), { mode: 0o600, flag: "wx" });
    renameSync(draft, file);
  } catch {
    if (existsSync(draft)) rmSync(draft);
  }
}

/** Uses `file` if it was made by the same Node from the program that `digest` names. */
export function openCodeCache(file: string, digest: string): CodeCache {
  const stored = read(file, digest);
  const used = new Map<number, Script>();
  const codesNow = (): Codes =>
    new Map([...stored, ...Array.from(used, ([part, script]) => [part, script.createCachedData()] as const)]);
  return {
    compile(part, source, filename) {
      const script = new Script(source, { filename, cachedData: stored.get(part) });
      used.set(part, script);
      return script;
    },
    save() {
      if ([...used.values()].some((script) => script.cachedDataRejected !== false)) write(file, digest, codesNow);
    },
  };
}

/** It is saved when the process ends. There is none if the current folder is gone, which the command then reports. */
export function cacheOfCommand(command: string, digest: string): CodeCache | undefined {
  try {
    const cache = openCodeCache(join(stateFolder(thisMachine()), "compiled", `${command}.bin`), digest);
    // A run that ends on wrong usage has compiled too little to be worth keeping.
    process.once("exit", (code) => code === EXIT.usage || cache.save());
    return cache;
  } catch {
    return undefined;
  }
}
