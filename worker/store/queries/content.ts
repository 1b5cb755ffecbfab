import { inBatches } from "../../../shared/data/collections.ts";
import { byteLength } from "../../../shared/data/json.ts";
import { fail, failure, ok, type Result } from "../../../shared/failure.ts";
import type { DefinitionKind, SubjectKind } from "../../../shared/kinds.ts";
import { LIMITS } from "../../../shared/limits.ts";
import type { Definition, Item } from "../../../shared/wire/definition.ts";
import type { Fingerprinted } from "../../analysis/engine/types.ts";
import { contentOf, type Manifest, manifestOf } from "../../history/fingerprint/manifest.ts";
import { isLaunch } from "../../history/record.ts";
import { pacer } from "../../pace.ts";
import { insertRows, KEEP_EXISTING } from "../insert.ts";
import { recentOf } from "../recent.ts";
import { anyOf, type Sql, sql } from "../sql.ts";
import { column, type Db, type Store, select, write } from "../store.ts";

type ItemRow = { manifest: string; subject_kind: SubjectKind } & (Item | { fingerprint: null });
type DefinitionRow = { fingerprint: string; kind: DefinitionKind; name: string; body: string };

/** All that most uploads need of a manifest that has been seen before. */
type Outline = { manifest: Manifest; launches: Fingerprinted[] };

const outlineKey = (manifest: string): string => `outline ${manifest}`;

/** What an item of a manifest takes besides its name, in characters. */
export const ITEM_SIZE = 120;

const MANY_DEFINITIONS = 10_000;

const BYTES_A_WRITE = 1_800_000;
/** What a definition's row takes besides its body. */
const ROW_BYTES = 150;

// Two Postgres transactions that insert the same keys in different orders can deadlock.
const byFingerprint = (a: { fingerprint: string }, b: { fingerprint: string }): number =>
  a.fingerprint < b.fingerprint ? -1 : 1;

/** Definitions and manifests for one request. They never change, so what was loaded stays good across retries. */
export class ContentStore {
  readonly #db: Db;
  readonly #pace = pacer();
  readonly #manifests = new Map<string, Manifest>();
  readonly #definitions = new Map<string, Fingerprinted>();
  readonly #unsavedManifests = new Map<string, Manifest>();
  /** With the size of each in bytes. */
  readonly #unsavedDefinitions = new Map<string, number>();
  readonly #recalled = new Set<string>();
  readonly #isStored = new Map<string, boolean>();

  constructor(db: Db) {
    this.#db = db;
  }

  /** Fingerprints what a collector sent. */
  async receive(kind: SubjectKind, sent: Definition[]): Promise<Result<Manifest>> {
    const { manifest, definitions } = await contentOf(kind, sent);
    for (const definition of definitions) {
      const bytes = byteLength(JSON.stringify(definition.body));
      if (bytes > LIMITS.definitionBytes) {
        const message = `The ${definition.kind} "${definition.name}" is over the limit of ${LIMITS.definitionBytes} bytes for one definition.`;
        return fail(failure("too-large", message, "Leave it out, and report its server or skill as partly read."));
      }
      this.#definitions.set(definition.fingerprint, definition);
      this.#unsavedDefinitions.set(definition.fingerprint, bytes);
      await this.#pace(bytes);
    }
    return ok(this.#keep(manifest));
  }

  /** A manifest of definitions that are already known. */
  async compose(kind: SubjectKind, items: Item[]): Promise<Manifest> {
    await this.#pace(items.length);
    return this.#keep(await manifestOf(kind, items));
  }

  #keep(manifest: Manifest): Manifest {
    if (!this.#manifests.has(manifest.fingerprint)) {
      this.#manifests.set(manifest.fingerprint, manifest);
      this.#unsavedManifests.set(manifest.fingerprint, manifest);
    }
    return manifest;
  }

