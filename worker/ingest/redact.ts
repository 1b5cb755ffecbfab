// Installed collectors may have an older redactor, so whatever a route receives passes through here before it is used.
import { groupBy } from "../../shared/data/collections.ts";
import { byteLength } from "../../shared/data/json.ts";
import { fail, ok, type Result } from "../../shared/failure.ts";
import { LIMITS } from "../../shared/limits.ts";
import { redactDefinition } from "../../shared/redaction/definition.ts";
import {
  credentialsIn,
  redactContent,
  redactName,
  redactObservation,
  redactPath,
  redactSnapshot,
} from "../../shared/redaction/observation.ts";
import { numberingInMemory, withRevisions } from "../../shared/redaction/revisions.ts";
import { REDACTOR_VERSION } from "../../shared/redaction/version.ts";
import type { CompareRequest, Pair } from "../../shared/wire/comparison.ts";
import { type Definition, itemName, type SkillFile } from "../../shared/wire/definition.ts";
import type { SubjectName } from "../../shared/wire/finding.ts";
import type { AnalyzeRequest, SnapshotResult } from "../../shared/wire/result.ts";
import type { ManifestUpload, ObservationByManifest, Snapshot } from "../../shared/wire/snapshot.ts";
import { exposureAlert, secretNames } from "../alerts/exposed-secrets.ts";
import type { Deps } from "../deps.ts";
import type { IdentifiedObservation } from "../history/advance.ts";
import type { DeviceState } from "../history/device.ts";
import { pacer } from "../pace.ts";
import { type NewAlert, unraisedAmong } from "../store/queries/alerts.ts";
import { type Exposure, loadExposures } from "../store/queries/exposed-manifests.ts";
import type { Store } from "../store/store.ts";
import { manifestsNamedIn, unknownManifests } from "./receive.ts";
import { withStoredRevisions } from "./revisions.ts";

type Observations = Snapshot["observations"];

const definitionsIn = (seen: Observations[number] | undefined): Definition[] =>
  seen && "definitions" in seen ? seen.definitions : [];

/** The names that redaction changed, each with its kind. */
const renamedItems = (sent: Definition[], redacted: Definition[]): { kind: string; was: string; is: string }[] =>
  redacted
    .map((definition, index) => ({
      kind: definition.kind,
      was: itemName(sent[index] ?? definition),
      is: itemName(definition),
    }))
    .filter(({ was, is }) => was !== is);

function exposureOf(sent: Definition[], redacted: Definition[]): Exposure | undefined {
  const secrets = secretNames(sent, redacted);
  if (secrets.length === 0) return undefined;
  const launchOf = (all: Definition[]): Definition[] => all.filter(({ kind }) => kind === "launch");
  return {
    secrets,
    isInLaunch: secretNames(launchOf(sent), launchOf(redacted)).length > 0,
    needsSentNames:
      renamedItems(sent, redacted).length > 0 && byteLength(JSON.stringify(sent)) <= LIMITS.uploadPartBytes,
  };
}

/** Without the launch settings as they were sent, a secret that the server repeated cannot be told from its words. */
function withoutServersWords({ serverInfo: _, ...seen }: ObservationByManifest): ObservationByManifest {
  const message = "The details are withheld, since they may repeat a secret. A scan on the device shows them.";
  return { ...seen, failures: seen.failures.map((reason) => ({ ...reason, message })) };
}

/** What redaction made of the names in one observation: its own, and those of its definitions that it changed. */
export type Renamed = { was: SubjectName; is: SubjectName; items: ReturnType<typeof renamedItems> };

export const renamedIn = (sent: Observations, redacted: Observations): (Renamed | undefined)[] =>
  sent.map((was, index) => {
    const is = redacted[index] ?? was;
    const items = renamedItems(definitionsIn(was), definitionsIn(is));
    if (was.name === is.name && items.length === 0) return undefined;
    return { was: { kind: was.kind, name: was.name }, is: { kind: is.kind, name: is.name }, items };
  });

/** A proxy matches verdicts to definitions by name, so it is answered in the names that it sent. None is stored. */
export function inSentNames(result: SnapshotResult, all: (Renamed | undefined)[]): SnapshotResult {
  let { blocked, failures } = result;
  const observations = result.observations.map((recorded, index) => {
    const { was, is, items: ofItems = [] } = all[index] ?? {};
    if (was && is && was.name !== is.name) {
      const own = result.failures.filter(({ subject }) => subject.kind === is.kind && subject.name === is.name);
      failures = [...failures, ...own.map((reason) => ({ ...reason, subject: was }))];
    }
    const renamed = groupBy(ofItems, ({ kind, is }) => `${kind}:${is}`);
    if (renamed.size === 0) return recorded;
    blocked = blocked.flatMap((block) => {
      const names = block.installation === recorded.installation && renamed.get(`${block.itemKind}:${block.item}`);
      return names ? names.map(({ was }) => ({ ...block, item: was })) : block;
    });
    // Definitions whose names became equal cannot be told apart, so each sent name gets the verdicts of them all.
    const slots = groupBy(recorded.items, ({ kind, name }) => `${kind}:${name}`);
    const items = [...slots].flatMap(([slot, members]) => {
      const distinct = [...new Map(members.map((item) => [item.fingerprint, item])).values()];
      const names = renamed.get(slot);
      const fits = names && names.length * distinct.length <= LIMITS.definitionsPerInstallation;
      return fits ? names.flatMap(({ was }) => distinct.map((item) => ({ ...item, name: was }))) : members;
    });
    return { ...recorded, items };
  });
  return { ...result, observations, blocked, failures };
}

