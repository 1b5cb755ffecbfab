import { type Command, InvalidArgumentError, Option } from "commander";
import { skipSslVerifyOption, workerOption } from "../settings/flags.ts";

export const jsonOption = (): Option => new Option("--json", "print one JSON document");

export const deviceOption = (): Option => new Option("--device <id>", "in a fleet, only what this device has");

/** Adds a command that asks the worker something and prints the answer. */
export const workerCommand = (program: Command, name: string): Command =>
  program.command(name).addOption(jsonOption()).addOption(workerOption()).addOption(skipSslVerifyOption());

export function parseFingerprint(text: string): string {
  if (/^[0-9a-f]{8,64}$/i.test(text)) return text.toLowerCase();
  throw new InvalidArgumentError("A fingerprint is 8 to 64 hex digits, as `defwatch scan` shows.");
}

const UNIT_HOURS = new Map([
  ["h", 1],
  ["d", 24],
  ["w", 7 * 24],
]);

/** Takes `12h`, `30d` or `2w` from now in `direction`, or an ISO date or time. NaN for anything else. */
function timeFrom(text: string, direction: 1 | -1): number {
  const [day] = /^\d{4}-\d\d-\d\d/.exec(text) ?? [];
  // Date.parse turns the 30th of February into a day in March.
  if (day !== undefined) return new Date(day).toJSON()?.startsWith(day) ? Date.parse(text) : Number.NaN;
  const [, count, unit = ""] = /^(\d{1,5})([hdw])$/.exec(text) ?? [];
  return Date.now() + direction * Number(count) * (UNIT_HOURS.get(unit) ?? 0) * 3_600_000;
}

export function parseExpiry(text: string): string {
  const time = timeFrom(text, 1);
  if (time > Date.now()) return new Date(time).toISOString();
  throw new InvalidArgumentError("It must be a length such as 12h, 30d or 2w, or a future date as YYYY-MM-DD.");
}

export function parsePast(text: string): string {
  // Times are shown in UTC, so one that names no zone is read as UTC too.
  const time = timeFrom(/:\d\d$/.test(text) && !/[+-]\d\d:\d\d$/.test(text) ? `${text.replace(" ", "T")}Z` : text, -1);
  if (!Number.isNaN(time)) return new Date(time).toISOString();
  throw new InvalidArgumentError("It must be a length such as 12h, 30d or 2w, or a time such as 2026-03-02T14:00Z.");
}

export const reasonOption = (): Option => new Option("--reason <text>", "why, for the history");

export const expiresOption = (): Option =>
  new Option("--expires <when>", "when it lapses: 12h, 30d, 2w or YYYY-MM-DD").argParser(parseExpiry);

/** Takes `roots,sampling` or the JSON object that a client would declare. */
export function parseCapabilities(text: string): Record<string, object> {
  const names = text.split(",").map((name) => name.trim());
  if (names.every((name) => /^\w*$/.test(name)))
    return Object.fromEntries(names.filter(Boolean).map((name) => [name, {}]));
  const isObject = (value: unknown): boolean => typeof value === "object" && value !== null && !Array.isArray(value);
  const invalid = new InvalidArgumentError('It must be names such as roots,sampling or JSON such as {"roots":{}}.');
  try {
    const declared: Record<string, object> = JSON.parse(text);
    if (isObject(declared) && Object.values(declared).every(isObject)) return declared;
  } catch {
    throw invalid;
  }
  throw invalid;
}
