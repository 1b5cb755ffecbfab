import * as z from "zod";
import { recordOf } from "./definition.ts";
import { NextCursor } from "./fields.ts";

const Row = recordOf(z.union([z.string(), z.int(), z.null()])).refine(
  (row) => Object.keys(row).every((column) => /^[a-z_]{1,40}$/.test(column)),
  { error: "has a key that is not a column's name", abort: true },
);

/** Some rows of one table of a store. */
export const ArchivePart = z.object({
  table: z.string().max(64),
  rows: z.array(Row).max(10_000),
});
export type ArchivePart = z.infer<typeof ArchivePart>;

/** The store's format version, which says what the tables and columns mean. */
const Format = z.int().min(1);

export const ExportPage = ArchivePart.extend({ format: Format, nextCursor: NextCursor }).meta({
  id: "ExportPage",
});
export type ExportPage = z.infer<typeof ExportPage>;

/** `archive` is the same in every part of one import, so that an interrupted one can be sent again. */
export const ImportPart = ArchivePart.extend({ archive: z.uuid(), format: Format, isLast: z.boolean() }).meta({
  id: "ImportPart",
});
export type ImportPart = z.infer<typeof ImportPart>;

export const ImportReceipt = z.object({ rows: z.int() });
export type ImportReceipt = z.infer<typeof ImportReceipt>;
