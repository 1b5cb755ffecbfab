// A small convolutional network. scripts/training/network.py trains it, and computes the same thing.
import { addVector, DIMENSIONS } from "./vocabulary.ts";

/** A matrix, row by row, in base64. Each weight is a signed byte times `step`. */
type StoredMatrix = { step: number; bytes: string };

export type StoredNetwork = {
  /** The names of the rows of `concepts` and `facts`, and of every output but the first, which is the score. */
  names: { concepts: string[]; facts: string[]; intents: string[] };
  filters: number;
  hidden: number;
  matrices: Record<
    "words" | "concepts" | "filterBias" | "pooled" | "gist" | "facts" | "hiddenBias" | "output",
    StoredMatrix
  >;
};

/** One sentence as the network reads it. */
export type Features = {
  entries: number[];
  /** What the lexicon found, in order, each at the index of an entry. */
  concepts: [at: number, name: string][];
  gist: Float32Array;
  /** What is known of the sentence and its surroundings, such as "in:tool". */
  facts: string[];
};

/** `score` is the log-odds of an attack. `intent` is the likeliest kind, and `share` how likely that one is. */
export type Output = { score: number; intent: string; share: number };

export type Scorer = (features: Features) => Output;

/** A filter sees a word and the one on either side. */
const WINDOW = 3;
/** About 9 MB. */
const REMEMBERED_ENTRIES = 6_000;

function rowsOf({ step, bytes }: StoredMatrix, width: number): Float32Array[] {
  const text = atob(bytes);
  const weights = new Float32Array(text.length);
  for (let at = 0; at < text.length; at += 1) weights[at] = ((text.charCodeAt(at) << 24) >> 24) * step;
  return Array.from({ length: text.length / width }, (_, row) => weights.subarray(row * width, (row + 1) * width));
}

const named = (names: string[], rows: Float32Array[]) => new Map(names.map((name, index) => [name, rows[index]]));

function add(sum: Float32Array, row: Float32Array | undefined, times = 1): void {
  if (row === undefined) return;
  for (let index = 0, { length } = row; index < length; index += 1)
    sum[index] = (sum[index] as number) + times * (row[index] as number);
}

/** An effect has a third for each place in the window. Raises `peaks` to what three places in a row give together. */
function raise(peaks: Float32Array, first: Float32Array, second: Float32Array, third: Float32Array): void {
  for (let index = 0, { length } = peaks; index < length; index += 1) {
    const sum = (first[index] as number) + (second[index + length] as number) + (third[index + 2 * length] as number);
    if (sum > (peaks[index] as number)) peaks[index] = sum;
  }
}

/** Adds the product of `vector` and the matrix. */
function addProduct(sum: Float32Array, vector: Float32Array, rows: Float32Array[]): void {
  for (let index = 0; index < vector.length; index += 1) if (vector[index] !== 0) add(sum, rows[index], vector[index]);
}

export function openNetwork({ names, filters, hidden, matrices }: StoredNetwork): Scorer {
  const words = rowsOf(matrices.words, WINDOW * filters);
  const concepts = named(names.concepts, rowsOf(matrices.concepts, WINDOW * filters));
  const [filterBias] = rowsOf(matrices.filterBias, filters) as [Float32Array];
  const [pooledRows, gistRows] = [rowsOf(matrices.pooled, hidden), rowsOf(matrices.gist, hidden)];
  const facts = named(names.facts, rowsOf(matrices.facts, hidden));
  const [hiddenBias] = rowsOf(matrices.hiddenBias, hidden) as [Float32Array];
  const outputRows = rowsOf(matrices.output, 1 + names.intents.length);

  // An entry adds the same to the filters wherever it stands, so that is worked out once.
  const effects = new Map<number, Float32Array>();
  function effectOf(entry: number): Float32Array {
    let effect = effects.get(entry);
    if (effect === undefined) {
      const vector = new Float32Array(DIMENSIONS);
      addVector(entry, vector);
      effect = new Float32Array(WINDOW * filters);
      addProduct(effect, vector, words);
      if (effects.size === REMEMBERED_ENTRIES) effects.clear();
      effects.set(entry, effect);
    }
    return effect;
  }

  const blank = new Float32Array(WINDOW * filters);
  const pooled = new Float32Array(filters);
  const state = new Float32Array(hidden);
  const outputs = new Float32Array(1 + names.intents.length);
  /** A place's effect with its concepts added, for each place that a filter sees at once. */
  const tagged = Array.from({ length: WINDOW }, () => new Float32Array(WINDOW * filters));

  /** Puts in `pooled` how strongly each filter fires where it fires most. */
  function pool({ entries, concepts: tags }: Features): void {
    pooled.fill(0);
    let [last, beforeLast, tag]: [Float32Array, Float32Array, number] = [blank, blank, 0];
    for (let at = 0; at < entries.length + WINDOW - 1; at += 1) {
      let effect = at < entries.length ? effectOf(entries[at] as number) : blank;
      if (tags[tag]?.[0] === at) {
        const sum = tagged[at % WINDOW] as Float32Array;
        sum.set(effect);
        for (; tags[tag]?.[0] === at; tag += 1) add(sum, concepts.get(tags[tag]?.[1] ?? ""));
        effect = sum;
      }
      raise(pooled, effect, last, beforeLast);
      beforeLast = last;
      last = effect;
    }
    for (let filter = 0; filter < filters; filter += 1)
      pooled[filter] = Math.max(0, (pooled[filter] as number) + (filterBias[filter] as number));
  }

  return (features) => {
    pool(features);
    state.set(hiddenBias);
    addProduct(state, pooled, pooledRows);
    addProduct(state, features.gist, gistRows);
    for (const fact of features.facts) add(state, facts.get(fact));
    outputs.fill(0);
    for (let unit = 0; unit < hidden; unit += 1)
      if ((state[unit] as number) > 0) add(outputs, outputRows[unit], state[unit]);
    let [best, total] = [1, 0];
    for (let at = 2; at < outputs.length; at += 1) if ((outputs[at] as number) > (outputs[best] as number)) best = at;
    for (let at = 1; at < outputs.length; at += 1)
      total += Math.exp((outputs[at] as number) - (outputs[best] as number));
    return { score: outputs[0] as number, intent: names.intents[best - 1] as string, share: 1 / total };
  };
}
