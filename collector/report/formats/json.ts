import { safeJson } from "../../../shared/data/json.ts";

/** One JSON document that parses to exactly `value`, and is safe to look at. */
export const formatJson = (value: unknown): string => `${safeJson(value, 2)}\n`;
