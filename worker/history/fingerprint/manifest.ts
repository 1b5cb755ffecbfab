import { sha256 } from "../../../shared/data/digest.ts";
import type { SubjectKind } from "../../../shared/kinds.ts";
import type { Definition, Item } from "../../../shared/wire/definition.ts";
import type { Fingerprinted } from "../../analysis/engine/types.ts";
import { FINGERPRINT_SCHEME, fingerprinted } from "./definition.ts";

export type Manifest = { kind: SubjectKind; fingerprint: string; items: Item[] };

const compare = (a: string, b: string): number => (a < b ? -1 : Number(a > b));

// Servers may list their tools in any order, and a reshuffle must not count as a change.
const inManifestOrder = <T extends Item>(items: T[]): T[] =>
  items.toSorted((a, b) => compare(a.kind, b.kind) || compare(a.name, b.name) || compare(a.fingerprint, b.fingerprint));

export const manifestOf = (kind: SubjectKind, members: Item[]): Promise<Manifest> =>
  manifestOfOrdered(kind, inManifestOrder(members));

async function manifestOfOrdered(kind: SubjectKind, members: Item[]): Promise<Manifest> {
  const items = members.map((m) => ({ kind: m.kind, name: m.name, fingerprint: m.fingerprint }));
  const definitions = items.map((item) => item.fingerprint);
  // The keys are in canonical order.
  return { kind, items, fingerprint: await sha256(JSON.stringify({ definitions, kind, scheme: FINGERPRINT_SCHEME })) };
}

export type Content = { manifest: Manifest; definitions: Fingerprinted[] };

export async function contentOf(kind: SubjectKind, sent: Definition[]): Promise<Content> {
  const definitions = inManifestOrder(await Promise.all(sent.map(fingerprinted)));
  return { manifest: await manifestOfOrdered(kind, definitions), definitions };
}

export const sizeOfDefinitions = (definitions: Fingerprinted[]): number =>
  definitions.reduce((size, { body }) => size + JSON.stringify(body).length, 0);
