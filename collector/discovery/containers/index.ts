// Reads what is inside an archive, a compressed file or a document. It works in memory, and writes and runs nothing.
import { posix } from "node:path";
import { DISCOVERY_LIMITS } from "../limits.ts";
import { gzipEntries, tarEntries, zipEntries } from "./archives.ts";
import { type Budget, DAMAGED, type Entry, fullBudget, overTheLimit, TOO_SLOW } from "./budget.ts";
import { type ContainerFormat, containerFormatOf } from "./format.ts";
import { isOfficeDocument, withPartsAsText } from "./office.ts";
import { pdfEntries } from "./pdf.ts";

const { containerDepth } = DISCOVERY_LIMITS;

type Reader = (bytes: Buffer, budget: Budget, name: string) => Promise<Entry[]>;

const READERS: Record<ContainerFormat, Reader> = {
  pdf: pdfEntries,
  tar: tarEntries,
  async zip(bytes, budget) {
    const entries = await zipEntries(bytes, budget);
    return isOfficeDocument(entries) ? withPartsAsText(entries) : entries;
  },
  async gzip(bytes, budget, name) {
    const entries = gzipEntries(name, bytes, budget);
    const [first, ...rest] = entries;
    const isTar = first !== undefined && "bytes" in first && containerFormatOf(first.bytes) === "tar";
    return isTar ? [...(await tarEntries(first.bytes, budget)), ...rest] : entries;
  },
};

async function entriesOf(path: string, bytes: Buffer, budget: Budget, depth: number): Promise<Entry[]> {
  const format = containerFormatOf(bytes);
  if (format === undefined) return [{ path, bytes }];
  if (depth === containerDepth) return [{ path, ...overTheLimit(`${containerDepth} containers, one inside another`) }];
  if (performance.now() > budget.deadline) return [{ path, ...TOO_SLOW }];
  // The libraries throw at whatever they cannot make sense of.
  const entries = await READERS[format](bytes, budget, posix.basename(path)).catch((): Entry[] => [
    { path: "", ...DAMAGED },
  ]);
  const all: Entry[] = [];
  for (const entry of entries) {
    const inner = entry.path === "" ? path : `${path}!/${entry.path.replace(/^\.\/|\/$/g, "")}`;
    const isContainer = "bytes" in entry && containerFormatOf(entry.bytes) !== undefined;
    all.push(...(isContainer ? await entriesOf(inner, entry.bytes, budget, depth + 1) : [{ ...entry, path: inner }]));
  }
  return all;
}

/**
 * Every file in the container at `path`, through nested ones, and whatever could not be read, with the reason.
 * Paths are as in `kit.zip!/docs/guide.pdf!/text.txt`. Bytes that are no container come back as they are.
 */
export const unpack = (path: string, bytes: Buffer, budget = fullBudget()): Promise<Entry[]> =>
  entriesOf(path, bytes, budget, 0);
