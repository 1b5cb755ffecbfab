import { BaseSequencer } from "vitest/node";

const SLOWEST_FIRST = ["/test/browser/", "/test/e2e/", "/test/commands/", "/test/worker/"];

const rankOf = ({ moduleId }) => [...SLOWEST_FIRST, ""].findIndex((folder) => moduleId.includes(folder));

/** With no timings from an earlier run, vitest goes by size, and would end on a short file that starts many processes. */
export class SlowestFirst extends BaseSequencer {
  override async sort(files) {
    return (await super.sort(files)).toSorted((one, other) => rankOf(one) - rankOf(other));
  }
}
