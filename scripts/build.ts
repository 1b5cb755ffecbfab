// Everything is bundled with its dependencies, so that an installed defwatch needs no node_modules.
import { chmodSync, rmSync, writeFileSync } from "node:fs";
import { uniqueBy } from "../shared/collections.ts";
import { bundle } from "./bundle.ts";
import { bundleCommand } from "./bundle-command.ts";
import { checksumLine } from "./checksum.ts";
import { writeRulesetDigest } from "./ruleset-digest.ts";
import { noticesOf, sbomOf } from "./third-party.ts";

const COLLECTOR = "dist/defwatch-collector.mjs";

writeRulesetDigest();
rmSync("dist", { recursive: true, force: true });
const [command, collector, worker] = await Promise.all([
  bundleCommand("defwatch.ts", "dist"),
  // With no address of its own it looks for no package beside it, where a scanned project could have put one.
  bundle({
    entryPoints: ["collector/cli/collector-only.ts"],
    outfile: COLLECTOR,
    define: { "import.meta.url": "undefined" },
  }),
  bundle({ entryPoints: ["worker/hosts/deno.ts"], outfile: "dist/worker-deno.js" }),
]);
for (const executable of ["dist/defwatch.js", COLLECTOR]) chmodSync(executable, 0o755);
writeFileSync(`${COLLECTOR}.sha256`, checksumLine(COLLECTOR));

const bundled = [...command, ...collector.packages, ...worker.packages];
const packages = uniqueBy(bundled, ({ name, version }) => `${name}@${version}`);
writeFileSync("dist/THIRD-PARTY-NOTICES.txt", noticesOf(packages));
writeFileSync("dist/sbom.cdx.json", `${JSON.stringify(sbomOf(packages), null, 2)}\n`);
