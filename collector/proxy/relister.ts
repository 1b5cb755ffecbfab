import type { List } from "../inspect/pages.ts";
import { within } from "../machine/within.ts";

/** Lists again in the background, since a server need not announce a change. */
export type Relister = {
  /** Within a second, however often it is asked. */
  soon(lists: List[]): void;
  /** The same, but a call that comes first brings it forward and waits for it. */
  beforeNextCall(lists: List[]): void;
  /** At once, and the next call waits for it. */
  now(lists: List[]): void;
  /** Nothing, if no call needs to wait. */
  caughtUp(): Promise<unknown> | undefined;
  /** Reads what is still due. */
  flush(): Promise<void>;
};

const EVERY_MS = 1_000;
/** After this a call goes by the definitions that the agent was given, which were all cleared. */
const CALL_WAITS_MS = 2_000;

export function createRelister(read: (lists: List[]) => Promise<unknown>): Relister {
  const due = new Set<List>();
  let underway: Promise<void> | undefined;
  let awaited: Promise<unknown> | undefined;
  let isUrgent = false;
  let timer: NodeJS.Timeout | undefined;
  let lastAt = Number.NEGATIVE_INFINITY;

  async function flush(): Promise<void> {
    clearTimeout(timer);
    timer = undefined;
    if (underway) await underway;
    if (underway || due.size === 0) return underway;
    const lists = [...due];
    due.clear();
    isUrgent = false;
    lastAt = performance.now();
    underway = read(lists).then(() => {
      underway = undefined;
    });
    return underway;
  }

  function soon(lists: List[]): void {
    for (const list of lists) due.add(list);
    timer ??= setTimeout(flush, Math.max(0, lastAt + EVERY_MS - performance.now())).unref();
  }

  function hurry(): void {
    const own = within(CALL_WAITS_MS, flush()).then(() => {
      if (awaited === own) awaited = undefined;
    });
    awaited = own;
  }

  return {
    soon,
    flush,
    beforeNextCall(lists) {
      soon(lists);
      isUrgent = true;
    },
    now(lists) {
      for (const list of lists) due.add(list);
      hurry();
    },
    caughtUp() {
      if (isUrgent) hurry();
      isUrgent = false;
      return awaited;
    },
  };
}
