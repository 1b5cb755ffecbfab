// A Python index's page of a project, as JSON (PEP 691) or as HTML (PEP 503).
import * as z from "zod";
import { groupBy } from "../../shared/data/collections.ts";
import { fail, ok, type Result } from "../../shared/failure.ts";
import { canonicalName } from "../../shared/packages/name.ts";
import { compareVersions, exactVersion } from "../../shared/packages/versions.ts";
import type { Machine } from "../machine/machine.ts";
import { jsonOrNothing } from "../machine/text.ts";
import { notAListing, notListed } from "./failures.ts";
import { pythonSettings } from "./python-settings.ts";
import type { Page, Registry, Release } from "./registry.ts";

const SIMPLE = "application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html; q=0.2, text/html; q=0.01";

const File = z.object({
  filename: z.string(),
  url: z.string(),
  hashes: z.record(z.string(), z.string()).default({}),
  yanked: z.union([z.boolean(), z.string()]).nullish(),
});
type File = z.infer<typeof File>;

const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', "#39": "'", "#x27": "'", "#43": "+" };

function filesInHtml(html: string): File[] {
  return Array.from(
    html.matchAll(/<a\s((?:[^<>"']|"[^"<]*"|'[^'<]*')*)>([^<]*)/gi),
    ([, attributes = "", text = ""]) => {
      const attribute = (name: string): string | undefined =>
        new RegExp(`(?:^|\\s)${name}(?:\\s*=\\s*(?:"([^"]*)"|'([^']*)'|(\\S+)))?(?=\\s|$)`, "i")
          .exec(attributes)
          ?.slice(1)
          .join("")
          .replace(/&(#?\w{2,4});/g, (whole, entity: string) => ENTITIES[entity] ?? whole);
      const [url = "", fragment] = (attribute("href") ?? "").split("#");
      const reason = attribute("data-yanked");
      const hashes = Object.fromEntries(new URLSearchParams(fragment));
      return { filename: text.trim(), url, hashes, yanked: reason === "" || reason };
    },
  );
}

const filesOn = ({ type, bytes }: Page): File[] | undefined =>
  type.includes("json")
    ? z.object({ files: z.array(File) }).safeParse(jsonOrNothing(bytes.toString())).data?.files
    : filesInHtml(bytes.toString());

/** Old source distributions have dashes in the project's name too. */
function versionOf(fileName: string, name: string): string | undefined {
  const parts = /^([^/\\]{1,255})\.(?:whl|tar\.gz|tgz|zip)$/i.exec(fileName)?.[1]?.split("-") ?? [];
  const at = parts.findIndex((_, index) => canonicalName("pypi", parts.slice(0, index).join("-")) === name);
  return at === -1 ? undefined : exactVersion("pypi", parts[at]);
}

const SYSTEMS = { linux: /manylinux/, darwin: /macosx/, win32: /win/ };
const PROCESSORS: Record<string, RegExp> = { x64: /x86_64|amd64|universal2/, arm64: /aarch64|arm64|universal2/ };

/** An installer takes a wheel for this machine, or else one for every machine, or else the source. */
function rankOf({ filename }: File, { platform }: Machine): number {
  if (!filename.endsWith(".whl")) return 1;
  const tag = filename.slice(filename.lastIndexOf("-") + 1);
  if (SYSTEMS[platform].test(tag) && PROCESSORS[process.arch]?.test(tag)) return 3;
  return tag === "any.whl" ? 2 : 0;
}

function releaseOf(version: string, files: File[], machine: Machine): Release {
  const rank = (file: File): number => rankOf(file, machine) + (file.yanked ? 0 : 4);
  const { filename, url, hashes, yanked } = files.reduce((best, file) => (rank(file) >= rank(best) ? file : best));
  const algorithm = ["sha512", "sha384", "sha256", "sha224", "sha1", "md5"].find((each) => hashes[each]);
  return {
    version,
    url,
    fileName: filename,
    digest: algorithm === undefined ? undefined : { algorithm, hex: (hashes[algorithm] ?? "").toLowerCase() },
    withdrawn: yanked === true ? "yanked" : yanked || undefined,
    otherBuilds: files.filter((file) => file.filename !== filename && file.filename.endsWith(".whl")).length,
  };
}

export function pythonRegistry(name: string, machine: Machine): Result<Registry> {
  const settings = pythonSettings(machine);
  if (!settings.ok) return settings;
  const { bases, stopsAtFirst, access } = settings.value;
  const hostOf = (base: string): string => new URL(base).host;
  return ok({
    address: bases.join(" "),
    access,
    async list(get) {
      const [all, hosts]: [File[], Set<string>] = [[], new Set()];
      for (const base of bases) {
        const page = await get(`${base}${name}/`, SIMPLE);
        if (!page.ok) return page;
        if (page.value === undefined) continue;
        const { url: from } = page.value;
        const files = filesOn(page.value);
        const own = files?.filter(({ filename, url }) => versionOf(filename, name) && URL.canParse(url, from)) ?? [];
        if (files === undefined || (own.length === 0 && files.length > 0)) return fail(notAListing(name, hostOf(base)));
        for (const file of own) all.push({ ...file, url: new URL(file.url, from).href });
        if (own.length > 0) hosts.add(hostOf(base));
        if (own.length > 0 && stopsAtFirst) break;
      }
      if (all.length === 0) return fail(notListed(name, bases.map(hostOf)));
      const byVersion = groupBy(all, ({ filename }) => versionOf(filename, name) ?? "");
      const releases = Array.from(byVersion, ([version, files]) => releaseOf(version, files, machine));
      releases.sort((a, b) => compareVersions("pypi", a.version, b.version) ?? 0);
      return ok({ host: [...hosts].join(", "), releases, tags: {} });
    },
  });
}
