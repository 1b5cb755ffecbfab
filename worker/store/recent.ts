// A fleet sends the same few servers thousands of times. What is worked out from their hashes alone is kept in memory.

// In bytes, and on the high side.
const A_CHARACTER = 2;
const A_VALUE = 32;
/** V8 keeps this much for a member of an object whose shape is new, and a definition's author chooses its shapes. */
const A_MEMBER_OF_A_BODY = 400;

/** One large skill must not push out a hundred servers. */
const LARGEST = 400_000;

/** Freezes `value` throughout, and gives the memory that it takes. */
function frozenSize(value: unknown, isInBody: boolean): number {
  if (typeof value === "string") return A_VALUE + A_CHARACTER * value.length;
  if (typeof value !== "object" || value === null) return A_VALUE;
  let size = 2 * A_VALUE;
  if (Array.isArray(value)) for (const item of value) size += frozenSize(item, isInBody);
  else {
    for (const [key, member] of Object.entries(value)) {
      if (isInBody) size += A_MEMBER_OF_A_BODY + A_CHARACTER * key.length;
      size += frozenSize(member, isInBody || key === "body");
    }
  }
  Object.freeze(value);
  return size;
}

/** Values that their keys decide for ever. Requests share them, so they are frozen. The least recently used go first. */
export class Recent {
  readonly #entries = new Map<string, { value: unknown; size: number }>();
  readonly #bytes: number;
  #room: number;

  constructor(bytes: number) {
    this.#bytes = bytes;
    this.#room = bytes;
  }

  /** A request of this many characters takes many times that, so on a host with little memory it gets all of it. */
  giveWayTo(characters: number): void {
    if (characters < this.#bytes / 3) return;
    this.#entries.clear();
    this.#room = this.#bytes;
  }

  get<T>(key: string): T | undefined {
    const entry = this.#entries.get(key);
    if (entry === undefined) return undefined;
    this.#entries.delete(key);
    this.#entries.set(key, entry);
    return entry.value as T;
  }

  set(key: string, value: unknown): void {
    if (this.#entries.has(key)) return;
    const size = frozenSize(key, false) + frozenSize(value, false);
    if (size > LARGEST) return;
    this.#entries.set(key, { value, size });
    this.#room -= size;
    if (this.#room >= 0) return;
    for (const [oldest, { size }] of this.#entries) {
      this.#entries.delete(oldest);
      this.#room += size;
      if (this.#room >= 0) return;
    }
  }
}

const NOTHING = new Recent(0);

/** It never says what the store holds, since a database can be restored under a running worker. */
export const recentOf = (store: { recent?: Recent }): Recent => store.recent ?? NOTHING;
