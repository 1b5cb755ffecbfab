import type * as z from "zod";
import { ok, type Result } from "../../../../shared/failure.ts";
import { type Columns, toCsv, toNdjson } from "../../../../shared/text/tabular.ts";
import { visible } from "../../../../shared/text/visible.ts";
import type { Context } from "../../../context.ts";
import { EXIT } from "../../../report/exit-code.ts";
import type { WorkerClient } from "../../../send/client.ts";
import { readPages } from "../../../send/queries.ts";
import { type Cell, page, paragraph, table } from "../../../terminal/layout.ts";
import type { Style } from "../../../terminal/style.ts";
import type { Outcome } from "../../command.ts";

export type ListFlags = { json?: boolean; format?: "text" | "json" | "ndjson" | "csv"; limit?: number };

/** How rows of one kind are printed. */
export type Presentation<Row> = {
  /** What holds them in JSON, as in the worker's answer. */
  key: string;
  csv: Columns<Row>;
  draw: (rows: Row[], style: Style) => string[][];
  /** Said in place of no rows. */
  none: string;
};

/** Draws one aligned line for each row, under the headings. */
export const tableOf =
  <Row>(columns: Record<string, (row: Row) => Cell | undefined>): Presentation<Row>["draw"] =>
  (rows, style) => {
    const headings = Object.keys(columns).map((text): Cell => ({ text, ink: "dim" }));
    const lines = rows.map((row) => Object.values(columns).map((cellOf) => cellOf(row) || "-"));
    return [table([headings, ...lines], style)];
  };

/** `document` is what `--json` prints. */
export function printRows<Row>(
  context: Context,
  { format }: ListFlags,
  rows: Row[],
  { key, csv, draw, none }: Presentation<Row>,
  document: object = { [key]: rows },
): Outcome {
  if (format === "csv") context.stdout.write(toCsv(rows, csv));
  else if (format === "ndjson") context.stdout.write(toNdjson(rows));
  else context.print(document, (style) => (rows.length > 0 ? draw(rows, style) : [[none]]));
  return ok(EXIT.clean);
}

export type List<Page, Row> = Presentation<Row> & {
  path: string;
  page: z.ZodType<Page>;
  entriesOf: (page: Page) => Row[];
  /** Whether the start of it is enough for a person. A program gets all of it either way. */
  isLong?: boolean;
  /** What a page says of the whole answer: fields for JSON, and any sentence for every other format. */
  beside?: (page: Page) => { fields: object; sentence?: string };
};

const ROWS_SHOWN = 100;
const ROWS_A_PAGE = "1000";

export const isForPeople = ({ json, format = "text" }: ListFlags): boolean => !json && format === "text";

export async function printList<Page extends { nextCursor: string | null }, Row>(
  context: Context,
  client: WorkerClient,
  flags: ListFlags,
  list: List<Page, Row>,
  query: Record<string, string | undefined> = {},
): Promise<Outcome> {
  const isText = isForPeople(flags);
  const limit = flags.limit ?? (list.isLong && isText ? ROWS_SHOWN : undefined);
  let beside: ReturnType<NonNullable<typeof list.beside>> | undefined;
  const entriesOf = (page: Page): Row[] => {
    beside = list.beside?.(page);
    return list.entriesOf(page);
  };
  const print = (rows: Row[]): Outcome => {
    const outcome = printRows(context, flags, rows, list, { [list.key]: rows, ...beside?.fields });
    const output = isText ? context.stdout : context.stderr;
    if (beside?.sentence && (isText || flags.format === "csv" || flags.format === "ndjson"))
      output.write(page([paragraph(beside.sentence, output.style.width)]));
    return outcome;
  };
  if (limit === undefined) {
    const all = await readPages(client, { ...list, entriesOf }, { ...query, limit: ROWS_A_PAGE });
    return all.ok ? print(all.value) : all;
  }
  const first = await client.get(list.path, list.page, { ...query, limit });
  if (!first.ok) return first;
  const outcome = print(entriesOf(first.value));
  if (isText && first.value.nextCursor !== null)
    context.stderr.write("There are more: raise --limit, or use --format csv.\n");
  return outcome;
}

/** Prints the answer to a command that changed something: itself under `--json`, otherwise a sentence. */
export function printDone<T>(context: Context, result: Result<T>, say: (value: T) => string): Outcome {
  if (!result.ok) return result;
  context.print(result.value, (style) => [paragraph(say(result.value), style.width)]);
  return ok(EXIT.clean);
}

/** The secret is alone on stdout, so that a script can capture it. */
export function printSecret<T extends { secret: string }>(
  context: Context,
  result: Result<T>,
  say: (value: T) => string,
): Outcome {
  if (!result.ok) return result;
  context.print(result.value, () => {
    context.stderr.write(page([paragraph(say(result.value), context.stderr.style.width)]));
    return [[visible(result.value.secret)]];
  });
  return ok(EXIT.clean);
}

export const pathTo = (list: string, id: string, verb = ""): string =>
  `/v1/${list}/${encodeURIComponent(id)}${verb && `/${verb}`}`;
