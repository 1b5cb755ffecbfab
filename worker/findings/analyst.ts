import { groupBy, inBatches, uniqueBy } from "../../shared/data/collections.ts";
import { hasPart } from "../../shared/kinds.ts";
import { LIMITS } from "../../shared/limits.ts";
import type { Item } from "../../shared/wire/definition.ts";
import type { AgentServer, Unit } from "../analysis/engine/types.ts";
import { RULESET_DIGEST } from "../analysis/ruleset-digest.ts";
import type { Deps } from "../deps.ts";
import { idOf } from "../history/fingerprint/identity.ts";
import { currentListings, type InstallationRecord } from "../history/record.ts";
import { pacer } from "../pace.ts";
import { CacheWriter, cachedAnalyses } from "../store/queries/analyses.ts";
import type { ContentStore } from "../store/queries/content.ts";
import { type ContentReader, contentReader } from "../store/queries/content-reader.ts";
import { fetchedRows } from "../store/queries/fetched.ts";
import { type Analysis, Budget, comparable, ENTRY_SIZE, NOT_REACHED, TOO_LARGE, UNCOMPARED } from "./bounds.ts";
import { type ContextMember, contextsOf, isDisabled, membersOf } from "./contexts.ts";
import { type NeighbourReader, neighbourReader } from "./neighbours.ts";
import { addFromNeighbours, analyseTogether, analyseUnits } from "./run-analysers.ts";

/** Names the rules, the model and the remote analysers together. */
export const analysisDigest = (deps: Deps): Promise<string> =>
  idOf(RULESET_DIGEST, ...deps.analysers.map((analyser) => analyser.digest));

const keyOf = (context: ContextMember[]): Promise<string> =>
  idOf(context.map(({ name, manifest }) => [name, manifest]));

/** In characters. Servers and skills are read and analysed together up to this size, and a larger one alone. */
const BATCH_SIZE = 2_000_000;

/** The servers of all of a device's contexts, each counted in every one that it is in. */
const MOST_MEMBERS = 100_000;

/** A limit is reached again by the same content, and is cached with it. Any other failure may be gone next time. */
const isLasting = ({ failures }: Analysis): boolean => failures.every(({ code }) => code === "limit-exceeded");

const isEmpty = ({ detections, failures }: Analysis): boolean => detections.length + failures.length === 0;

/** The analyses of a context's servers, by their places in it. A server that nothing was found in has none. */
type ContextAnalysis = [server: number, analysis: Analysis][];

/** Analyses stored content for one request, within that request's budget, and caches the results in the store. */
export class Analyst {
  readonly #deps: Deps;
  readonly #contents: ContentStore;
  readonly #budget: Budget;
  readonly #pace = pacer();
  readonly #manifests = new Map<string, Analysis>();
  readonly #contexts = new Map<string, ContextAnalysis>();

  constructor(deps: Deps, contents: ContentStore) {
    this.#deps = deps;
    this.#contents = contents;
    this.#budget = new Budget(deps.share);
  }