/** What was taken out of the manifests that an older collector names, when they came in full. */
export const earlierExposures = (store: Store, sent: Snapshot): Promise<Map<string, Exposure>> =>
  loadExposures(store, sent.redactorVersion < REDACTOR_VERSION ? manifestsNamedIn(sent) : []);

/** The snapshot without its secrets, and for each observation what was taken out of it, now or when it came in full. */
export async function redactUpload(
  deps: Deps,
  device: string,
  sent: Snapshot,
  known: Map<string, Exposure>,
): Promise<Result<{ snapshot: Snapshot; exposures: (Exposure | undefined)[] }>> {
  const unmatchable = sent.observations.filter(
    (seen) => seen.view.via === "live" && "manifest" in seen && known.get(seen.manifest)?.needsSentNames,
  );
  if (unmatchable.length > 0) return fail(unknownManifests(unmatchable.length));

  const pace = pacer();
  const redacted: Observations = [];
  for (const seen of sent.observations) {
    const mayRepeat = "manifest" in seen && known.get(seen.manifest)?.isInLaunch;
    redacted.push(redactObservation(mayRepeat ? withoutServersWords(seen) : seen));
    await pace(JSON.stringify(definitionsIn(seen)).length);
  }
  const observations = await withStoredRevisions(deps, device, (revise) =>
    redacted.map((seen, index) =>
      "definitions" in seen
        ? {
            ...seen,
            definitions: withRevisions(seen.name, definitionsIn(sent.observations[index]), seen.definitions, revise),
          }
        : seen,
    ),
  );
  const exposures = sent.observations.map((seen, index) =>
    "manifest" in seen ? known.get(seen.manifest) : exposureOf(seen.definitions, definitionsIn(redacted[index])),
  );
  return ok({ snapshot: { ...redactSnapshot({ ...sent, observations: [] }), observations }, exposures });
}

/** The same for manifests that are sent ahead. */
export function redactManifests(
  deps: Deps,
  { manifests }: ManifestUpload,
): Promise<(ManifestUpload["manifests"][number] & { exposure?: Exposure })[]> {
  const redacted = manifests.map(({ kind, definitions: sent }) => {
    const definitions = redactContent(sent);
    return { kind, sent, definitions, exposure: exposureOf(sent, definitions) };
  });
  return withStoredRevisions(deps, "", (revise) =>
    redacted.map(({ sent, ...each }) => ({ ...each, definitions: withRevisions("", sent, each.definitions, revise) })),
  );
}

/** Tells the admin, once, which of a device's secrets reached the worker. `exposures` are in the order of `seen`. */
export async function exposureAlerts(
  deps: Deps,
  device: { id: string; hostname: string },
  seen: IdentifiedObservation[],
  exposures: (Exposure | undefined)[],
  { records }: DeviceState,
): Promise<NewAlert[]> {
  const alerts = seen.flatMap(({ id, name }, index) => {
    const [exposure, subject = ""] = [exposures[index], records.get(id)?.installation.subject];
    return exposure ? [exposureAlert({ device, name, subject }, exposure.secrets)] : [];
  });
  return unraisedAmong(deps, await Promise.all(alerts));
}

type Server = NonNullable<AnalyzeRequest["servers"]>[number];

function redactServer(server: Server): Server {
  const { name, launch, instructions } = server;
  const launches: Definition[] = launch ? [{ kind: "launch", body: launch }] : [];
  const credentials = credentialsIn(launches);
  const bodyOf = <D extends Definition>(definition: D): D["body"] => redactDefinition(definition, credentials).body;
  const lists = (["tool", "prompt", "resource", "resourceTemplate"] as const).map((kind) => [
    `${kind}s`,
    server[`${kind}s`]?.map((body) => bodyOf({ kind, body })),
  ]);
  return {
    ...server,
    ...Object.fromEntries(lists),
    name: redactName(name),
    launch: launch && bodyOf({ kind: "launch", body: launch }),
    instructions: instructions && bodyOf({ kind: "instructions", body: { text: instructions } }).text,
  };
}

const redactFiles = <T extends { name: string; files: SkillFile[] }>(holder: T): T => ({
  ...holder,
  name: redactName(holder.name),
  files: redactContent(holder.files.map((body) => ({ kind: "file", body }))).map(({ body }) => body as SkillFile),
});

export const redactAnalyzeRequest = (request: AnalyzeRequest): AnalyzeRequest => ({
  ...request,
  servers: request.servers?.map(redactServer),
  skills: request.skills?.map(redactFiles),
  components: request.components?.map(redactFiles),
});

function redactPair(pair: Pair): Pair {
  const revise = numberingInMemory();
  const redact = (definitions: Definition[]): Definition[] =>
    withRevisions(pair.name, definitions, redactContent(definitions), revise);
  return {
    ...pair,
    name: redactName(pair.name),
    origin: pair.origin && redactPath(pair.origin),
    before: pair.before && redact(pair.before),
    after: pair.after && redact(pair.after),
  };
}

export const redactComparison = (request: CompareRequest): CompareRequest => ({
  ...request,
  pairs: request.pairs.map(redactPair),
});
