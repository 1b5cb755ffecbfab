// Everything is bundled with its dependencies, so that an installed defwatch needs no node_modules.
import { chmodSync, rmSync, writeFileSync } from "node:fs";
import { uniqueBy } from "../shared/collections.ts";
import { bundle } from "./bundle.ts";
import { checksumLine } from "./checksum.ts";
import { writeRulesetDigest } from "./ruleset-digest.ts";
import { noticesOf, sbomOf } from "./third-party.ts";

const COLLECTOR = "dist/defwatch-collector.mjs";

writeRulesetDigest();
rmSync("dist", { recursive: true, force: true });
const [command, collector, worker] = await Promise.all([
  // Each dynamic import starts a part of its own, so a command loads only what it uses.
  bundle({ entryPoints: ["defwatch.ts"], outdir: "dist", splitting: true, chunkNames: "parts/[name]-[hash]" }),
  // With no address of its own it looks for no package beside it, where a scanned project could have put one.
  bundle({
    entryPoints: ["collector/cli/collector-only.ts"],
    outfile: COLLECTOR,
    define: { "import.meta.url": "undefined" },
  }),
  bundle({ entryPoints: ["worker/hosts/deno.ts"], outfile: "dist/worker-deno.js" }),
]);
// dist/ may be copied away from the package.json above it.
writeFileSync("dist/package.json", '{ "type": "module" }\n');
for (const executable of ["dist/defwatch.js", COLLECTOR]) chmodSync(executable, 0o755);
writeFileSync(`${COLLECTOR}.sha256`, checksumLine(COLLECTOR));

const bundled = [...command, ...collector, ...worker];
const packages = uniqueBy(bundled, ({ name, version }) => `${name}@${version}`);
writeFileSync("dist/THIRD-PARTY-NOTICES.txt", noticesOf(packages));
writeFileSync("dist/sbom.cdx.json", `${JSON.stringify(sbomOf(packages), null, 2)}\n`);
