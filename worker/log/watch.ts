// Scheduled work: seals what scans have written, and says so when the worker cannot go on with its log.
import { failure } from "../../shared/failure.ts";
import type { Deps } from "../deps.ts";
import type { LogKey } from "../store/log-key.ts";
import { type NewAlert, raise } from "../store/queries/alerts.ts";
import { loadHead } from "../store/queries/log.ts";
import type { Task } from "../task.ts";
import { beginLog } from "./begin.ts";
import { ownState } from "./head.ts";
import { STATEMENTS_TO_SEAL, sealPage } from "./seal.ts";

const NEXT = "Run `defwatch verify` as an admin. It says what differs, and how to go on.";

/** The id is keyed, so that nobody can store an alert under it first and so keep this one from being raised. */
export const alterationAlert = async (key: LogKey, event: unknown[], summary: string): Promise<NewAlert> => ({
  id: (await key.mac(JSON.stringify(["alert", ...event]))).slice(0, 32),
  kind: "history-altered",
  severity: "high",
  summary,
  next: NEXT,
});

export const STOPPED = failure(
  "history-altered",
  "The worker has stopped sealing its history: the log is missing, or was not sealed with the worker's present key. A host with no DEFWATCH_LOG_KEY and no lasting disk loses that key when the admin token is rotated.",
  NEXT,
);

export async function hasOtherKey({ store }: Deps): Promise<boolean> {
  const [key, head] = [store.log?.key, await loadHead(store)];
  return key !== undefined && head !== undefined && (await ownState(key, head)) === undefined;
}

export const sealLog: Task = {
  name: "log",
  restMinutes: 0,
  leastStatements: STATEMENTS_TO_SEAL + 1,
  async step(deps, _policy, _cursor, statementsLeft) {
    const key = deps.store.log?.key;
    if (key === undefined) return { count: 0, hasMore: false };
    const { head, state, count, hasMore } = await sealPage(deps);
    if (state?.finding) return { count, hasMore: !(await beginLog(deps, statementsLeft)) };
    if (state) return { count, hasMore };
    const isNews = (await raise(deps, [await alterationAlert(key, [head?.mac], STOPPED.message)])) > 0;
    return { count, hasMore, failure: isNews ? STOPPED : undefined };
  },
};
