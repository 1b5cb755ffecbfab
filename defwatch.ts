// The one place where the collector and the worker meet.
import { main } from "./collector/cli/main.ts";

void main(process.argv.slice(2), {
  embed: async (options) => (await import("./worker/hosts/embedded.ts")).openEmbeddedWorker(options),
  serve: async (options) => (await import("./worker/hosts/node.ts")).serveWorker(options),
});
