// The keyed hashes of the withheld values that this device has seen. They never leave it.
import { appendFileSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { lazy } from "../../shared/data/memo.ts";
import { makePrivateFolder } from "../machine/state/files.ts";
import { createKey, hasKey, type KeyedHash, readKey } from "../machine/state/key.ts";

/** In the list once it or the key was lost. No value is then known to be the first of its place. */
const LOST = "lost";
const HASH_LENGTH = 32;
const LINE = /^(?:[0-9a-f]{32} [0-9a-f]{32}|lost|)$/;

function linesOf(file: string): string[] | undefined {
  try {
    return readFileSync(file, "utf8").split("\n");
  } catch {
    return undefined;
  }
}

/** A line is only ever appended, so the scans and proxies that run at once need no lock to agree on the order. */
function append(file: string, line: string): void {
  try {
    appendFileSync(file, `${line}\n`, { mode: 0o600 });
  } catch {
    // On a full disk the value is missing from the list, and is numbered as one whose turn is unknown.
  }
}

function openKey(folder: string, file: string): KeyedHash | undefined {
  const key = readKey(folder);
  // The list is made before the key, so a key without one has lost it.
  if (key.ok && (linesOf(file) ?? [""]).length < 2) append(file, LOST);
  if (key.ok) return key.value;
  if (!makePrivateFolder(folder).ok) return undefined;
  const wasUsed = linesOf(file)?.some((line) => line !== "");
  // Another process may have made the key and used it since it was looked for.
  const since = readKey(folder);
  if (since.ok) return since.value;
  append(file, wasUsed ? LOST : "");
  if (wasUsed && hasKey(folder)) rmSync(join(folder, "key.json"), { force: true });
  const created = createKey(folder);
  return created.ok ? created.value : undefined;
}

/**
 * Numbers the values of each place in the order in which this device first saw them, from 0. A value whose turn is
 * unknown gets a large number of its own, so that it is reviewed rather than taken for the approved one.
 */
export function numbersIn(stateFolder: string): (place: string, value: string) => number {
  const folder = join(stateFolder, "withheld");
  const file = join(folder, "seen.txt");
  const key = lazy(() => openKey(folder, file));
  let lines: string[] | undefined;
  return (place, value) => {
    const keyed = key();
    if (keyed === undefined) return 0;
    const [ofPlace = "", ofValue = ""] = [place, value].map((text) => keyed(text).slice(0, HASH_LENGTH));
    const line = `${ofPlace} ${ofValue}`;
    lines ??= linesOf(file) ?? [];
    if (!lines.includes(line)) {
      append(file, line);
      lines = linesOf(file) ?? [];
    }
    const isWhole = lines.every((each) => each !== LOST && LINE.test(each));
    const turn = isWhole ? [...new Set(lines.filter((each) => each.startsWith(ofPlace)))].indexOf(line) : -1;
    return turn === -1 ? 2 ** 24 + Number.parseInt(ofValue.slice(0, 6), 16) : turn;
  };
}
