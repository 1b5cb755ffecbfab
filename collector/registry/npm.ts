// An npm registry's document of a package: github.com/npm/registry, docs/responses/package-metadata.md.
import * as z from "zod";
import { fail, ok, type Result } from "../../shared/failure.ts";
import { compareVersions, exactVersion, inRange } from "../../shared/packages/versions.ts";
import type { Machine } from "../machine/machine.ts";
import { jsonOrNothing } from "../machine/text.ts";
import { notAListing, notListed } from "./failures.ts";
import { npmSettings, PUBLIC_NPM } from "./npmrc.ts";
import type { Digest, Registry, Release } from "./registry.ts";
import { npmRequirements } from "./requirements.ts";

const ABBREVIATED = "application/vnd.npm.install-v1+json; q=1.0, application/json; q=0.8, */*";

const Version = z.object({
  dist: z.object({ tarball: z.string(), integrity: z.string().nullish(), shasum: z.string().nullish() }),
  deprecated: z.string().optional().catch(undefined),
  engines: z.object({ node: z.string() }).optional().catch(undefined),
  _hasShrinkwrap: z.boolean().optional().catch(undefined),
});

/** A package that was unpublished has a name, and no versions. */
const Packument = z.object({
  name: z.string(),
  "dist-tags": z.record(z.string(), z.string()).catch({}),
  versions: z.record(z.string(), z.unknown()).default({}),
});

function digestOf({ integrity, shasum }: z.infer<typeof Version>["dist"]): Digest | undefined {
  for (const algorithm of ["sha512", "sha384", "sha256", "sha1"]) {
    const base64 = new RegExp(`(?:^|\\s)${algorithm}-([\\w+/=]+)`).exec(integrity ?? "")?.[1];
    if (base64) return { algorithm, hex: Buffer.from(base64, "base64").toString("hex") };
  }
  return shasum ? { algorithm: "sha1", hex: shasum.toLowerCase() } : undefined;
}

export function npmRegistry(name: string, machine: Machine): Result<Registry> {
  const settings = npmSettings(name, machine);
  if (!settings.ok) return settings;
  const { base, access } = settings.value;
  const { host } = new URL(base);

  function releaseOf([version, described]: [string, unknown]): Release[] {
    const { data } = Version.safeParse(described);
    if (data === undefined || exactVersion("npm", version) === undefined || !URL.canParse(data.dist.tarball, base))
      return [];
    // As npm does, since a mirror often leaves the public registry's address in its documents.
    const url = new URL(
      data.dist.tarball.replace(PUBLIC_NPM, () => base),
      base,
    ).href;
    const isForOtherEngine = inRange("npm", process.versions.node, data.engines?.node) === "no";
    const fileName = `${name.replace("@", "").replace("/", "-")}-${version}.tgz`;
    return [
      {
        version,
        url,
        fileName,
        digest: digestOf(data.dist),
        withdrawn: data.deprecated || undefined,
        isForOtherEngine,
        hasShrinkwrap: data._hasShrinkwrap,
        requirements: () => npmRequirements(described),
      },
    ];
  }

  return ok({
    address: base,
    access,
    async list(get) {
      const page = await get(base + name.replace("/", "%2f"), ABBREVIATED);
      if (!page.ok) return page;
      if (page.value === undefined) return fail(notListed(name, [host]));
      const { data } = Packument.safeParse(jsonOrNothing(page.value.bytes.toString()));
      if (data === undefined) return fail(notAListing(name, host));
      const releases = Object.entries(data.versions).flatMap(releaseOf);
      if (releases.length === 0)
        return fail(Object.keys(data.versions).length > 0 ? notAListing(name, host) : notListed(name, [host]));
      releases.sort((a, b) => compareVersions("npm", a.version, b.version) ?? 0);
      return ok({ host, releases, tags: data["dist-tags"] });
    },
  });
}
