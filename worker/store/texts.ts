import { anyOf, raw, type Sql, sql } from "./sql.ts";
import { type Store, select } from "./store.ts";

/** Where texts are kept: a table, its key, the column that holds them, and what else narrows the rows. */
type TextSource = { table: string; key: string; column: string; where?: Sql };

/** In characters. Most requests need less in all, and then make one query. */
const PART_SIZE = 2_000_000;

type TextRow = { key: string; size: number; text: string | null };

/** Stored texts that may not fit in memory together. It knows all their sizes, and holds a part of them at a time. */
export class StoredTexts {
  readonly #store: Store;
  readonly #source: TextSource;
  readonly #sizes: Map<string, number>;
  /** In the order in which they will be asked for. */
  readonly #unread: Set<string>;
  #part: Map<string, string>;

  private constructor(store: Store, source: TextSource, keys: string[], rows: TextRow[]) {
    this.#store = store;
    this.#source = source;
    this.#sizes = new Map(rows.map(({ key, size }) => [key, size]));
    this.#part = textsOf(rows);
    this.#unread = new Set(keys.filter((key) => this.#sizes.has(key) && !this.#part.has(key)));
  }

  /** Give `keys` in the order in which they will be read. */
  static async open(store: Store, source: TextSource, keys: string[]): Promise<StoredTexts> {
    const [key, column, from] = [raw(source.key), raw(source.column), rowsOf(source, keys)];
    const query = sql`SELECT ${key} AS key, length(${column}) AS size,
      CASE WHEN (SELECT SUM(length(${column})) ${from}) <= ${PART_SIZE} THEN ${column} END AS text ${from}`;
    return new StoredTexts(store, source, keys, keys.length === 0 ? [] : await select<TextRow>(store, query));
  }

  /** In characters. Undefined if nothing is stored under it. */
  sizeOf(key: string): number | undefined {
    return this.#sizes.get(key);
  }

  /** The JSON that is stored under `key`, if any. */
  async parsed<T>(key: string): Promise<T | undefined> {
    const text = (await this.read([key])).get(key);
    return text === undefined ? undefined : JSON.parse(text);
  }

  /** Has every one of `keys` that is stored. Those that come next are read with them, to save queries. */
  async read(keys: string[]): Promise<ReadonlyMap<string, string>> {
    if (keys.every((key) => this.#part.has(key) || !this.#sizes.has(key))) return this.#part;
    const wanted = new Set(keys);
    for (const key of keys) this.#unread.delete(key);
    let room = keys.reduce((left, key) => left - (this.sizeOf(key) ?? 0), PART_SIZE);
    for (const key of this.#unread) {
      room -= this.sizeOf(key) ?? 0;
      if (room < 0) break;
      wanted.add(key);
      this.#unread.delete(key);
    }
    this.#part = new Map();
    const { key, column } = this.#source;
    const query = sql`SELECT ${raw(key)} AS key, ${raw(column)} AS text ${rowsOf(this.#source, wanted)}`;
    const part = textsOf(await select<TextRow>(this.#store, query));
    // A part that is over the size belongs to its reader alone, and goes when that is done with it.
    if (room >= -PART_SIZE) this.#part = part;
    return part;
  }
}

const rowsOf = ({ table, key, where }: TextSource, keys: Iterable<string>): Sql =>
  sql`FROM ${raw(table)} WHERE ${raw(key)} IN ${anyOf(keys)} AND ${where ?? raw("1 = 1")}`;

const textsOf = (rows: TextRow[]): Map<string, string> =>
  new Map(rows.flatMap(({ key, text }) => (text === null ? [] : [[key, text]])));
