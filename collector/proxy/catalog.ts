import { groupBy } from "../../shared/data/collections.ts";
import { fieldOf } from "../../shared/data/json-fields.ts";
import type { DefinitionKind } from "../../shared/kinds.ts";
import { type Definition, itemName } from "../../shared/wire/definition.ts";
import type { KindList } from "../inspect/pages.ts";
import { itemTitle } from "../terminal/words.ts";
import { isUsable, type Verdict } from "../verdicts/verdict.ts";
import type { Checker, ListingCheck, ListingVerdicts, LiveListing } from "./checker.ts";
import type { Notes } from "./notes.ts";

export type CheckedDefinition = { definition: Definition; verdict: Verdict };

/** What the server has shown on this connection, with what the worker says of it. */
export type Catalog = {
  /** Takes new readings, and resolves once all that is held has a verdict. `afterCalls` is as of the readings. */
  update(lists: Map<DefinitionKind, KindList>, afterCalls: number): Promise<void>;
  /** Holds a reading that has nothing to judge, until there is another reason to ask the worker. */
  hold(kind: DefinitionKind, list: KindList): void;
  /** Asks the worker again, since a decision may have been made. Unforced, a recent answer will do. */
  recheck(force?: boolean): Promise<void>;
  /** Asks again if any command on this machine has heard of a block since. Nothing, if none has. */
  heedNews(): Promise<void> | undefined;
  /** Resolves once the worker has been asked at least once, and about everything that is held. */
  settled(): Promise<void>;
  /** Whether `settled` has nothing to wait for. */
  isSettled(): boolean;
  has(kind: DefinitionKind): boolean;
  /** Whether a size limit kept some of that list from being read. */
  isCutShort(kind: DefinitionKind): boolean;
  /** With or without a verdict yet. */
  held(kind: DefinitionKind): Definition[];
  all(kind: DefinitionKind): CheckedDefinition[];
  /** Nothing if a later reading has replaced it. */
  verdictOn(definition: Definition): Verdict | undefined;
  named(kind: DefinitionKind, name: unknown): CheckedDefinition | undefined;
  isBlocked(): boolean;
  /** The review of a change of its code, while that is open. */
  codeReview(): string | undefined;
  close(): void;
};

type CatalogOptions = {
  checker: Checker;
  notes: Notes;
  describe: () => Pick<LiveListing["listing"], "capabilities" | "protocolVersion" | "serverInfo">;
  offersPrompts: () => boolean;
  /** Called whenever verdicts may have changed. */
  onSettled: () => void;
};

/** In order of importance, since they share one allowance. */
const KINDS: DefinitionKind[] = ["instructions", "tool", "prompt", "promptResult", "resourceTemplate", "resource"];
/** While something is withheld the user may be approving it; otherwise only a block is looked for. */
export const RECHECK_MS = { recent: 1_000, first: 2_000, slowest: 30_000, growth: 1.2, idle: 60_000 };
const NOTED_AT_ONCE = 20;
const SERVING_APPROVED = "serving approved";

const stateIn = (answer: ListingVerdicts, definition: Definition): Verdict["state"] =>
  answer.isBlocked ? "blocked" : (answer.verdicts.get(definition)?.state ?? "unchecked");

const withheldIn = (answer: ListingVerdicts): Definition[] =>
  [...answer.verdicts.keys()].filter((definition) => stateIn(answer, definition) !== "clear");

const nameOf = (definition: Definition): string => `the ${itemTitle(definition.kind, itemName(definition))}`;

/** As a request would name it. History's names are shortened and mended, so two of them can coincide. */
function exactName({ kind, body }: Definition): string | undefined {
  const name = fieldOf(body, kind === "resource" ? "uri" : "name");
  return typeof name === "string" ? `${kind}:${name}` : undefined;
}

