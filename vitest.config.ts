import { defineConfig } from "vitest/config";
import { SlowestFirst } from "./test/support/order.ts";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/release/**"],
    globalSetup: ["test/support/build.ts"],
    setupFiles: ["test/support/isolate.ts"],
    // These only stop a hung test. Speed is measured in test/bench.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: 3,
    // The workers already fill the cores, so threads that help the garbage collector would only wait on each other.
    execArgv: ["--single-threaded-gc"],
    sequence: { sequencer: SlowestFirst },
    // Loading the worker and its rules anew for every file would cost more than many files' tests.
    isolate: false,
  },
});
