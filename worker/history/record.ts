import { hasEveryCapability } from "../../shared/capabilities.ts";
import { perObject } from "../../shared/data/memo.ts";
import type { DefinitionKind, SubjectKind } from "../../shared/kinds.ts";
import type { Item } from "../../shared/wire/definition.ts";
import type { Installation } from "../../shared/wire/installation.ts";
import type { View } from "../../shared/wire/snapshot.ts";
import type { Fingerprinted } from "../analysis/engine/types.ts";
import type { LastCode } from "./code.ts";
import type { Manifest } from "./fingerprint/manifest.ts";

/** Definitions and manifests that are already in memory. Asking for any other is a bug. */
export type Contents = {
  manifest(fingerprint: string): Manifest;
  definition(fingerprint: string): Fingerprinted;
  /** A manifest of definitions that are already known. */
  compose(kind: SubjectKind, items: Item[]): Promise<Manifest>;
};

/** A snapshot's place in its device's sequence: the epoch's ordinal above 32 bits of counter. */
export type Position = number;

export const COUNTERS_AN_EPOCH = 2 ** 32;

export const positionOf = (epochOrdinal: number, counter: number): Position =>
  epochOrdinal * COUNTERS_AN_EPOCH + counter;

export const placeAt = (position: Position): { epochOrdinal: number; counter: number } => ({
  epochOrdinal: Math.floor(position / COUNTERS_AN_EPOCH),
  counter: position % COUNTERS_AN_EPOCH,
});

/** The last thing read of one part of an installation, and the manifest that holds it. */
export type LastRead = { manifest: string; position: Position; redactor: number };

export type LastListing = LastRead & {
  /** See `viewKey`. */
  view: string;
  /** The view that this one took over from, under which its changes are still filed. */
  track?: string;
  /** Kinds that this view has read to the end at least once. */
  listed: DefinitionKind[];
  /** The launch settings that it was read under. */
  launch?: string;
};

/** The list of findings that an installation has had `since`. `earlier` says, by id, since when it has had some of them. */
export type HeldFindings = { list: string; since: string; earlier?: Record<string, string> };

/** An installation's current state. Launch settings are the same in every view, so they are held apart. */
export type InstallationRecord = {
  installation: Installation;
  sourceId: string;
  position: Position;
  launch?: LastRead;
  /** Most recent first. */
  listings: LastListing[];
  code?: LastCode;
  /** Tells whether what it runs is still what its open span says. */
  spanDigest?: string;
  /** It is gone, and its coming had not been approved. */
  leftUnapproved?: boolean;
  /** Absent if it has none. */
  findings?: HeldFindings;
};

export const viewKey = (view: View): string => view.via + JSON.stringify([...new Set(view.capabilities)].sort());

export const viaOf = ({ view }: Pick<LastListing, "view">): string => view.slice(0, view.indexOf("["));

/** Whether defwatch asked with every client capability, so that an honest server had no reason to keep a tool back. */
export const isFullView = ({ view }: Pick<LastListing, "view">): boolean =>
  viaOf({ view }) !== "live" && hasEveryCapability(JSON.parse(view.slice(view.indexOf("["))));

export const trackOf = ({ track, view }: LastListing): string => track ?? view;

export const isLaunch = (item: Pick<Item, "kind">): boolean => item.kind === "launch";

/** It is what a sandbox refused a server, and nothing that the server offers. */
export const isConnection = (item: Pick<Item, "kind">): boolean => item.kind === "connection";

export const manifestsOf = (record: InstallationRecord): string[] => [
  record.installation.fingerprint,
  ...(record.launch ? [record.launch.manifest] : []),
  ...record.listings.map((listing) => listing.manifest),
];

export const launchItem = (contents: Contents, record: Pick<InstallationRecord, "launch">): Item | undefined =>
  record.launch && contents.manifest(record.launch.manifest).items.find(isLaunch);

const withoutLaunch = perObject(({ items }: Manifest): Item[] => items.filter((item) => !isLaunch(item)));

export const listedItems = (contents: Contents, { manifest }: Pick<LastRead, "manifest">): Item[] =>
  withoutLaunch(contents.manifest(manifest));

/** A listing made under older launch settings is kept for comparison, but is of a program that no longer runs. */
export const currentListings = ({ listings }: Pick<InstallationRecord, "listings">): LastListing[] =>
  listings.filter((listing) => listing.launch === listings[0]?.launch);

/** Everything that an agent might be shown now, in any view. */
export function currentItems(contents: Contents, record: Pick<InstallationRecord, "launch" | "listings">): Item[] {
  const launch = launchItem(contents, record);
  const [latest, ...others] = currentListings(record);
  const items = (launch ? [launch] : []).concat(latest ? listedItems(contents, latest) : []);
  for (const listing of others) {
    const seen = new Set(items.map((item) => item.fingerprint));
    items.push(...listedItems(contents, listing).filter((item) => !seen.has(item.fingerprint)));
  }
  return items;
}
