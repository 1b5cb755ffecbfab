import * as z from "zod";
import { ok, type Result } from "../../shared/failure.ts";
import type { Page } from "../store/page.ts";

export const Limit = z.coerce.number().int().min(1).max(1000).default(100);

export const Paging = z.object({ cursor: z.string().optional(), limit: Limit });

export const NumberedPaging = z.object({
  cursor: z
    .string()
    .regex(/^\d{1,15}$/, "must be a nextCursor from an earlier answer")
    .optional(),
  limit: Limit,
});

export const Narrowing = z.object({
  device: z.string().optional(),
  name: z.string().optional().meta({ description: "A server's or skill's name as configured" }),
  subject: z.string().optional(),
});

export const ById = z.object({ id: z.string().max(128) });

type Listed<Key extends string, T> = Record<Key, T[]> & { nextCursor: string | null };

/** A page as the API gives it, with its items under `key`. */
export const pageUnder = <Key extends string, T>(key: Key, { items, nextCursor }: Page<T>): Result<Listed<Key, T>> =>
  ok({ [key]: items, nextCursor } as Listed<Key, T>);
