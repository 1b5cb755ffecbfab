import { fail, ok, type Result } from "../../shared/failure.ts";
import { type ArchivePart, ExportPage, ImportReceipt } from "../../shared/wire/archive.ts";
import { invalidAnswer, type WorkerClient } from "../send/client.ts";
import { type Header, readArchive, writeArchive } from "./file.ts";

/** The number of rows, by table. */
export type Tally = Record<string, number>;

function count(tally: Tally, { table, rows }: ArchivePart): void {
  tally[table] = (tally[table] ?? 0) + rows.length;
}

export async function exportHistory(client: WorkerClient, file: string): Promise<Result<Tally>> {
  const tally: Tally = {};
  async function* records(): AsyncGenerator<Result<Header | ArchivePart>> {
    const cursors = new Set<string | null>();
    for (let cursor: string | undefined | null; cursor !== null; ) {
      const page: Result<ExportPage> = await client.get("/v1/export", ExportPage, { cursor });
      if (!page.ok) return yield page;
      const { format, nextCursor, ...part } = page.value;
      if (cursors.has(nextCursor)) return yield fail(invalidAnswer(client.url, "gave an export that does not end"));
      cursors.add(nextCursor);
      if (cursor === undefined) {
        yield ok({ defwatchArchive: 1, id: crypto.randomUUID(), format, exportedAt: new Date().toISOString() });
      }
      count(tally, part);
      if (part.rows.length > 0) yield ok(part);
      cursor = nextCursor;
    }
  }
  const written = await writeArchive(file, records());
  return written.ok ? ok(tally) : written;
}

export async function importHistory(client: WorkerClient, file: string): Promise<Result<Tally>> {
  const tally: Tally = {};
  // The whole file is checked first, so that a damaged one leaves the store unused.
  const parts = await readArchive(file, async (part) => ok(count(tally, part)));
  if (!parts.ok) return parts;
  const sent = await readArchive(file, (part, index, { id, format }) =>
    client.post("/v1/import", ImportReceipt, { ...part, archive: id, format, isLast: index === parts.value - 1 }),
  );
  return sent.ok ? ok(tally) : sent;
}
