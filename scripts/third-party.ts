// What the bundles hold of other people's work, for their licences and for dependency scanners.
import { license, name, optionalDependencies, version } from "../package.json";
import type { BundledPackage } from "./bundle.ts";

const TEACHER = `paraphrase-multilingual-MiniLM-L12-v2 (Apache-2.0)

The scorer's word vectors are distilled from this model by Nils Reimers and Iryna Gurevych, and then reduced and rounded.
Its licence is at https://www.apache.org/licenses/LICENSE-2.0
`;

export const noticesOf = (packages: BundledPackage[]): string =>
  [...packages.map((p) => `${p.name} ${p.version} (${p.license})\n\n${p.licenceText ?? ""}\n`), TEACHER].join(
    `\n${"-".repeat(80)}\n`,
  );

function componentOf(type: string, of: { name: string; version: string; license?: string }): Record<string, unknown> {
  const purl = `pkg:npm/${of.name.replace("@", "%40")}@${of.version}`;
  const licenses = of.license === undefined ? undefined : [{ expression: of.license }];
  return { type, "bom-ref": purl, name: of.name, version: of.version, purl, licenses };
}

export const sbomOf = (packages: BundledPackage[]): object => ({
  bomFormat: "CycloneDX",
  specVersion: "1.6",
  version: 1,
  metadata: { component: componentOf("application", { name, version, license }) },
  components: [
    ...packages.map((bundled) => componentOf("library", bundled)),
    ...Object.entries(optionalDependencies).map(([name, version]) => ({
      ...componentOf("library", { name, version }),
      scope: "optional",
    })),
  ],
});
