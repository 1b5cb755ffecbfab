/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<T, K>(values: Iterable<T>, keyOf: (value: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const value of values) {
    const key = keyOf(value);
    const group = groups.get(key);
    if (group) group.push(value);
    else groups.set(key, [value]);
  }
  return groups;
}

/** The first value of each key, in order. */
export const uniqueBy = <T, K>(values: Iterable<T>, keyOf: (value: T) => K): T[] =>
  Array.from(groupBy(values, keyOf).values(), (group) => group[0] as T);

/** Groups whose keys are equal as JSON, in the order of their first members. None is empty. */
export const groupsOf = <T>(values: Iterable<T>, keyOf: (value: T) => unknown): [T, ...T[]][] =>
  [...groupBy(values, (value) => JSON.stringify(keyOf(value))).values()] as [T, ...T[]][];

/** Runs of values whose sizes come to at most `most`. A larger value is a run by itself. */
export function inBatches<T>(values: T[], sizeOf: (value: T) => number, most: number): T[][] {
  const batches: T[][] = [];
  let room = -1;
  for (const value of values) {
    const size = sizeOf(value);
    if (size > room) {
      batches.push([]);
      room = most;
    }
    batches.at(-1)?.push(value);
    room -= size;
  }
  return batches;
}
