import { fail, failure, ok, type Result } from "../../shared/failure.ts";
import type { Fingerprinted } from "../analysis/engine/types.ts";
import type { Deps } from "../deps.ts";
import type { Manifest } from "../history/fingerprint/manifest.ts";
import { ContentStore } from "../store/queries/content.ts";
import { shownByDevice } from "../store/queries/manifests.ts";

const unknown = (what: string, fingerprint: string): Result<never> =>
  fail(
    failure(
      "not-found",
      `No ${what} has the fingerprint ${fingerprint}.`,
      "Take a fingerprint from a change, a finding or an installation.",
    ),
  );

/** With a `device`, only what that device itself has shown can be read. */
const mayRead = async (deps: Deps, device: string | undefined, fingerprint: string): Promise<boolean> =>
  device === undefined || (await shownByDevice(deps.store, device, [fingerprint])).length > 0;

export async function getDefinition(deps: Deps, fingerprint: string, device?: string): Promise<Result<Fingerprinted>> {
  const contents = new ContentStore(deps);
  const isStored = (await contents.loadDefinitions([fingerprint])).length === 0;

  return isStored && (await mayRead(deps, device, fingerprint))
    ? ok(contents.definition(fingerprint))
    : unknown("definition", fingerprint);
}

export async function getManifest(deps: Deps, fingerprint: string, device?: string): Promise<Result<Manifest>> {
  const contents = new ContentStore(deps);
  const isStored = (await contents.loadManifests([fingerprint])).length === 0;
  return isStored && (await mayRead(deps, device, fingerprint))
    ? ok(contents.manifest(fingerprint))
    : unknown("manifest", fingerprint);
}
