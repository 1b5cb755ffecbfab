import { byteLength, isObject } from "../../../shared/data/json.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { insertRows, KEEP_EXISTING } from "../insert.ts";
import { recentOf } from "../recent.ts";
import { sql } from "../sql.ts";
import { type Store, write } from "../store.ts";
import { StoredTexts } from "../texts.ts";
import { type FetchedRow, fetchedWrites } from "./fetched.ts";

const FETCHED_ROW_BYTES = 200;

const keyOf = (digest: string, input: string): string => `analysis ${digest} ${input}`;

/** One that names packages is always read from the store, since only that shows that its `fetched` rows are there too. */
function remember(store: Store, key: string, result: unknown): void {
  if (!(isObject(result) && result.packages)) recentOf(store).set(key, result);
}

/** `digest` names the analyser and its version, and each input names what was analysed. */
export async function cachedAnalyses(
  store: Store,
  digest: string,
  inputs: string[],
): Promise<Pick<StoredTexts, "parsed">> {
  const results = recentOf(store);
  const kept = new Map(inputs.map((input) => [input, results.get(keyOf(digest, input))]));
  const source = { table: "analyses", key: "input", column: "output", where: sql`digest = ${digest}` };
  const texts = await StoredTexts.open(
    store,
    source,
    inputs.filter((input) => kept.get(input) === undefined),
  );
  return {
    async parsed<T>(input: string) {
      // Another request may have made it meanwhile.
      const found =
        ((kept.get(input) ?? results.get(keyOf(digest, input))) as T | undefined) ?? (await texts.parsed<T>(input));
      if (found !== undefined) remember(store, keyOf(digest, input), found);
      return found;
    },
  };
}

/** Gathers results, and stores them a few at a time. */
export class CacheWriter {
  readonly #store: Store;
  readonly #digest: string;
  #rows: { digest: string; input: string; output: string }[] = [];
  #fetched = new Map<string, FetchedRow[]>();
  #bytes = 0;

  constructor(store: Store, digest: string) {
    this.#store = store;
    this.#digest = digest;
  }

  /** `fetched` is given for a manifest of files. Without a `result`, only that is stored. */
  async add(input: string, result: unknown, fetched?: FetchedRow[]): Promise<void> {
    const output = result === undefined ? "" : JSON.stringify(result);
    const size = byteLength(output);
    // What does not fit in a row is worked out again next time.
    const isCached = size > 0 && size <= LIMITS.definitionBytes;
    if (isCached) remember(this.#store, keyOf(this.#digest, input), result);
    const bytes = (isCached ? size : 0) + FETCHED_ROW_BYTES * (fetched?.length ?? 0);
    if (this.#bytes + bytes > LIMITS.definitionBytes) await this.flush();
    if (isCached) this.#rows.push({ digest: this.#digest, input, output });
    if (fetched) this.#fetched.set(input, fetched);
    this.#bytes += bytes;
  }

  async flush(): Promise<void> {
    const rows = this.#rows.sort((a, b) => (a.input < b.input ? -1 : 1));
    const fetched = this.#fetched;
    [this.#rows, this.#fetched, this.#bytes] = [[], new Map(), 0];
    await write(this.#store, [...insertRows("analyses", rows, KEEP_EXISTING), ...fetchedWrites(fetched)]);
  }
}
