import type { JsonObject } from "../../../shared/data/json.ts";
import { fieldOf, objectAt } from "../../../shared/data/json-fields.ts";
import { ok } from "../../../shared/failure.ts";
import type { Reply } from "../../inspect/jsonrpc.ts";
import { LISTS } from "../../inspect/lists.ts";
import type { List } from "../../inspect/pages.ts";
import { isUsable } from "../../verdicts/verdict.ts";
import type { Guard, Handler } from "../guard.ts";
import { type Pages, wasListed } from "../lister.ts";
import { ERROR, errorReply, isModern, type Request, resultFor } from "../messages.ts";
import { ANSWER_WITHHELD, refusal } from "../refusals.ts";
import { offers } from "../session.ts";
import { checkedReply } from "./answers.ts";

export const [TOOLS, PROMPTS] = LISTS as [List, List];

/** Resource lists can be long and vary honestly, so they are read only when asked for or announced. */
export const watchedLists = ({ session, catalog }: Guard): List[] =>
  [TOOLS, PROMPTS].filter(({ kind, capability }) => offers(session, capability) || catalog.has(kind));

/** The first listing takes in its companion, so that history begins with one version and not two. */
const withUnread = (guard: Guard, list: List): List[] => [
  list,
  ...watchedLists(guard).filter((other) => other !== list && !guard.catalog.has(other.kind)),
];

/** The items of a list that the agent may see. */
export function shownOf({ catalog, policy }: Pick<Guard, "catalog" | "policy">, { kind }: List): unknown[] {
  return catalog
    .all(kind)
    .filter(({ verdict }) => isUsable(verdict))
    .filter(({ definition, verdict }) => kind !== "tool" || policy(toolName(definition.body), verdict) !== "deny")
    .map(({ definition, verdict }) => (verdict.state === "clear" ? definition.body : verdict.lastApproved?.body));
}

const toolName = (tool: unknown): string => String(fieldOf(tool, "name"));

/** A list that lacks something must not be cached, or an approval would wait for the cache to expire. */
function cacheHints(request: Request, { pages }: Pages, isWhole: boolean): JsonObject {
  if (!isModern(request)) return {};
  if (!isWhole) return { ttlMs: 0, cacheScope: "private" };
  const cacheScope = pages.every(({ isPublic }) => isPublic) ? "public" : "private";
  return { ttlMs: Math.min(...pages.map(({ ttlMs }) => ttlMs)), cacheScope };
}

/** With everything that was read, past the limits or not. */
const unfiltered = ({ pages }: Pages): unknown[] => pages.flatMap(({ items }) => items);

async function notAList(guard: Guard, request: Request, { first, collection }: Pages): Promise<Reply> {
  if (!first.ok || first.value.error || guard.isObserving) return checkedReply(guard, request, first);
  for (const reason of collection.failures) guard.notes.problem(reason);
  return refusal(request, ANSWER_WITHHELD);
}

/** Answers with the whole list on one page, and with no member that was not checked. */
export const listHandler =
  (list: List): Handler =>
  async (guard, { request }) => {
    const { catalog, lister, announcer } = guard;
    const { cursor, ...params } = objectAt(request.params);
    if (cursor) return errorReply(ERROR.invalidParams, "Invalid cursor");

    return announcer.serving(list, async () => {
      const read = await lister.read(withUnread(guard, list), params);
      const pages = read[0] as Pages;
      const recorded = lister.record(read);
      if (!wasListed(pages)) return notAList(guard, request, pages);
      if (guard.isObserving) {
        const whole = resultFor(request, { [list.field]: unfiltered(pages), ...cacheHints(request, pages, true) });
        return checkedReply(guard, request, ok(whole));
      }

      await recorded;
      const isAsListed = (): boolean =>
        shownOf(guard, list).length === pages.collection.definitions.length &&
        catalog.all(list.kind).every(({ verdict }) => verdict.state === "clear");
      await catalog.recheck(!isAsListed());
      const items = shownOf(guard, list);
      const isWhole = isAsListed() && pages.collection.failures.length === 0;
      return resultFor(request, { [list.field]: items, ...cacheHints(request, pages, isWhole) });
    });
  };

/** Reads a list that a request rests on, if the agent has not, or if the server may have added to it since. */
export async function readAgain(guard: Guard, list: List): Promise<void> {
  await guard.lister.record(await guard.lister.read(withUnread(guard, list)));
}
