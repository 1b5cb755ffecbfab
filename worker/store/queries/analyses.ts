import { byteLength } from "../../../shared/data/json.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { insertRows, KEEP_EXISTING } from "../insert.ts";
import { recentOf } from "../recent.ts";
import { sql } from "../sql.ts";
import { type Store, write } from "../store.ts";
import { StoredTexts } from "../texts.ts";

const keyOf = (digest: string, input: string): string => `analysis ${digest} ${input}`;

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
      if (found !== undefined) results.set(keyOf(digest, input), found);
      return found;
    },
  };
}

/** Gathers results, and stores them a few at a time. */
export class CacheWriter {
  readonly #store: Store;
  readonly #digest: string;
  #rows: { digest: string; input: string; output: string }[] = [];
  #bytes = 0;

  constructor(store: Store, digest: string) {
    this.#store = store;
    this.#digest = digest;
  }

  async add(input: string, result: unknown): Promise<void> {
    const output = JSON.stringify(result);
    const bytes = byteLength(output);
    // What does not fit in a row is worked out again next time.
    if (bytes > LIMITS.definitionBytes) return;
    recentOf(this.#store).set(keyOf(this.#digest, input), JSON.parse(output));
    if (this.#bytes + bytes > LIMITS.definitionBytes) await this.flush();
    this.#rows.push({ digest: this.#digest, input, output });
    this.#bytes += bytes;
  }

  async flush(): Promise<void> {
    const rows = this.#rows.sort((a, b) => (a.input < b.input ? -1 : 1));
    [this.#rows, this.#bytes] = [[], 0];
    await write(this.#store, insertRows("analyses", rows, KEEP_EXISTING));
  }
}
