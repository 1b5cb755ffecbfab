// The installed command is a launcher, and a file of parts: esbuild's chunks, cut where the source imports dynamically.
// They are CommonJS, since Node starts that sooner, and Node 20 can cache the compiled code of scripts only.
import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { type OutputFile, type Plugin, transform } from "esbuild";
import { type BundledPackage, bundle } from "./bundle.ts";

const PARTS = "commands.js";
const ENTRY = "entry";

/** commander loads node:child_process for subcommands that are programs of their own, and defwatch has none. */
const withoutChildProcess: Plugin = {
  name: "without-child-process",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^node:child_process$/ }, ({ importer }) =>
      /node_modules[\\/]commander[\\/]/.test(importer) ? { path: "child_process", namespace: "unused" } : undefined,
    );
    onLoad({ filter: /./, namespace: "unused" }, () => ({ contents: "module.exports = {};" }));
  },
};

const CHUNK_IMPORT = /import(?:\{([\w$ ,]*)\}from)?"\.\/(part-\w{8}\.js)";/g;
const CHUNK_EXPORT = /export\{([\w$ ,]*)\};\n/;

/**
 * A function that runs the chunk, and that asks for the chunk at `names[n]` as `#n`. Chunks hand each other plain
 * values, where esbuild would make a getter of each: none exports a variable that it assigns to later.
 */
async function asPart({ text }: OutputFile, names: string[]): Promise<string> {
  const numbered = text
    .replace(CHUNK_IMPORT, (_, list = "", name) => `const{${list.replaceAll(" as ", ":")}}=require("./${name}");`)
    .replace(
      CHUNK_EXPORT,
      (_, list) => `part.exports={__esModule:true,${list.replace(/([\w$]+) as ([\w$]+)/g, "$2:$1")}};`,
    )
    .replace(/"\.\/(part-\w{8}\.js)"/g, (_, name) => `"#${names.indexOf(name)}"`);
  const { code } = await transform(numbered, {
    format: "cjs",
    minify: true,
    supported: { "dynamic-import": false },
    define: { "import.meta.url": "__filename" },
  });
  return `(function(require,part,__filename){"use strict";${code}});\n`;
}

export async function bundleCommand(entry: string, outdir: string): Promise<BundledPackage[]> {
  const { packages, files } = await bundle({
    entryPoints: { [ENTRY]: entry },
    outdir,
    write: false,
    splitting: true,
    chunkNames: "part-[hash]",
    banner: {},
    plugins: [withoutChildProcess],
  });
  const names = files.map(({ path }) => basename(path));
  const parts = await Promise.all(files.map((file) => asPart(file, names)));
  const starts = [0];
  for (const part of parts) starts.push((starts.at(-1) ?? 0) + Buffer.byteLength(part));
  const layout = {
    digest: createHash("sha256").update(parts.join("")).digest("hex"),
    starts,
    entry: names.indexOf(`${ENTRY}.js`),
  };
  await bundle({
    stdin: {
      resolveDir: ".",
      contents: `import { launch } from "./collector/cli/launcher.ts";
        launch({ file: require("node:path").join(__dirname, "${PARTS}"), ...${JSON.stringify(layout)} });`,
    },
    outfile: join(outdir, "defwatch.js"),
    format: "cjs",
    banner: { js: '#!/usr/bin/env node\n"use strict";' },
  });
  writeFileSync(join(outdir, PARTS), parts.join(""));
  writeFileSync(join(outdir, "package.json"), '{ "type": "commonjs" }\n');
  return packages;
}
