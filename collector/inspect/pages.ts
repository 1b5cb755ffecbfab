import { canonicalJson, isNestedDeeperThan } from "../../shared/data/json.ts";
import { fieldOf } from "../../shared/data/json-fields.ts";
import { type Failure, failure } from "../../shared/failure.ts";
import { LIMITS } from "../../shared/limits.ts";
import type { Definition } from "../../shared/wire/definition.ts";
import type { Allowance } from "./allowance.ts";
import { describeError, METHOD_NOT_FOUND } from "./jsonrpc.ts";
import { limitExceeded, STREAM_LIMITS } from "./limits.ts";
import type { Session } from "./session.ts";

export type List = {
  kind: "tool" | "prompt" | "resource" | "resourceTemplate";
  method: string;
  /** Where a page holds its items. */
  field: string;
  capability: string;
};

/** A list is complete if it has no failures. */
export type KindList = { definitions: Definition[]; failures: Failure[] };

type Pager = Pick<Session, "request"> & { handshake: Pick<Session["handshake"], "capabilities"> };

const NAMED_REJECTIONS = 5;

const listFailed = ({ method }: List, what: string): Failure =>
  failure(
    "listing-failed",
    `The server's ${method} ${what}, so that list was not fully read.`,
    "Check that the server works in its agent, and report the fault to its publisher.",
  );

function withoutRepeats(items: unknown[], earlier: Definition[]): unknown[] {
  const seen = new Set(earlier.map(({ body }) => canonicalJson(body)));
  return items.filter((item) => isNestedDeeperThan(item, LIMITS.jsonDepth) || !seen.has(canonicalJson(item)));
}

/** Reads every page of a list, keeping each item exactly as it came. */
export async function readPages(session: Pager, list: List, admit: Allowance): Promise<KindList> {
  const definitions: Definition[] = [];
  const failures: Failure[] = [];
  const finish = (reason?: Failure): KindList => ({
    definitions,
    failures: reason ? [...failures, reason] : failures,
  });
  const isAdvertised = Boolean(session.handshake.capabilities[list.capability]);
  const cursors = new Set<unknown>();
  let cursor: unknown;

  for (let page = 1; page <= LIMITS.listPages; page++) {
    const reply = await session.request(list.method, cursor === undefined ? {} : { cursor });
    if (!reply.ok) return finish(reply.failure);
    const { result, error } = reply.value;
    // An empty cursor is a valid one, but many servers mean "no more" by it, and then refuse it or start again.
    const mayBePastEnd = cursor === "";
    if (error) {
      const isNotOffered = page === 1 && (error.code === METHOD_NOT_FOUND || !isAdvertised);
      return finish(isNotOffered || mayBePastEnd ? undefined : listFailed(list, `failed with ${describeError(error)}`));
    }

    // Go writes an empty list as null.
    const items = fieldOf(result, list.field) === null ? [] : fieldOf(result, list.field);
    if (!Array.isArray(items)) return finish(listFailed(list, `result has no "${list.field}" array`));
    cursor = fieldOf(result, "nextCursor") ?? undefined;
    const isLooping = cursors.has(cursor);

    for (const body of isLooping ? withoutRepeats(items, definitions) : items) {
      const definition = { kind: list.kind, body };
      const rejection = admit(definition);
      if (rejection?.isFinal) return finish(rejection.failure);
      if (!rejection) definitions.push(definition);
      else if (failures.length < NAMED_REJECTIONS) failures.push(rejection.failure);
    }

    if (cursor === undefined) return finish();
    // Rejected items use no allowance, so endless pages of them are stopped here.
    if (failures.length === NAMED_REJECTIONS) {
      return finish(limitExceeded(`After so many items over a limit, the rest of ${list.method} was not read.`));
    }
    if (isLooping) return finish(mayBePastEnd ? undefined : listFailed(list, "repeats a cursor"));
    if (typeof cursor === "object") return finish(listFailed(list, "result has a cursor that is not text"));
    if (`${cursor}`.length > STREAM_LIMITS.handleLength) {
      return finish(
        limitExceeded(`The server sent a cursor over the limit of ${STREAM_LIMITS.handleLength} characters.`),
      );
    }
    cursors.add(cursor);
  }
  return finish(limitExceeded(`The server's ${list.method} goes on past the limit of ${LIMITS.listPages} pages.`));
}
