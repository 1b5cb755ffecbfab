import { groupBy } from "../../shared/data/collections.ts";
import { redactName } from "../../shared/redaction/observation.ts";
import type { Item } from "../../shared/wire/definition.ts";
import { loadRenames, type RenameRow } from "../store/queries/clean-up.ts";
import type { SecretName } from "../store/queries/exposed-manifests.ts";
import type { Store } from "../store/store.ts";

export type Details = {
  /** A definition's new name. */
  name?: string;
  /** In characters, of what must be loaded to rewrite a row that cites it. */
  size?: number;
  /** Of a manifest: its launch settings as they were, if they held secrets. */
  launch?: string;
  secrets?: SecretName[];
  /** It is the outcome of a change to this fingerprint, which only decisions name. */
  isOutcome?: boolean;
};

type Rename = Details & { becomes: string; isHeld: boolean };

/** Fingerprints, ids, and the short ids of sources. */
const HASH = /\b(?:[0-9a-f]{64}|[0-9a-f]{32}|[0-9a-f]{16})\b/g;

export const hashesIn = (text: string): string[] => text.match(HASH) ?? [];

/** The row that records a rename, or none if the value is unchanged. */
export const renameRow = (was: string, becomes: string, details: Details = {}): RenameRow[] =>
  was === becomes ? [] : [{ was, becomes, details: JSON.stringify(details) }];

/** What the clean-up has so far put in place of the hashes and subjects that one page of rows cites. */
export class Renames {
  readonly #all = new Map<string, Rename[]>();

  async load(store: Store, cited: string[]): Promise<void> {
    for (const [was, rows] of groupBy(await loadRenames(store, cited), (row) => row.was)) {
      this.#all.set(
        was,
        rows.map(({ becomes, details, is_held }) => ({ ...JSON.parse(details), becomes, isHeld: is_held === 1 })),
      );
    }
  }

  /** A definition can lose different secrets in different manifests, and none in some. */
  variants(was: string): (Details & { becomes: string })[] {
    const renames = this.#all.get(was) ?? [];
    return this.get(was) ? renames : [{ becomes: was }, ...renames];
  }

  get(was: string | null | undefined): Rename | undefined {
    return this.#all.get(was ?? "")?.find(({ isHeld, isOutcome }) => !isHeld && !isOutcome);
  }

  of(was: string): string {
    return this.get(was)?.becomes ?? was;
  }

  /** With every hash in it replaced. */
  text(text: string): string {
    return text.replace(HASH, (hash) => this.of(hash));
  }

  subject(subject: string): string {
    return this.get(subject)?.becomes ?? redactName(subject);
  }

  item(item: Item): Item {
    return { ...item, name: this.get(item.fingerprint)?.name ?? item.name, fingerprint: this.of(item.fingerprint) };
  }

  /** What the item with this fingerprint is called now. */
  itemName(fingerprint: string | null | undefined, name: string): string {
    return this.get(fingerprint)?.name ?? redactName(name);
  }
}
