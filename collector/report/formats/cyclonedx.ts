// A CycloneDX 1.6 bill of materials. It has no time or serial number, so the same tree gives the same document.
import { uniqueBy } from "../../../shared/data/collections.ts";
import { KINDS, SUBJECT_KINDS } from "../../../shared/kinds.ts";
import { type PackageRef, packageOf } from "../../../shared/launch/package-ref.ts";
import type { AdvisoryData } from "../../../shared/wire/advisory.ts";
import type { ResolvedPackage } from "../../../shared/wire/package.ts";
import type { Observation } from "../../../shared/wire/snapshot.ts";
import { entriesOf, type ReportedEntry } from "../model.ts";
import type { LocatingFormat } from "./format.ts";
import { formatJson } from "./json.ts";
import { locatorFor } from "./locate.ts";
import { exactVersion, purlOf } from "./purl.ts";

type Property = { name: string; value: string };

const propertiesOf = (values: [string, string | null | undefined][]): Property[] =>
  values.flatMap(([name, value]) => (value ? [{ name: `defwatch:${name}`, value }] : []));

/** Dates, and not ages, so that the document does not change from day to day. */
const advisoryDates = (data: AdvisoryData | undefined): [string, string | undefined][] => [
  ["advisories-as-of:built-in", data?.builtIn.asOf],
  ...(data?.feeds ?? []).map(({ ecosystem, advisories, asOf = "incomplete" }): [string, string | undefined] => [
    `advisories-as-of:${ecosystem}`,
    advisories > 0 ? asOf : undefined,
  ]),
];

type Component = { "bom-ref": string } & Record<string, unknown>;

/** CycloneDX wants hex, where npm writes base64. */
function hashesOf(integrity = ""): { alg: string; content: string }[] | undefined {
  const [, bits, joint, digest = ""] = /^sha(1|256|384|512)([:-])(.+)$/.exec(integrity) ?? [];
  const content = joint === "-" ? Buffer.from(digest, "base64").toString("hex") : digest;
  return bits && /^[\da-f]+$/.test(content) && content.length === (bits === "1" ? 40 : Number(bits) / 4)
    ? [{ alg: `SHA-${bits}`, content }]
    : undefined;
}

function packageComponent(ref: PackageRef, integrity?: string): Component {
  const purl = purlOf(ref);
  // An image's tag such as `latest` is no more a version than npm's is.
  const version =
    exactVersion(ref) ?? (ref.ecosystem === "oci" && /\d/.test(ref.version ?? "") ? ref.version : undefined);
  return {
    "bom-ref": purl ?? `${ref.ecosystem}:${ref.name}`,
    type: ref.ecosystem === "oci" ? "container" : "library",
    name: ref.name,
    version: version?.slice(0, 1_024),
    hashes: hashesOf(integrity),
    purl,
  };
}

/** What was found on the machine, or else what the entry asks for. */
function packageRun(resolved: ResolvedPackage | undefined, written: PackageRef | undefined): Component | undefined {
  if (resolved?.contentHash === undefined) return written && packageComponent(written);
  const { ecosystem, name, version, integrity, contentHash } = resolved;
  if (ecosystem === "local") return undefined;
  if (ecosystem === "oci") return packageComponent({ ecosystem, name, version: integrity ?? version }, integrity);
  return packageComponent({ ecosystem, name, version }, integrity === contentHash ? undefined : integrity);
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
  const describe = (entry: ReportedEntry, observation: Observation | undefined, index: number) => {
    const launch = observation?.definitions.find((one) => one.kind === "launch")?.body;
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
        ["resolved-from", entry.package?.resolvedFrom],
        ["content-hash", entry.package?.contentHash],
      ]),
    };
    const url = launch?.command === undefined ? launch?.url : undefined;
    const installed = Array.isArray(observation?.dependencies) ? observation.dependencies : [];
    const dependencies = installed.map((one) => packageComponent(one));
    return { common, kind: entry.kind, url, run: packageRun(entry.package, fetched), dependencies };
  };
  const parts = entriesOf(report).map((entry, index) => describe(entry, observations[index], index));
  // Which dependency needs which is not recorded, so each is listed under the server that it is installed for.
  const packagesOf = ({ run, dependencies }: (typeof parts)[number]): Component[] =>
    uniqueBy([run ?? [], dependencies].flat(), (component) => component["bom-ref"]);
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
      properties: propertiesOf([...unread, ...advisoryDates(report.advisories)]),
    },
    components: [
      ...parts.flatMap(({ common, kind, url }) =>
        url === undefined ? [{ type: KINDS[kind].component, ...common }] : [],
      ),
      ...uniqueBy(
        [...parts.flatMap(({ run }) => run ?? []), ...parts.flatMap(({ dependencies }) => dependencies)],
        (component) => component["bom-ref"],
      ),
    ],
    services: parts.flatMap(({ common, url }) =>
      url === undefined ? [] : [{ ...common, endpoints: endpointsOf(url) }],
    ),
    dependencies: parts
      .map((part) => ({ ref: part.common["bom-ref"], dependsOn: packagesOf(part).map((one) => one["bom-ref"]) }))
      .filter(({ dependsOn }) => dependsOn.length > 0),
    ...(!isWhole && { compositions: [{ aggregate: "incomplete" }] }),
  });
};
