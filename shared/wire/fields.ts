// Fields that several schemas have.
import * as z from "zod";
import { storableText } from "./definition.ts";

export const Label = z.string().trim().min(1).max(128).overwrite(storableText);
export const NextCursor = z.string().nullable();

/** Any ISO time with an offset, kept in UTC so that stored times compare as text. */
export const Time = z.iso
  .datetime({ offset: true, abort: true })
  .overwrite((time) => new Date(time).toISOString())
  .refine((time) => /^\d/.test(time), "must be within the years 0 to 9999");
