// Cached findings are keyed by this digest. It is taken from the sources, since bundles differ from host to host.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { posix } from "node:path";

const DIGEST_FILE = "ruleset-digest.ts";
const IMPORT_OF_VALUES = /^(?:import|export) (?!type )[^";]*"(\.[^"]+)";/gm;

/** Every source in `folder`, and whatever they import values from, as the rules do with `shared/`. */
function sourcesFrom(folder: string): [path: string, text: string][] {
  const own = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((path) => /\.(?:ts|json)$/.test(path));
  const paths = new Set(own.map((path) => path.replaceAll("\\", "/")));
  const sources: [string, string][] = [];
  for (const path of paths) {
    if (path === DIGEST_FILE) continue;
    const text = readFileSync(posix.join(folder, path), "utf8").replaceAll("\r\n", "\n");
    sources.push([path, text]);
    for (const [, name = ""] of text.matchAll(IMPORT_OF_VALUES)) paths.add(posix.join(posix.dirname(path), name));
  }
  return sources.sort(([a], [b]) => (a < b ? -1 : 1));
}

export function writeRulesetDigest(folder = "worker/analysis"): string {
  const digest = createHash("sha256")
    .update(JSON.stringify(sourcesFrom(folder)))
    .digest("hex");
  writeFileSync(
    posix.join(folder, DIGEST_FILE),
    `// Written by the build, from this folder's other sources and what they import.\nexport const RULESET_DIGEST = "${digest}";\n`,
  );
  return digest;
}
