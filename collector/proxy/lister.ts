// The proxy reads each list to its end before the agent gets any of it: a tool is judged among its siblings.

import type { JsonObject } from "../../shared/data/json.ts";
import { fieldOf, objectAt } from "../../shared/data/json-fields.ts";
import { fail, failure, type Result } from "../../shared/failure.ts";
import type { DefinitionKind } from "../../shared/kinds.ts";
import { createAllowance } from "../inspect/allowance.ts";
import type { Reply } from "../inspect/jsonrpc.ts";
import { type KindList, type List, readPages } from "../inspect/pages.ts";
import { within } from "../machine/within.ts";
import type { Catalog } from "./catalog.ts";
import type { Session } from "./session.ts";
import type { Upstream } from "./upstream.ts";

/** What is kept of a page. Anything else in it could be padding, megabytes of it on each of a thousand pages. */
type Page = { items: unknown[]; ttlMs: number; isPublic: boolean };

/** One list as the server gave it. `first` is its whole answer to the first request. */
export type Pages = {
  list: List;
  first: Result<Reply>;
  pages: Page[];
  collection: KindList;
  turn: number;
  afterCalls: number;
};

export type Lister = {
  /** Reads the first list, with the agent's `params`. Any other that is slow is left out, and recorded when it comes. */
  read(lists: List[], params?: JsonObject): Promise<Pages[]>;
  /** Has what was read judged. */
  record(read: Pages[]): Promise<void>;
  /** Notes that the server has announced a change to the lists of a capability. */
  changed(capability: string): void;
};

/** For all the pages of one list. Agents commonly give up after as long. */
const LIST_TIMEOUT_MS = 60_000;
const COMPANION_WAIT_MS = 500;

const timedOut = fail(
  failure("listing-timed-out", "The server did not finish a list within a minute.", "Restart the server."),
);

/** Whether the server gave a list at all. If not, what it listed earlier still stands. */
export function wasListed({ list, first }: Pages): boolean {
  const items = first.ok ? fieldOf(first.value.result, list.field) : undefined;
  return items === null || Array.isArray(items);
}

function pageOf({ field }: List, reply: Result<Reply>): Page {
  const { [field]: items, ttlMs, cacheScope } = objectAt(reply.ok && reply.value.result);
  return {
    items: Array.isArray(items) ? items : [],
    ttlMs: Number.isSafeInteger(ttlMs) ? Math.max(0, Number(ttlMs)) : 0,
    isPublic: cacheScope === "public",
  };
}

export function createLister(upstream: Upstream, session: Session, catalog: Catalog): Lister {
  const announcements = new Map<string, number>();
  const latest = new Map<DefinitionKind, number>();
  let turns = 0;

  async function readOnce(list: List, given: JsonObject): Promise<Pages> {
    const [turn, afterCalls, deadline] = [++turns, session.calls, performance.now() + LIST_TIMEOUT_MS];
    const pages: Page[] = [];
    let first: Result<Reply> | undefined;
    async function request(method: string, page: JsonObject = {}): Promise<Result<Reply>> {
      const id = upstream.nextId();
      const params = { ...(session.envelope && { _meta: session.envelope }), ...given, ...page };
      const forwarded = upstream.forward({ jsonrpc: "2.0", id, method, params });
      const reply = await within(deadline - performance.now(), forwarded);
      if (reply === undefined) upstream.abandon(id);
      first ??= reply ?? timedOut;
      pages.push(pageOf(list, reply ?? timedOut));
      return reply ?? timedOut;
    }
    const handshake = { capabilities: session.serverCapabilities };
    const collection = await readPages({ request, handshake }, list, createAllowance());
    return { list, first: first ?? timedOut, pages, collection, turn, afterCalls };
  }

  /** Servers often add tools just after the handshake. Those belong to the first listing, and are no change to it. */
  async function readSettled(list: List, given: JsonObject): Promise<Pages> {
    const before = announcements.get(list.capability);
    const first = await readOnce(list, given);
    return catalog.has(list.kind) || announcements.get(list.capability) === before ? first : readOnce(list, given);
  }

  function record(read: Pages[]): Promise<void> {
    // A slow reading must not replace one that was begun after it.
    const fresh = read.filter((pages) => wasListed(pages) && pages.turn > (latest.get(pages.list.kind) ?? 0));
    for (const { list, turn } of fresh) latest.set(list.kind, turn);
    const calls = Math.max(0, ...read.map(({ afterCalls }) => afterCalls));
    return catalog.update(new Map(fresh.map(({ list, collection }) => [list.kind, collection])), calls);
  }

  async function unlessLate(collection: Promise<Pages>): Promise<Pages[]> {
    const timely = await within(COMPANION_WAIT_MS, collection);
    if (timely === undefined) void collection.then((late) => (wasListed(late) ? record([late]) : undefined));
    return timely ? [timely] : [];
  }

  return {
    record,
    async read(lists, params = {}) {
      const [first, ...companions] = lists.map((list, at) => readSettled(list, at === 0 ? params : {}));
      return first ? [await first, ...(await Promise.all(companions.map(unlessLate))).flat()] : [];
    },
    changed: (capability) => void announcements.set(capability, (announcements.get(capability) ?? 0) + 1),
  };
}
