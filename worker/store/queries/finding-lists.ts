// An installation names the list of its findings. Lists are stored once, by a hash of what they hold, and never change.
import { groupBy, inBatches, uniqueBy } from "../../../shared/data/collections.ts";
import type { Detection, Finding } from "../../../shared/wire/finding.ts";
import { detectionOf, findingListId, heldAfter } from "../../history/findings.ts";
import type { InstallationRecord } from "../../history/record.ts";
import { insertRows, type Row } from "../insert.ts";
import { recentOf } from "../recent.ts";
import { anyOf, type Sql, sql } from "../sql.ts";
import { type Store, select, write } from "../store.ts";

/** `findings` are what `findingsOf` makes of `detections`. */
export type Assessed = { record: InstallationRecord; detections: Detection[]; findings: Finding[] };

const FINDINGS_A_WRITE = 1_500;

type List = { list: string; subject: string; findings: Finding[] };

/** Rows go in order, because two Postgres transactions could otherwise deadlock. */
export function listWrites(lists: List[]): Sql[] {
  const rows = uniqueBy(lists, ({ list }) => list)
    .sort((a, b) => (a.list < b.list ? -1 : 1))
    .flatMap(({ list, subject, findings }) =>
      findings
        .toSorted((a, b) => (a.id < b.id ? -1 : 1))
        .map(({ installation: _, ...finding }): Row => {
          const { id, fingerprint, rule, severity } = finding;
          return { list, id, subject, fingerprint, rule, severity, body: JSON.stringify(finding) };
        }),
    );
  return insertRows("listed_findings", rows, {
    onConflict: sql`ON CONFLICT (list, id) DO UPDATE SET unused_since = NULL WHERE listed_findings.unused_since IS NOT NULL`,
  });
}

/** Has each record name the list of its findings, and gives the writes of those lists that the store lacks. */
export async function findingWrites(store: Store, assessed: Assessed[], now: string): Promise<Sql[]> {
  const moved: (List & { record: InstallationRecord })[] = [];
  for (const { record, detections, findings } of assessed) {
    const list = findings.length === 0 ? undefined : await findingListId(record.installation, detections);
    if (list === undefined) record.findings = undefined;
    else if (list !== record.findings?.list)
      moved.push({ record, list, subject: record.installation.subject, findings });
  }
  if (moved.length === 0) return [];
  const [stored, held] = (await store.batch([
    // Retention may drop an unused list before the writes are committed, so that is written again.
    sql`SELECT DISTINCT list FROM listed_findings WHERE list IN ${anyOf(moved.map(({ list }) => list))} AND unused_since IS NULL`,
    ...idsRead(moved.flatMap(({ record }) => record.findings?.list ?? [])),
  ])) as [{ list: string }[], { list: string; id: string }[]?];
  const idsIn = groupBy(held ?? [], ({ list }) => list);
  for (const { record, list, findings } of moved) {
    const had = new Set(idsIn.get(record.findings?.list ?? "")?.map(({ id }) => id));
    const kept = findings.map(({ id }) => id).filter((id) => had.has(id));
    record.findings = heldAfter(record.findings, list, kept, now);
  }
  const isStored = new Set(stored.map(({ list }) => list));
  const unstored = moved.filter(({ list }) => !isStored.has(list));
  // Writing takes several copies, so a great many go a part at a time, ahead of the batch. That is safe to repeat.
  const parts = inBatches(unstored, ({ findings }) => findings.length, FINDINGS_A_WRITE);
  for (const part of parts.slice(0, -1)) await write(store, listWrites(part));
  return listWrites(parts.at(-1) ?? []);
}

const idsRead = (lists: string[]): Sql[] =>
  lists.length === 0 ? [] : [sql`SELECT list, id FROM listed_findings WHERE list IN ${anyOf(lists)}`];

/** What the findings in each of these lists were made from. */
export async function detectionsInLists(store: Store, lists: string[]): Promise<Map<string, Detection[]>> {
  const recent = recentOf(store);
  const found = new Map<string, Detection[]>();
  for (const list of lists) {
    const kept = recent.get<Detection[]>(`list ${list}`);
    if (kept) found.set(list, kept);
  }
  const wanted = lists.filter((list) => !found.has(list));
  if (wanted.length === 0) return found;
  const statement = sql`SELECT list, body FROM listed_findings WHERE list IN ${anyOf(wanted)} ORDER BY id`;
  const rows = await select<{ list: string; body: string }>(store, statement);
  for (const [list, ofList] of groupBy(rows, (row) => row.list)) {
    const detections = ofList.map(({ body }) => detectionOf(JSON.parse(body)));
    recent.set(`list ${list}`, detections);
    found.set(list, detections);
  }
  return found;
}
