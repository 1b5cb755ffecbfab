// A CycloneDX 1.6 bill of materials. It has no time or serial number, so the same tree gives the same document.
import { uniqueBy } from "../../../shared/data/collections.ts";
import { KINDS, SUBJECT_KINDS } from "../../../shared/kinds.ts";
import { type PackageRef, packageOf } from "../../../shared/launch/package-ref.ts";
import type { Launch } from "../../../shared/wire/definition.ts";
import { entriesOf, type ReportedEntry } from "../model.ts";
import type { LocatingFormat } from "./format.ts";
import { formatJson } from "./json.ts";
import { locatorFor } from "./locate.ts";
import { exactVersion, purlOf } from "./purl.ts";

type Property = { name: string; value: string };

const propertiesOf = (values: [string, string | null | undefined][]): Property[] =>
  values.flatMap(([name, value]) => (value ? [{ name: `defwatch:${name}`, value }] : []));

function packageComponent(ref: PackageRef): { "bom-ref": string } & Record<string, unknown> {
  const purl = purlOf(ref);
  return {
    "bom-ref": purl ?? `${ref.ecosystem}:${ref.name}`,
    type: ref.ecosystem === "oci" ? "container" : "library",
    name: ref.name,
    version: (ref.ecosystem === "oci" ? ref.version : exactVersion(ref))?.slice(0, 1_024),
    purl,
  };
}

/** Only a URL without placeholders is an endpoint. Its query can hold redaction's markers, so it is left off. */
function endpointsOf(address: string): string[] {
  const url = URL.canParse(address) && !/[${}]/.test(address.split("?")[0] ?? "") ? new URL(address) : undefined;
  if (!url?.host || !/^[\w.:[\]-]+$/.test(url.host)) return [];
  return [`${url.protocol}//${url.host}${url.pathname.replace(/[[\]|^\\]|%(?![0-9a-f]{2})/gi, encodeURIComponent)}`];
}

export const formatCycloneDx: LocatingFormat = (report, { collection, machine, root }) => {
  const { fileOf } = locatorFor(report, machine, root);
  const observations = SUBJECT_KINDS.flatMap((kind) => collection.observations.filter((one) => one.kind === kind));
  const describe = (entry: ReportedEntry, launch: Launch | undefined, index: number) => {
    const fetched = launch && packageOf(launch);
    const common = {
      "bom-ref": `${entry.kind}-${index + 1}`,
      name: entry.name,
      properties: propertiesOf([
        ["kind", entry.kind],
        ["source", fileOf(entry.path ?? entry.source)],
        ["agent", entry.agent],
        ["status", entry.status],
        ["fingerprint", entry.fingerprint],
        ["command", launch?.command],
        ["url", launch?.url],
        ["requested-version", fetched?.version],
      ]),
    };
    const url = launch?.command === undefined ? launch?.url : undefined;
    return { common, kind: entry.kind, url, fetched: fetched && packageComponent(fetched) };
  };
  const parts = entriesOf(report).map((entry, index) =>
    describe(entry, observations[index]?.definitions.find((one) => one.kind === "launch")?.body, index),
  );
  const unread = report.failures.map(({ subject, code, file }): [string, string] => [
    "unread",
    `${code}: ${subject.name}${file === undefined ? "" : ` › ${file}`}`,
  ]);
  const isWhole = report.comparison?.against !== "base" && report.failures.every(({ byChoice }) => byChoice);

  return formatJson({
    $schema: "http://cyclonedx.org/schema/bom-1.6.schema.json",
    bomFormat: "CycloneDX",
    specVersion: "1.6",
    version: 1,
    metadata: {
      tools: { components: [{ type: "application", name: "defwatch", version: report.version }] },
      properties: propertiesOf(unread),
    },
    components: [
      ...parts.flatMap(({ common, kind, url }) =>
        url === undefined ? [{ type: KINDS[kind].component, ...common }] : [],
      ),
      ...uniqueBy(
        parts.flatMap(({ fetched }) => fetched ?? []),
        (component) => component["bom-ref"],
      ),
    ],
    services: parts.flatMap(({ common, url }) =>
      url === undefined ? [] : [{ ...common, endpoints: endpointsOf(url) }],
    ),
    dependencies: parts.flatMap(({ common, fetched }) =>
      fetched ? [{ ref: common["bom-ref"], dependsOn: [fetched["bom-ref"]] }] : [],
    ),
    ...(!isWhole && { compositions: [{ aggregate: "incomplete" }] }),
  });
};
