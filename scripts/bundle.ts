import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type BuildOptions, build, type Plugin } from "esbuild";
import * as z from "zod";

const PackageJson = z.object({ name: z.string(), version: z.string(), license: z.string() });

export type BundledPackage = z.infer<typeof PackageJson> & { licenceText?: string };

const COMMON = {
  bundle: true,
  minify: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  // jsonc-parser's CommonJS entry loads its parts in a way that a bundler cannot follow.
  mainFields: ["module", "main"],
  external: ["libsql"],
  banner: {
    js: 'import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);',
  },
  logLevel: "warning",
} satisfies BuildOptions;

/** undici's entry is CommonJS, so it would bring in its WebSocket, mocks and caches, which nothing here uses. */
const onlyUndicisClient: Plugin = {
  name: "only-undicis-client",
  setup: ({ onLoad }) =>
    onLoad({ filter: /node_modules[\\/]undici[\\/]index\.js$/ }, () => ({
      // The entry also gives every dispatcher `connect`, with which a ProxyAgent opens its tunnels.
      contents: `
        import connect from "./lib/api/api-connect.js";
        import Dispatcher from "./lib/dispatcher/dispatcher.js";
        Dispatcher.prototype.connect = connect;
        export { default as Agent } from "./lib/dispatcher/agent.js";
        export { default as ProxyAgent } from "./lib/dispatcher/proxy-agent.js";
        export { default as buildConnector } from "./lib/core/connect.js";
        export { fetch } from "./lib/web/fetch/index.js";`,
    })),
};

/** zod's entry exports its messages in sixty languages, and only English is ever chosen. */
const onlyZodsEnglish: Plugin = {
  name: "only-zods-english",
  setup: ({ onLoad }) =>
    onLoad({ filter: /node_modules[\\/]zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({
      contents: 'export { default as en } from "./en.js";',
    })),
};

function packageIn(folder: string): BundledPackage {
  const licenceFile = readdirSync(folder).find((name) => /^(un)?licen[cs]e/i.test(name));
  return {
    ...PackageJson.parse(JSON.parse(readFileSync(join(folder, "package.json"), "utf8"))),
    licenceText: licenceFile && readFileSync(join(folder, licenceFile), "utf8").trim(),
  };
}

/** Bundles an entry point with its dependencies, and returns the packages whose code went in. */
export async function bundle(options: BuildOptions): Promise<BundledPackage[]> {
  const plugins = [onlyUndicisClient, onlyZodsEnglish, ...(options.plugins ?? [])];
  const { metafile } = await build({ ...COMMON, ...options, plugins, metafile: true });
  const folders = Object.values(metafile.outputs)
    .flatMap(({ inputs }) => Object.keys(inputs))
    .flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
  return [...new Set(folders)].sort().map(packageIn);
}