  /** Name a manifest once for each installation that has it. */
  async analyseManifests(fingerprints: string[]): Promise<void> {
    const { store } = this.#deps;
    const digest = await analysisDigest(this.#deps);
    const wanted = groupBy(
      fingerprints.filter((fingerprint) => !this.#manifests.has(fingerprint)),
      (fingerprint) => fingerprint,
    );
    const keep = async (fingerprint: string, analysis: Analysis): Promise<void> => {
      this.#manifests.set(fingerprint, await this.#budget.keep(analysis, wanted.get(fingerprint)?.length));
    };
    const cached = await cachedAnalyses(store, digest, [...wanted.keys()]);
    const unseen: string[] = [];
    for (const fingerprint of wanted.keys()) {
      const analysis = await cached.parsed<Analysis>(fingerprint);
      if (analysis === undefined) unseen.push(fingerprint);
      else await keep(fingerprint, analysis);
    }

    const content = await this.#contentOf(unseen);
    const affordable: { fingerprint: string; size: number }[] = [];
    for (const fingerprint of unseen) {
      const size = content.sizeOf(this.#itemsOf(fingerprint));
      if (size <= LIMITS.requestBytes && this.#budget.mayRead(size)) affordable.push({ fingerprint, size });
      else
        await keep(fingerprint, { detections: [], failures: [size > LIMITS.requestBytes ? TOO_LARGE : NOT_REACHED] });
    }
    const fresh = new CacheWriter(store, digest);
    for (const batch of inBatches(affordable, ({ size }) => size, BATCH_SIZE)) {
      const units: Unit[] = [];
      for (const { fingerprint } of batch) {
        const { kind, items } = this.#contents.manifest(fingerprint);
        units.push({ kind, definitions: await content.read(items) });
      }
      const waiting = batch.values();
      for await (const analysis of analyseUnits(this.#deps, units)) {
        const { fingerprint, size } = waiting.next().value as (typeof batch)[number];
        const hasFiles = hasPart(this.#contents.manifest(fingerprint).kind, "file");
        const fetched = hasFiles ? fetchedRows(fingerprint, analysis.packages ?? []) : undefined;
        if (isLasting(analysis)) await fresh.add(fingerprint, analysis, fetched);
        else if (analysis.packages) await fresh.add(fingerprint, undefined, fetched);
        await keep(fingerprint, analysis);
        await this.#pace(size + ENTRY_SIZE);
      }
    }
    await fresh.flush();
  }

  #itemsOf(manifest: string): Item[] {
    return this.#contents.manifest(manifest).items;
  }

  async #contentOf(manifests: string[]): Promise<ContentReader> {
    await this.#contents.loadManifests(manifests);
    const items = [...new Set(manifests)].flatMap((manifest) => this.#itemsOf(manifest));
    return contentReader(this.#deps, this.#contents, items);
  }

  ofManifest(fingerprint: string): Analysis {
    const analysis = this.#manifests.get(fingerprint);
    if (analysis === undefined) throw new Error(`Manifest ${fingerprint} has not been analysed`);
    return analysis;
  }

  /** What an installation's own definitions give, with no regard to its neighbours. See `analysedManifests`. */
  ofRecord(record: Pick<InstallationRecord, "launch" | "listings">): Analysis {
    const part = (manifest: string, isOfLaunch: boolean): Analysis => {
      const { detections, failures, packages } = this.ofManifest(manifest);
      return {
        failures,
        packages,
        detections: detections.filter(({ itemKind }) => (itemKind === "launch") === isOfLaunch),
      };
    };
    const parts = [
      ...(record.launch ? [part(record.launch.manifest, true)] : []),
      ...currentListings(record).map((listing) => part(listing.manifest, false)),
    ];
    return {
      detections: parts.flatMap((p) => p.detections),
      failures: parts.flatMap((p) => p.failures),
      packages: parts.find((p) => p.packages)?.packages,
    };
  }

  /** The current analysis of each of `records`, by installation, among all the records of their `device`. */
  async assess(records: InstallationRecord[], device: InstallationRecord[]): Promise<Map<string, Analysis>> {
    await this.analyseManifests(records.flatMap(analysedManifests));
    const analyses = new Map(
      records.map((record): [string, Analysis] => {
        // A server that is gone shows a model nothing, and a disabled one leaves only its entry in a file.
        const { present, id } = record.installation;
        const live = isDisabled(record) ? { launch: record.launch, listings: [] } : record;
        return [id, present ? this.ofRecord(live) : { detections: [], failures: [] }];
      }),
    );
    const contexts: ContextMember[][] = [];
    const leftOut = new Set<ContextMember[]>();
    let room = MOST_MEMBERS;
    for (const context of contextsOf(device)) {
      const { everywhere, own } = context;
      room -= everywhere.length + own.length;
      if (room < 0) leftOut.add(everywhere).add(own);
      else contexts.push(membersOf(context));
    }
    for (const { id } of [...leftOut].flat()) addFromNeighbours(analyses.get(id), UNCOMPARED);
    const concerned = contexts.filter((context) => context.some(({ id }) => analyses.has(id)));
    for (const { context, key } of await this.#analyseContexts(concerned)) {
      for (const [server, analysis] of this.#contexts.get(key) ?? []) {
        addFromNeighbours(analyses.get(context[server]?.id ?? ""), analysis);
      }
    }
    return analyses;
  }

  async #analyseContexts(contexts: ContextMember[][]): Promise<{ context: ContextMember[]; key: string }[]> {
    const { store } = this.#deps;
    const keyed = await Promise.all(contexts.map(async (context) => ({ context, key: await keyOf(context) })));
    const wanted = uniqueBy(keyed, ({ key }) => key).filter(({ key }) => !this.#contexts.has(key));
    const keep = async (key: string, found: ContextAnalysis): Promise<void> => {
      const kept: ContextAnalysis = [];
      for (const [server, analysis] of found) kept.push([server, await this.#budget.keep(analysis)]);
      this.#contexts.set(key, kept);
    };
    const cached = await cachedAnalyses(
      store,
      RULESET_DIGEST,
      wanted.map(({ key }) => key),
    );
    for (const { key } of wanted) {
      const found = await cached.parsed<ContextAnalysis>(key);
      if (found !== undefined) await keep(key, found);
    }

    const unseen = wanted.filter(({ key }) => !this.#contexts.has(key));
    if (unseen.length === 0) return keyed;
    const manifests = unseen.flatMap(({ context }) => context.map(({ manifest }) => manifest));
    const reader = await neighbourReader(this.#deps, this.#contents, manifests);
    const fresh = new CacheWriter(store, RULESET_DIGEST);
    for (const { key, context } of unseen) {
      const { fitting, size } = comparable(context, ({ manifest }) => reader.sizeOf(manifest));
      const isAffordable = this.#budget.mayRead(size);
      const compared = isAffordable ? await this.#compare(reader, fitting) : undefined;
      const unread = isAffordable ? UNCOMPARED : { detections: [], failures: [NOT_REACHED] };
      const found = [...context.map((member) => compared?.get(member) ?? unread).entries()].filter(
        ([, analysis]) => !isEmpty(analysis),
      );
      if (isAffordable && found.every(([, analysis]) => isLasting(analysis))) await fresh.add(key, found);
      await keep(key, found);
      await this.#pace(size);
    }
    await fresh.flush();
    return keyed;
  }

  async #compare(reader: NeighbourReader, members: ContextMember[]): Promise<Map<ContextMember, Analysis>> {
    const servers: AgentServer[] = [];
    for (const { name, manifest } of members) servers.push({ name, definitions: await reader.read(manifest) });
    const analyses = await analyseTogether(servers);
    return new Map(members.map((member, index) => [member, analyses[index] as Analysis]));
  }
}

/** The manifests that `ofRecord` needs analysed. */
export const analysedManifests = (record: Pick<InstallationRecord, "launch" | "listings">): string[] => [
  ...new Set([...(record.launch ? [record.launch] : []), ...currentListings(record)].map(({ manifest }) => manifest)),
];
