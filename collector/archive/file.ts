// An archive is gzipped JSON lines: a header, the parts, and an end mark.

import { createReadStream, createWriteStream, rmSync } from "node:fs";
import { readdir, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGunzip, createGzip } from "node:zlib";
import * as z from "zod";
import { hasMoreValuesThan } from "../../shared/data/measure-json.ts";
import { fail, failure, messageOf, ok, type Result } from "../../shared/failure.ts";
import { LIMITS } from "../../shared/limits.ts";
import { ArchivePart } from "../../shared/wire/archive.ts";
import { kindAt, withFile } from "../machine/disk.ts";
import { checkedBy } from "../machine/edited-json.ts";
import { jsonOrNothing } from "../machine/text.ts";

const Header = z.object({ defwatchArchive: z.literal(1), id: z.uuid(), format: z.int(), exportedAt: z.string() });
export type Header = z.infer<typeof Header>;

const GZIP_START = "1f8b";
const END = JSON.stringify({ end: true });

/** Only an archive or an empty file is overwritten, so that naming the database by mistake loses nothing. */
function mayBeReplaced(file: string): boolean {
  const start = withFile(file, file, ({ read }) => ok(read(2).toString("hex")));
  return start.ok ? ["", GZIP_START].includes(start.value) : ["absent", "unreadable"].includes(kindAt(file));
}

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Deletes `file` if a signal ends the process. Returns a function that cancels this. */
function removeOnSignal(file: string): () => void {
  function stopListening(): void {
    for (const signal of SIGNALS) process.off(signal, onSignal);
  }
  function onSignal(signal: NodeJS.Signals): void {
    stopListening();
    try {
      rmSync(file, { force: true });
    } finally {
      // Windows cannot send a process SIGHUP.
      process.kill(process.pid, process.platform === "win32" ? "SIGTERM" : signal);
    }
  }
  for (const signal of SIGNALS) process.on(signal, onSignal);
  return stopListening;
}

function isAnotherRunning(pid: number): boolean {
  try {
    return pid !== process.pid && process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

/** An export that was killed outright could not remove its unfinished file, so the next one into that folder does. */
async function removeAbandoned(folder: string): Promise<void> {
  for (const name of await readdir(folder).catch(() => [])) {
    const [, pid] = /\.defwatch-(\d+)\.part$/.exec(name) ?? [];
    if (pid !== undefined && !isAnotherRunning(Number(pid))) await rm(join(folder, name)).catch(() => {});
  }
}

/** The file appears only once it is whole, so a failed export never replaces a good backup. */
export async function writeArchive(
  file: string,
  records: AsyncIterable<Result<Header | ArchivePart>>,
): Promise<Result<void>> {
  if (!mayBeReplaced(file)) {
    const message = `${file} exists and is no archive, so it was not replaced.`;
    return fail(failure("usage", message, "Name a new file, such as history.ndjson.gz."));
  }
  let stopped: Result<never> | undefined;
  async function* lines(): AsyncGenerator<string> {
    for await (const record of records) {
      if (!record.ok) {
        stopped = record;
        throw new Error(record.failure.message);
      }
      yield `${JSON.stringify(record.value)}\n`;
    }
    yield `${END}\n`;
  }
  await removeAbandoned(dirname(file));
  const unfinished = `${file}.defwatch-${process.pid}.part`;
  const stopListening = removeOnSignal(unfinished);
  try {
    await pipeline(lines, createGzip(), createWriteStream(unfinished, { flags: "wx", mode: 0o600, flush: true }));
    await rename(unfinished, file);
    return ok(undefined);
  } catch (error) {
    await rm(unfinished, { force: true }).catch(() => {});
    if (stopped) return stopped;
    const message = `The archive could not be written: ${messageOf(error)}`;
    return fail(failure("state-unwritable", message, "Check the folder's permissions and free space."));
  } finally {
    stopListening();
  }
}

async function* linesOf(file: string): AsyncGenerator<string> {
  const text = createGunzip().setEncoding("utf8");
  createReadStream(file)
    .on("error", (error) => text.destroy(error))
    .pipe(text);
  let unfinished = "";
  for await (const chunk of text as AsyncIterable<string>) {
    const [first = "", ...others] = chunk.split("\n");
    unfinished += first;
    if (unfinished.length > LIMITS.requestBytes) throw new Error(`a line is over ${LIMITS.requestBytes} bytes long`);
    for (const next of others) {
      yield unfinished;
      unfinished = next;
    }
  }
}

const jsonIn = (line: string): unknown =>
  hasMoreValuesThan(line, LIMITS.requestValues) ? undefined : jsonOrNothing(line);

function parsedLine<T>(schema: z.ZodType<T>, line: string, number: number): T {
  const checked = checkedBy(schema, jsonIn(line));
  if (checked.ok) return checked.value;
  throw new Error(`line ${number} is not what \`defwatch export\` writes`);
}

const NewerHeader = z.object({ defwatchArchive: z.number().gt(1) });

/** Empty parts and rows are refused: no export writes them, and a tiny gzip file could hold millions. */
const FilledPart = ArchivePart.refine(
  ({ rows }) => rows.length > 0 && rows.every((row) => Object.keys(row).length > 0),
);

/** Hands each part to `take`, in order, and stops at its first failure. Gives the number of parts. */
export async function readArchive(
  file: string,
  take: (part: ArchivePart, index: number, header: Header) => Promise<Result<unknown>>,
): Promise<Result<number>> {
  let header: Header | undefined;
  let [parts, hasEnded] = [0, false];
  try {
    for await (const line of linesOf(file)) {
      if (hasEnded) throw new Error("it goes on after its end");
      if (header === undefined && NewerHeader.safeParse(jsonIn(line)).success) {
        return fail(failure("store-too-new", `${file} was written by a newer defwatch.`, "Update defwatch."));
      }
      hasEnded = line === END;
      if (header === undefined) header = parsedLine(Header, line, 1);
      else if (!hasEnded) {
        const taken = await take(parsedLine(FilledPart, line, parts + 2), parts++, header);
        if (!taken.ok) return taken;
      }
    }
    if (!hasEnded) throw new Error("it ends too early");
    return ok(parts);
  } catch (error) {
    const why = messageOf(error) === "incorrect header check" ? "it is not gzipped" : messageOf(error);
    const message = `${file} could not be read as an archive: ${why}.`;
    return fail(failure("file-unreadable", message, "Give a whole file that `defwatch export` wrote."));
  }
}
