// Rebuilds this machine's past collections from the built-in worker, so that a fleet's worker can replay them.
import { existsSync } from "node:fs";
import * as z from "zod";
import { uniqueBy } from "../../shared/data/collections.ts";
import { failure, ok, type Result } from "../../shared/failure.ts";
import { KINDS } from "../../shared/kinds.ts";
import { Definition, Item } from "../../shared/wire/definition.ts";
import { type Installation, Timeline, type Version } from "../../shared/wire/installation.ts";
import { type Collection, type Observation, Place, type Source } from "../../shared/wire/snapshot.ts";
import type { Context } from "../context.ts";
import type { WorkerClient } from "../send/client.ts";
import { withWorker } from "../send/connection.ts";
import { installations } from "../send/queries.ts";
import { readSequence } from "../send/sequence.ts";
import { LOCAL_WORKER } from "../settings/settings.ts";
import { historyFile } from "../settings/worker-choice.ts";

type PastScan = { takenAt: string; collection: Collection };
/** `truncated`: a server or skill had more versions than the worker gives, and its oldest are left out. */
type LocalHistory = { scans: PastScan[]; versions: number; truncated: boolean };

const MOST_VERSIONS = 1_000;
const Manifest = z.object({ items: z.array(Item) });
const NOT_LISTED = failure("not-connected", "Its tools had not been read at the time.", "See a later scan.");

export const hasLocalHistory = (context: Context): boolean =>
  context.hosts !== undefined && existsSync(historyFile(context));

/** Definitions by manifest. Each is read once, however many versions share it. */
async function contentsOf(client: WorkerClient, versions: Version[]): Promise<Result<Map<string, Definition[]>>> {
  const [contents, known] = [new Map<string, Definition[]>(), new Map<string, Definition>()];
  for (const version of uniqueBy(versions, ({ fingerprint }) => fingerprint)) {
    const manifest = await client.get(`/v1/manifests/${version.fingerprint}`, Manifest);
    if (!manifest.ok) return manifest;
    const definitions: Definition[] = [];
    for (const { fingerprint } of manifest.value.items) {
      const held = known.get(fingerprint);
      const definition = held ? ok(held) : await client.get(`/v1/definitions/${fingerprint}`, Definition);
      if (!definition.ok) return definition;
      known.set(fingerprint, definition.value);
      definitions.push(definition.value);
    }
    contents.set(version.fingerprint, definitions);
  }
  return ok(contents);
}

function observationOf(installation: Installation, { view }: Version, definitions: Definition[]): Observation {
  const wasListed = definitions.some(({ kind }) => kind !== "launch");
  const kinds = [...KINDS[installation.kind].parts];
  return {
    ...Place.parse(installation),
    status: wasListed ? "inspected" : "skipped",
    failures: wasListed ? [] : [NOT_LISTED],
    view,
    complete: wasListed ? kinds : definitions.map(({ kind }) => kind),
    definitions,
  };
}

const sourceKey = ({ user, source }: Pick<Place, "user" | "source">): string => JSON.stringify([user, source]);
const sourceOf = ({ user, source }: Place): Source => ({ user, path: source, complete: true });

type Event = { version: Version; installation: Installation };

/** The versions that one scan recorded share a time, and name no installation twice. */
function intoScans(events: Event[]): Event[][] {
  const scans: Event[][] = [];
  for (const event of events) {
    const last = scans.at(-1);
    const isSameScan =
      last?.[0]?.version.seenAt === event.version.seenAt &&
      !last.some((one) => one.installation === event.installation);
    if (isSameScan) last.push(event);
    else scans.push([event]);
  }
  return scans;
}

/** Each collection holds every entry of each source that changed, since an omitted entry counts as removed. */
function intoCollections(events: Event[], contents: Map<string, Definition[]>): PastScan[] {
  const present = new Map<string, Observation>();
  // An entry counts as added only if its source was read before, so the first collection names those sources.
  const firsts = uniqueBy(events, ({ installation }) => sourceKey(installation));
  const onceEmpty = firsts.filter(({ version }) => version.event === "added");
  return intoScans(events).map((scan, index) => {
    for (const { version, installation } of scan) {
      const definitions = contents.get(version.fingerprint) ?? [];
      if (version.event === "removed") present.delete(installation.id);
      else present.set(installation.id, observationOf(installation, version, definitions));
    }
    const places = [...scan, ...(index === 0 ? onceEmpty : [])].map(({ installation }) => installation);
    const touched = new Map(places.map((place) => [sourceKey(place), sourceOf(place)]));
    const observations = [...present.values()].filter((seen) => touched.has(sourceKey(seen)));
    const takenAt = scan[0]?.version.seenAt ?? "";
    return { takenAt, collection: { sources: [...touched.values()], failures: [], observations } };
  });
}

async function timelinesOf(client: WorkerClient, device: string, names: string[]): Promise<Result<Timeline[]>> {
  const whole = await client.get("/v1/history", Timeline, { device, limit: MOST_VERSIONS });
  if (!whole.ok) return whole;
  if (whole.value.versions.length < MOST_VERSIONS) return ok([whole.value]);
  const timelines: Timeline[] = [];
  for (const name of new Set(names)) {
    const timeline = await client.get("/v1/history", Timeline, { device, name, limit: MOST_VERSIONS });
    if (!timeline.ok) return timeline;
    timelines.push(timeline.value);
  }
  return ok(timelines);
}

/** Reads only this device's history, since a store that `defwatch serve` used holds other machines too. */
export async function readLocalHistory(context: Context): Promise<Result<LocalHistory>> {
  const device = readSequence(context.stateFolder)?.device;
  if (device === undefined || !hasLocalHistory(context)) return ok({ scans: [], versions: 0, truncated: false });
  return withWorker(context, { worker: LOCAL_WORKER }, async (client) => {
    const known = await installations(client, { device });
    if (!known.ok) return known;
    const byId = new Map(known.value.map((installation) => [installation.id, installation]));
    const names = known.value.map(({ name }) => name);
    const timelines = await timelinesOf(client, device, names);
    if (!timelines.ok) return timelines;
    const versions = timelines.value.flatMap((timeline) => timeline.versions).filter(({ event }) => event !== "late");
    // One timeline is in the order of recording, which a wrong clock cannot upset.
    if (timelines.value.length > 1) versions.sort((a, b) => a.seenAt.localeCompare(b.seenAt));
    const held = versions.filter(({ event }) => event !== "removed");
    const contents = await contentsOf(client, held);
    if (!contents.ok) return contents;
    const events = versions.flatMap((version) => {
      const installation = byId.get(version.installation);
      return installation ? [{ version, installation }] : [];
    });
    const truncated = timelines.value.some((timeline) => timeline.versions.length >= MOST_VERSIONS);
    return ok({ scans: intoCollections(events, contents.value), versions: events.length, truncated });
  });
}
