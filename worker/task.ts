import type { Failure } from "../shared/failure.ts";
import type { Policy } from "../shared/wire/access.ts";
import type { Deps } from "./deps.ts";

export type Progress = {
  count: number;
  /** Handed to the task's next step. */
  cursor?: string;
  hasMore: boolean;
  /** Something was left undone, though the task can go on. */
  failure?: Failure;
};

/** Scheduled work. A step is bounded, and harmless to repeat, since its instance may die before it is noted. */
export type Task = {
  name: string;
  /** How long it rests once it has nothing more to do. */
  restMinutes: number;
  /** The statements of the smallest step that gets anywhere. */
  leastStatements: number;
  /** It does more than that only while `statementsLeft` allows. */
  step: (deps: Deps, policy: Policy, cursor: string, statementsLeft: () => number) => Promise<Progress>;
};

/** For a step that went through at most `size` keys in order: a full page may be followed by another. */
export const afterPage = (count: number, keys: string[], size: number): Progress =>
  keys.length < size ? { count, hasMore: false } : { count, hasMore: true, cursor: keys.at(-1) };