export function createCatalog({ checker, notes, describe, offersPrompts, onSettled }: CatalogOptions): Catalog {
  // Prompt results start complete and empty, so that one flagged on an earlier connection is not current for ever.
  const held = new Map<DefinitionKind, KindList & { text: string }>([
    ["promptResult", { definitions: [], failures: [], text: "[[],[]]" }],
  ]);
  let current: { listing: LiveListing; ask: ListingCheck; answer: ListingVerdicts; askedAt: number } | undefined;
  let byName = new Map<string | undefined, CheckedDefinition>();
  let byKind = new Map<DefinitionKind, CheckedDefinition[]>();
  let noted = new Set<string>();
  let queue: Promise<void> = Promise.resolve();
  /** Unlike `queue`, it does not hold up a call while the worker is only being asked again. */
  let recorded: Promise<void> | undefined;
  let recording = 0;
  let isOutdated = false;
  let afterCalls = 0;
  let pause = RECHECK_MS.first;
  let timer: NodeJS.Timeout | undefined;
  let isClosed = false;
  let heeded: { stamp: string; done?: Promise<void> } = { stamp: checker.blocksStamp() };

  function inTurn(work: () => Promise<void>): Promise<void> {
    const done = queue.then(work);
    queue = done.catch(() => {});
    return done;
  }

  function listingNow(): LiveListing {
    const lists = KINDS.flatMap((kind) => (held.has(kind) ? [{ kind, ...(held.get(kind) as KindList) }] : []));
    const failures = lists.flatMap((list) => list.failures);
    const definitions = lists.flatMap((list) => list.definitions);
    const complete = lists.filter((list) => list.failures.length === 0).map(({ kind }) => kind);
    // As in a scan, a server that offers no prompts has none, so that its first one is a change.
    if (held.has("tool") && !held.has("prompt") && !offersPrompts()) complete.push("prompt");
    const status = failures.length > 0 ? "partial" : "inspected";
    return { afterCalls, listing: { ...describe(), status, definitions, complete, failures } };
  }

  function noteWithheld(checked: CheckedDefinition[], isBlocked: boolean): void {
    const withheld = checked.filter(({ verdict }) => !isUsable(verdict));
    const replaced = checked.filter(({ verdict }) => verdict.state === "changed" && isUsable(verdict)).length;
    const lines = isBlocked
      ? [{ what: "the whole server", verdict: { state: "blocked" } as Verdict }]
      : withheld.map(({ definition, verdict }) => ({ what: nameOf(definition), verdict }));
    const keyed = new Map(lines.map((line) => [`${line.verdict.state} ${line.what}`, line]));
    const news = [...keyed].filter(([key]) => !noted.has(key));
    for (const [, { what, verdict }] of news.slice(0, NOTED_AT_ONCE)) notes.withheld(what, verdict);
    if (news.length > NOTED_AT_ONCE) notes.say(`The same goes for ${news.length - NOTED_AT_ONCE} more.`);
    if (replaced > 0 && !noted.has(SERVING_APPROVED)) notes.servingApproved();
    const now = new Set([...keyed.keys(), ...(replaced > 0 ? [SERVING_APPROVED] : [])]);
    if (now.size === 0 && noted.size > 0) notes.say("Everything that the server offers now is cleared.");
    noted = now;
  }

  function settle(listing: LiveListing, ask: ListingCheck, answer: ListingVerdicts): void {
    current = { listing, ask, answer, askedAt: performance.now() };
    const checked = [...answer.verdicts].map(([definition, verdict]) => ({
      definition,
      verdict: { ...verdict, state: stateIn(answer, definition) },
    }));
    byKind = groupBy(checked, ({ definition }) => definition.kind);
    byName = new Map(checked.map((each) => [exactName(each.definition), each]));
    noteWithheld(checked, answer.isBlocked);

    const isWaiting = noted.size > 0 || !answer.isFromWorker;
    clearTimeout(timer);
    if (!isClosed) timer = setTimeout(recheckUnasked, isWaiting ? pause : RECHECK_MS.idle).unref();
    pause = Math.min(pause * RECHECK_MS.growth, RECHECK_MS.slowest);
    onSettled();
  }

  async function record(listing: LiveListing): Promise<void> {
    const ask = checker.open(listing);
    pause = RECHECK_MS.first;
    settle(listing, ask, await ask(recheckUnasked));
  }

  /** Readings that arrive while one waits for its turn are recorded with it. */
  function recordHeld(): Promise<void> {
    if (isOutdated && recorded) return recorded;
    isOutdated = true;
    recording += 1;
    recorded = inTurn(async () => {
      isOutdated = false;
      await record(listingNow());
      recording -= 1;
    });
    return recorded;
  }

  const recheck = (force = false): Promise<void> =>
    inTurn(async () => {
      if (!current || (!force && performance.now() - current.askedAt < RECHECK_MS.recent)) return;
      const { listing, ask, answer: before } = current;
      const answer = await ask(() => {});
      // A change also closes when another connection is shown the old definition. Recording ours again reopens it.
      const isReleasing = withheldIn(before).some((definition) => stateIn(answer, definition) === "clear");
      if (isReleasing) await record(listing);
      else settle(listing, ask, answer);
    });

  function recheckUnasked(): void {
    if (!isClosed) void recheck(true);
  }

  function hold(kind: DefinitionKind, list: KindList): boolean {
    const text = JSON.stringify([list.definitions, list.failures]);
    if (held.get(kind)?.text === text) return false;
    held.set(kind, { ...list, text });
    for (const reason of list.failures) notes.problem(reason);
    return true;
  }

  return {
    hold,
    recheck,
    heedNews() {
      const stamp = checker.blocksStamp();
      if (stamp !== heeded.stamp) {
        const own: typeof heeded = { stamp, done: recheck(true).finally(() => delete own.done) };
        heeded = own;
      }
      return heeded.done;
    },
    update(lists, calls) {
      const changed = [...lists].filter(([kind, list]) => hold(kind, list));
      if (changed.length === 0 && recorded) return recorded;
      afterCalls = calls;
      return recordHeld();
    },
    settled: () => recorded ?? recordHeld(),
    isSettled: () => current !== undefined && recording === 0,
    has: (kind) => held.has(kind),
    isCutShort: (kind) => held.get(kind)?.failures.some(({ code }) => code === "limit-exceeded") ?? false,
    held: (kind) => held.get(kind)?.definitions ?? [],
    all: (kind) => byKind.get(kind) ?? [],
    verdictOn(wanted) {
      const text = JSON.stringify(wanted);
      return byKind.get(wanted.kind)?.find(({ definition }) => JSON.stringify(definition) === text)?.verdict;
    },
    named: (kind, name) => (typeof name === "string" ? byName.get(`${kind}:${name}`) : undefined),
    isBlocked: () => current?.answer.isBlocked ?? false,
    codeReview: () => current?.answer.codeUpdate?.review,
    close() {
      isClosed = true;
      clearTimeout(timer);
    },
  };
}
