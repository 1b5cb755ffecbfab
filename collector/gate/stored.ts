// The two files that a repository keeps for defwatch are JSON, versioned, and edited or merged by people.
import type * as z from "zod";
import { isObject } from "../../shared/data/json.ts";
import { type FailureCode, fail, failure, type Result } from "../../shared/failure.ts";
import { checkedBy, parseEditedJson } from "../machine/edited-json.ts";

type StoredFormat<T> = {
  file: string;
  versionField: string;
  version: number;
  schema: z.ZodType<T>;
  code: FailureCode;
  repair: string;
};

export function parseStored<T>(bytes: Buffer, format: StoredFormat<T>): Result<T> {
  const { file, versionField, schema, code, repair } = format;
  const damaged = (why: string): Result<T> => fail(failure(code, `${file} cannot be used: ${why}.`, repair));
  const json = parseEditedJson(bytes);
  if (!json.ok) return damaged(json.fault);
  const version = isObject(json.value) ? json.value[versionField] : undefined;
  if (typeof version === "number" && version > format.version) {
    const message = `${file} has version ${version}, and this defwatch reads up to ${format.version}.`;
    return fail(failure("store-too-new", message, "Update defwatch."));
  }
  const checked = checkedBy(schema, json.value);
  return checked.ok ? checked : damaged(checked.fault);
}
