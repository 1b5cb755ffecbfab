// Everything is bundled with its dependencies, so that an installed defwatch needs no node_modules.
import { chmodSync, rmSync, writeFileSync } from "node:fs";
import { uniqueBy } from "../shared/data/collections.ts";
import { bundle, COLLECTOR_TRIMMED, WITHOUT_ADDRESS } from "./bundle.ts";
import { checksumLine } from "./checksum.ts";
import { writeRulesetDigest } from "./ruleset-digest.ts";
import { noticesOf, sbomOf } from "./third-party.ts";

const COLLECTOR = "dist/defwatch-collector.mjs";

/** Each dynamic import starts a part of its own. What a hook, `--help` and a scan load is gathered, since every file takes time. */
const EVERYDAY_PARTS = [
  // The next two both need these, and neither may load the other.
  { name: "machine", test: /(?:machine[\\/]machine|data[\\/]json)\.ts$/, priority: 5 },
  { name: "before-call", test: /calls[\\/]quick\.ts$/, priority: 4 },
  { name: "main", test: /cli[\\/]main\.ts$/, priority: 3 },
  {
    name: "scan",
    test: /collector.(?:cli.actions.scan|cli.execute|report.formats.text|discovery.formats.json)\.ts$/,
    priority: 2,
  },
  { name: "worker", test: /hosts[\\/]embedded\.ts$/, priority: 1 },
  // V8 keeps a file's source, at two bytes a character if it has one that is not Latin. This one is large, and has none.
  { name: "vocabulary", test: /trained[\\/]vocabulary\.ts$/, priority: 6 },
];

writeRulesetDigest();
rmSync("dist", { recursive: true, force: true });
const [command, collector, worker] = await Promise.all([
  bundle("defwatch.ts", {
    dir: "dist",
    chunkFileNames: "parts/[name]-[hash].js",
    codeSplitting: { groups: EVERYDAY_PARTS },
  }),
  bundle("collector/cli/collector-only.ts", { file: COLLECTOR }, { ...WITHOUT_ADDRESS, plugins: COLLECTOR_TRIMMED }),
  bundle("worker/hosts/deno.ts", { file: "dist/worker-deno.js" }),
]);
// dist/ may be copied away from the package.json above it.
writeFileSync("dist/package.json", '{ "type": "module" }\n');
for (const executable of ["dist/defwatch.js", COLLECTOR]) chmodSync(executable, 0o755);
writeFileSync(`${COLLECTOR}.sha256`, checksumLine(COLLECTOR));

const bundled = [...command, ...collector, ...worker];
const packages = uniqueBy(bundled, ({ name, version }) => `${name}@${version}`);
writeFileSync("dist/THIRD-PARTY-NOTICES.txt", noticesOf(packages));
writeFileSync("dist/sbom.cdx.json", `${JSON.stringify(sbomOf(packages), null, 2)}\n`);
