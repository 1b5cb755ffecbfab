// Tells the agent when what it may see has changed, so that an approval takes effect without a restart.
import type { JsonObject } from "../../shared/data/json.ts";
import { fieldOf, objectAt } from "../../shared/data/json-fields.ts";
import { LISTS } from "../inspect/lists.ts";
import type { List } from "../inspect/pages.ts";
import type { Agent } from "./agent.ts";
import { type Call, type Request, SUBSCRIPTION_ID } from "./messages.ts";
import type { Session } from "./session.ts";

export type Announcer = {
  /** Runs `serve`, which gives the agent a list, and so needs no announcement of it. */
  serving<T>(list: List, serve: () => Promise<T>): Promise<T>;
  /** Announces each list that is no longer what the agent was given. */
  compare(): void;
  /** Passes on a server's announcement, without anything that it may have added. */
  repeat(capability: string, announcement: Call): void;
  /** Revision 2026-07-28 announces only to subscriptions. Returns a function that ends this one. */
  subscribe(request: Request): () => void;
  /** The server's acknowledgement of a subscription, with the announcements that the proxy itself will make. */
  acknowledgement(call: Call): Call;
};

export const ANNOUNCED = [...new Set(LISTS.map(({ capability }) => capability))];

const filterName = (capability: string): string => `${capability}ListChanged`;

export function createAnnouncer(agent: Agent, session: Session, shown: (list: List) => unknown[]): Announcer {
  const served = new Map<List, string>();
  const beingServed: List[] = [];
  const subscriptions = new Map<unknown, JsonObject>();

  function send(capability: string, subscription?: unknown): void {
    for (const list of served.keys()) if (list.capability === capability) served.delete(list);
    const params = subscription === undefined ? {} : { params: { _meta: { [SUBSCRIPTION_ID]: subscription } } };
    agent.send({ jsonrpc: "2.0", method: `notifications/${capability}/list_changed`, ...params });
  }

  const subscriptionOf = ({ params }: Call): unknown => fieldOf(params, "_meta", SUBSCRIPTION_ID);

  return {
    async serving(list, serve) {
      beingServed.push(list);
      try {
        return await serve();
      } finally {
        beingServed.splice(beingServed.indexOf(list), 1);
        served.set(list, JSON.stringify(shown(list)));
      }
    },
    compare() {
      for (const [list, text] of served) {
        if (beingServed.includes(list) || text === JSON.stringify(shown(list))) continue;
        if (session.envelope === undefined) send(list.capability);
        for (const [id, filter] of subscriptions) if (filter[filterName(list.capability)]) send(list.capability, id);
      }
    },
    repeat(capability, announcement) {
      const id = subscriptionOf(announcement);
      if (id === undefined || subscriptions.has(id)) send(capability, id);
    },
    subscribe({ id, params }) {
      subscriptions.set(id, objectAt(params, "notifications"));
      return () => subscriptions.delete(id);
    },
    acknowledgement(call) {
      const asked = subscriptions.get(subscriptionOf(call)) ?? {};
      const ours = ANNOUNCED.map(filterName).flatMap((name) => (asked[name] === true ? [[name, true]] : []));
      const notifications = { ...objectAt(call.params, "notifications"), ...Object.fromEntries(ours) };
      return { ...call, params: { ...objectAt(call.params), notifications } };
    },
  };
}
