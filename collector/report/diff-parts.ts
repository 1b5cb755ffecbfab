import { diffArrays } from "diff";
import { childField, isObject } from "../../shared/data/json.ts";
import type { FieldDiff } from "../../shared/wire/change.ts";

/** A field that differs. With a `signature`, it is a whole parameter that came or went, as in `string (required)`. */
export type DiffPart = FieldDiff & { signature?: string };

const SIDES = ["before", "after"] as const;
const PARAMETER = /^inputSchema\.properties\.([^.]+)$/;
const REQUIRED = "inputSchema.required";
const MOST_EDITS = 200;

const isContainer = (value: unknown): value is object =>
  typeof value === "object" && value !== null && Object.keys(value).length > 0;

const membersOf = (field: string, side: "before" | "after", value: object): FieldDiff[] =>
  Object.entries(value).map(([key, child]) => ({
    field: childField(field, Array.isArray(value) ? Number(key) : key),
    [side]: child,
  }));

/** Leaves out the members that both lists have, so that one new argument does not repeat the other twenty. */
function differingMembers(field: string, before: unknown[], after: unknown[]): FieldDiff[] {
  const [old, current] = [membersOf(field, "before", before), membersOf(field, "after", after)];
  const textOf = (member: FieldDiff): string => JSON.stringify([member.before ?? member.after]);
  if (before.length === after.length) {
    const pairs = old.map((member, index) => ({ ...member, after: after[index] }));
    return pairs.filter((pair) => JSON.stringify(pair.before) !== JSON.stringify(pair.after));
  }
  const comparator = (left: FieldDiff, right: FieldDiff): boolean => textOf(left) === textOf(right);
  const runs = diffArrays(old, current, { comparator, maxEditLength: MOST_EDITS });
  return runs?.flatMap(({ value, added, removed }) => (added || removed ? value : [])) ?? [...old, ...current];
}

/** Takes objects and arrays apart until each part `isShort` or is plain text. */
export function takeApart(part: DiffPart, isShort: (part: DiffPart) => boolean): DiffPart[] {
  const { field, before, after } = part;
  if (isShort(part) || !(isContainer(before) || isContainer(after))) return [part];
  const members =
    Array.isArray(before) && Array.isArray(after)
      ? differingMembers(field, before, after)
      : SIDES.flatMap((side) => {
          const value = part[side];
          if (isContainer(value)) return membersOf(field, side, value);
          return value === undefined ? [] : [{ field, [side]: value }];
        });
  return members.flatMap((member) => takeApart(member, isShort));
}

/** Gives parameters that came or went a signature, and drops `required` where the signatures say all of it. */
export function withSignatures(diff: FieldDiff[]): DiffPart[] {
  const required = diff.find(({ field }) => field === REQUIRED);
  const namesIn = (list: unknown): Set<unknown> => new Set(Array.isArray(list) ? list : []);
  const unexplained = { before: namesIn(required?.before), after: namesIn(required?.after) };
  let isAnyExplained = false;

  const parts = diff.flatMap((entry): DiffPart[] => {
    const name = PARAMETER.exec(entry.field)?.[1];
    const side = entry.before === undefined ? "after" : entry.after === undefined ? "before" : undefined;
    const schema = side && entry[side];
    if (name === undefined || side === undefined || !isObject(schema)) return [entry];
    const { type, ...rest } = schema;
    if (typeof type !== "string" || !/^[a-z]{1,10}$/.test(type)) return [entry];
    const isRequired = unexplained[side].delete(name);
    isAnyExplained ||= isRequired;
    const signature = isRequired ? `${type} (required)` : type;
    return [{ field: entry.field, [side]: type, signature }, ...membersOf(entry.field, side, rest)];
  });

  const { before, after } = unexplained;
  const isList = SIDES.every((side) => Array.isArray(required?.[side] ?? []));
  const isSaid = isAnyExplained && isList && before.size === after.size && [...before].every((name) => after.has(name));
  return isSaid ? parts.filter((part) => part !== required) : parts;
}
