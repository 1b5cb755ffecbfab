import { BaseSequencer } from "vitest/node";

// Files that start processes go before those that fill memory, since forking a large worker is slow.
const SLOWEST_FIRST = ["browser", "e2e", "commands", "collector/inspect", "collector/proxy", "worker"].map(
  (folder) => `/test/${folder}/`,
);

const rankOf = ({ moduleId }) => [...SLOWEST_FIRST, ""].findIndex((folder) => moduleId.includes(folder));

/** With no timings from an earlier run, vitest goes by size, and would end on a short file that starts many processes. */
export class SlowestFirst extends BaseSequencer {
  override async sort(files) {
    return (await super.sort(files)).toSorted((one, other) => rankOf(one) - rankOf(other));
  }
}
