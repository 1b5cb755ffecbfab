import { isObject } from "../../../shared/data/json.ts";
import type { KeyPath } from "../agent.ts";
import type { EntryPath } from "../formats/document.ts";
import { membersOf, type Selected, select } from "../formats/select.ts";
import { DISCOVERY_LIMITS } from "../limits.ts";
import { namesAServer } from "./launch.ts";
import type { Surroundings } from "./placeholders.ts";

/** One server as its file has it. */
export type Entry = {
  name: string;
  raw: unknown;
  path: EntryPath;
  /** Set if the file itself says which project the entry is for. */
  project?: string;
  supplied?: Surroundings["supplied"];
  /** Switched off from outside the entry. */
  isOff?: boolean;
  /** An extension's code or a hub supplies the command, so no file has it. */
  isOpaque?: boolean;
};

/** `misshapen` are the places that should hold servers and hold something else. */
export type Entries = { entries: Entry[]; misshapen: EntryPath[] };

type Leniency = {
  /** A plugin may list paths in place of servers, and connectors that have no address yet. */
  inPlugin: boolean;
  /** In a file of no known agent, a key such as `extensions` can mean anything. */
  isLoose: boolean;
};

const BUILT_IN = ["builtin", "platform", "frontend", "sdk"];
const NOTE_KEY = /^(\/\/|[_$#]|comment)/i;

const isOpaque = (raw: unknown): boolean =>
  isObject(raw) && !namesAServer(raw) && ("settings" in raw || "uses" in raw || raw.source === "extension");

/** Comments written as keys, and entries that only switch something that is defined elsewhere. */
function launchesNothing(key: string | number, raw: unknown, inPlugin: boolean): boolean {
  if (!isObject(raw)) return (inPlugin && typeof raw === "string") || NOTE_KEY.test(String(key));
  if (namesAServer(raw) || isOpaque(raw)) return false;
  if (typeof raw.type === "string") return BUILT_IN.includes(raw.type) || (inPlugin && raw.type !== "stdio");
  return Object.keys(raw).join() === "enabled";
}

function nameOf(key: string | number, raw: unknown): string {
  if (typeof key === "string") return key;
  const name = isObject(raw) ? (raw.name ?? raw.uses) : undefined;
  return typeof name === "string" || typeof name === "number" ? String(name) : `#${key + 1}`;
}

/** A second entry of the same name, in another block of the file, must not hide behind the first. */
export function withDistinctNames<Named extends { name: string; project?: string }>(entries: Named[]): Named[] {
  const counts = new Map<string, number>();
  return entries.map((entry) => {
    const keyOf = (name: string): string => `${entry.project}\0${name}`;
    let { name } = entry;
    let count = counts.get(keyOf(name)) ?? 0;
    while (counts.has(keyOf(name))) name = `${entry.name} (${++count})`;
    counts.set(keyOf(name), 1).set(keyOf(entry.name), Math.max(count, 1));
    return { ...entry, name };
  });
}

export function entriesIn(value: unknown, serversAt: readonly KeyPath[], { inPlugin, isLoose }: Leniency): Entries {
  if (!isObject(value))
    return { entries: [], misshapen: value === undefined || value === null || inPlugin ? [] : [[]] };
  const distinct = [...new Map(serversAt.map((keys) => [keys.join("\0"), keys])).values()];
  const blocks = distinct.flatMap((keys) => select(value, keys)).filter((block) => block.value !== null);
  const blockPaths = new Set(blocks.map(({ path }) => JSON.stringify(path)));
  const holdsOnlyServers = ({ path }: Selected): boolean =>
    path.length > 0 && (!isLoose || /servers$/i.test(String(path.at(-1))));

  const entries: Entry[] = [];
  for (const block of blocks) {
    const isStrict = holdsOnlyServers(block);
    for (const [key, raw] of membersOf(block.value)) {
      // One entry over the limit is kept, so that the caller can report that the limit was passed.
      if (entries.length > DISCOVERY_LIMITS.serversPerFile) break;
      const path = [...block.path, key];
      // OpenCode has servers directly under `mcp`, and may have a block named `servers` there too.
      const isMeant = isStrict && !launchesNothing(key, raw, inPlugin) && !blockPaths.has(JSON.stringify(path));
      if (!isMeant && !namesAServer(raw)) continue;
      entries.push({ name: nameOf(key, raw), raw, path, project: block.project, isOpaque: isOpaque(raw) });
    }
  }
  const misshapen = blocks.filter(
    (block) =>
      holdsOnlyServers(block) && typeof block.value !== "object" && !(inPlugin && typeof block.value === "string"),
  );
  return { entries: withDistinctNames(entries), misshapen: misshapen.map(({ path }) => path) };
}
