import type { Deps } from "../deps.ts";
import { runScheduled } from "../maintenance/run.ts";

/** Between rounds while work is left: long enough for requests to be served, as SQLite never yields by itself. */
const CATCH_UP_MILLISECONDS = 250;

/** Runs scheduled work every `seconds`, or never for 0. Returns what stops it, once the round under way has ended. */
export function startTimer(deps: Deps, seconds: number): () => Promise<void> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  let round = Promise.resolve();
  let isStopped = seconds === 0;
  const runAfter = (milliseconds: number): void => {
    if (isStopped) return;
    timer = setTimeout(() => {
      round = runScheduled(deps).then((hasMore) => runAfter(hasMore ? CATCH_UP_MILLISECONDS : seconds * 1_000));
    }, milliseconds);
  };
  runAfter(seconds * 1_000);
  return () => {
    isStopped = true;
    clearTimeout(timer);
    return round;
  };
}