  /** Keeps these manifests and their launch settings, which must be loaded, for later requests. */
  remember(manifests: string[]): void {
    const recent = recentOf(this.#db.store);
    for (const fingerprint of manifests.filter((one) => !this.#recalled.has(one))) {
      const manifest = this.manifest(fingerprint);
      const launches = manifest.items.filter(isLaunch).map((item) => this.definition(item.fingerprint));
      recent.set(outlineKey(fingerprint), { manifest, launches } satisfies Outline);
    }
  }

  /** Loads these stored manifests and their launch settings from memory, if all of them are there. */
  async recall(manifests: string[]): Promise<boolean> {
    const recent = recentOf(this.#db.store);
    const outlines = manifests
      .filter((one) => !this.#manifests.has(one))
      .map((one) => recent.get<Outline>(outlineKey(one)));
    if (!outlines.every((outline) => outline !== undefined)) return false;
    await this.#db.share.hold(outlines.reduce((size, { manifest }) => size + ITEM_SIZE * manifest.items.length, 0));
    for (const { manifest, launches } of outlines) {
      this.#manifests.set(manifest.fingerprint, manifest);
      this.#recalled.add(manifest.fingerprint);
      for (const launch of launches) this.#definitions.set(launch.fingerprint, launch);
    }
    return true;
  }

  /** Those of `manifests` that the store lacks. It is asked about each only once. */
  async unknownAmong(manifests: string[], store: Store = this.#db.store): Promise<string[]> {
    const unasked = manifests.filter((one) => !this.#isStored.has(one));
    const statement = sql`SELECT fingerprint FROM manifests WHERE fingerprint IN ${anyOf(unasked)}`;
    const stored = new Set(unasked.length === 0 ? [] : await column(store, statement));
    for (const one of unasked) this.#isStored.set(one, stored.has(one));
    return manifests.filter((one) => !this.#isStored.get(one));
  }

  /** Returns the fingerprints that the store does not have. */
  async loadManifests(fingerprints: string[]): Promise<string[]> {
    const wanted = fingerprints.filter((fingerprint) => !this.#manifests.has(fingerprint));
    if (wanted.length === 0) return [];
    const rows = await select<ItemRow>(
      this.#db.store,
      sql`SELECT m.fingerprint AS manifest, m.kind AS subject_kind, i.kind, i.name, i.fingerprint
        FROM manifests m LEFT JOIN manifest_items i ON i.manifest = m.fingerprint
        WHERE m.fingerprint IN ${anyOf(wanted)} ORDER BY m.fingerprint, i.ordinal`,
    );
    for (const row of rows) {
      const manifest = this.#manifests.get(row.manifest) ?? {
        kind: row.subject_kind,
        fingerprint: row.manifest,
        items: [],
      };
      if (row.fingerprint !== null)
        manifest.items.push({ kind: row.kind, name: row.name, fingerprint: row.fingerprint });
      this.#manifests.set(row.manifest, manifest);
    }
    return wanted.filter((fingerprint) => !this.#manifests.has(fingerprint));
  }

  /** Returns the fingerprints that the store does not have. */
  async loadDefinitions(fingerprints: string[]): Promise<string[]> {
    const wanted = fingerprints.filter((fingerprint) => !this.#definitions.has(fingerprint));
    if (wanted.length === 0) return [];
    const rows = await select<DefinitionRow>(
      this.#db.store,
      sql`SELECT fingerprint, kind, name, body FROM definitions WHERE fingerprint IN ${anyOf(wanted)}`,
    );
    for (const row of rows) this.#definitions.set(row.fingerprint, { ...row, body: JSON.parse(row.body) });
    return wanted.filter((fingerprint) => !this.#definitions.has(fingerprint));
  }

  /** Loads these manifests and every definition in them. */
  async loadContent(manifests: string[]): Promise<void> {
    await this.loadManifests(manifests);
    await this.loadDefinitions(manifests.flatMap((m) => this.manifest(m).items.map((item) => item.fingerprint)));
  }

  manifest(fingerprint: string): Manifest {
    return loaded(this.#manifests, fingerprint);
  }

  definition(fingerprint: string): Fingerprinted {
    return loaded(this.#definitions, fingerprint);
  }

  /** Undefined unless it came with the request or has been loaded. */
  held(fingerprint: string): Fingerprinted | undefined {
    return this.#definitions.get(fingerprint);
  }

  definitionsOf(manifest: string): Fingerprinted[] {
    return this.manifest(manifest).items.map((item) => this.definition(item.fingerprint));
  }

  /** Lets go of a great many definitions, but for launch settings. Call it after `save`, so that they can be loaded again. */
  shrink(): void {
    if (this.#definitions.size < MANY_DEFINITIONS) return;
    for (const [fingerprint, definition] of this.#definitions)
      if (!isLaunch(definition)) this.#definitions.delete(fingerprint);
  }

  /** Stores what is new. A stored manifest has all its definitions, so an unchanged upload writes nothing. */
  async save(): Promise<void> {
    if (this.#unsavedManifests.size === 0) return;
    const unknown = await this.unknownAmong([...this.#unsavedManifests.keys()]);
    const manifests = unknown.map((one) => this.manifest(one)).sort(byFingerprint);
    const members = new Set(manifests.flatMap(({ items }) => items.map((item) => item.fingerprint)));
    const first_seen_at = this.#db.now().toISOString();
    const unsaved = [...members].filter((fingerprint) => this.#unsavedDefinitions.has(fingerprint)).sort();
    const definitionWrites = (part: string[] = []): Sql[] => {
      const rows = part.map((fingerprint) => {
        const { kind, name, body } = this.definition(fingerprint);
        return { fingerprint, kind, name, first_seen_at, body: JSON.stringify(body) };
      });
      return insertRows("definitions", rows, KEEP_EXISTING);
    };
    // Writing takes several copies, so a large upload's definitions go a part at a time, ahead of their manifests.
    const parts = inBatches(unsaved, (key) => ROW_BYTES + (this.#unsavedDefinitions.get(key) ?? 0), BYTES_A_WRITE);
    for (const part of parts.slice(0, -1)) {
      await write(this.#db.store, definitionWrites(part));
      await this.#pace(BYTES_A_WRITE);
    }
    const manifestRows = manifests.map(({ fingerprint, kind }) => ({ fingerprint, kind, first_seen_at }));
    const itemRows = manifests.flatMap(({ fingerprint: manifest, items }) =>
      items.map((item, ordinal) => ({ manifest, ordinal, ...item })),
    );
    await write(this.#db.store, [
      ...definitionWrites(parts.at(-1)),
      ...insertRows("manifests", manifestRows, KEEP_EXISTING),
      ...insertRows("manifest_items", itemRows, KEEP_EXISTING),
    ]);
    this.#unsavedManifests.clear();
    this.#unsavedDefinitions.clear();
  }
}

function loaded<T>(known: Map<string, T>, fingerprint: string): T {
  const value = known.get(fingerprint);
  if (value === undefined) throw new Error(`${fingerprint} is cited by the store but was not loaded from it`);
  return value;
}
