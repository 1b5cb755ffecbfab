import type { Fetch } from "../shared/fetch.ts";
import type { RateLimits } from "./access/rate-limit.ts";
import type { RemoteAnalyser } from "./analysis/types.ts";
import type { Store } from "./store/store.ts";

/** Everything that a host gives the worker. Nothing else in it names a runtime. */
export type Deps = {
  store: Store;
  now: () => Date;
  analysers: RemoteAnalyser[];
  /** For webhooks. */
  fetch: Fetch;
  rateLimits: RateLimits;
  /** How many statements the host lets one invocation run, if it counts them. Scheduled work stays within it. */
  queryLimit?: number;
};
