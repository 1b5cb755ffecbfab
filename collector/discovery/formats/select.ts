import { KEYS, type KeyPath, PROJECT_KEY } from "../agent.ts";
import type { EntryPath } from "./document.ts";

export type Selected = { value: unknown; path: EntryPath; project?: string };

export function membersOf(value: unknown): [key: string | number, value: unknown][] {
  if (Array.isArray(value)) return [...value.entries()];
  return typeof value === "object" && value !== null ? Object.entries(value) : [];
}

function step(from: Selected, key: string): Selected[] {
  const { value, path } = from;
  const child = (name: string | number, member: unknown): Selected => ({
    ...from,
    value: member,
    path: [...path, name],
  });
  if (key === "*") return membersOf(value).map(([name, member]) => child(name, member));
  if (key === PROJECT_KEY)
    return membersOf(value).map(([name, member]) => ({ ...child(name, member), project: String(name) }));
  if (key === KEYS) {
    return membersOf(value).flatMap(([name, member]) =>
      member === false ? [] : [child(name, typeof name === "number" ? member : name)],
    );
  }
  const has = typeof value === "object" && value !== null && Object.hasOwn(value, key);
  return has ? [child(Array.isArray(value) ? Number(key) : key, (value as Record<string, unknown>)[key])] : [];
}

/** Everything that `keys` leads to. */
export const select = (value: unknown, keys: KeyPath): Selected[] =>
  keys.reduce<Selected[]>((found, key) => found.flatMap((each) => step(each, key)), [{ value, path: [] }]);

/** A text, or those in a list. */
export const textsIn = (value: unknown): string[] => [value].flat().filter((each) => typeof each === "string");
