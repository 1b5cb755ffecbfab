// The two questions that a check asks of the worker.
import { existsSync } from "node:fs";
import { fail, type Result } from "../../shared/failure.ts";
import { CodeResult, type KnownOfVersion, LookupResult, type Needed } from "../../shared/wire/package-check.ts";
import type { CodeSummary, PackageCode } from "../../shared/wire/package-code.ts";
import type { Context } from "../context.ts";
import { redactPackage } from "../redact/collection.ts";
import { invalidAnswer, type WorkerClient } from "../send/client.ts";
import { withWorker } from "../send/connection.ts";
import type { WorkerFlags } from "../settings/flags.ts";
import { chooseWorker, IN_MEMORY } from "../settings/worker-choice.ts";
import { whileShowing } from "../terminal/progress.ts";
import type { Identity } from "./identity.ts";

/** The history holds the bans and the advisories that were imported, so it is read if there is one. None is started. */
export function withoutHistory<T>(
  context: Context,
  flags: WorkerFlags,
  use: (client: WorkerClient) => Promise<Result<T>>,
): Promise<Result<T>> {
  const choice = chooseWorker(context, flags);
  const isNew = choice.ok && choice.value.kind === "embedded" && !existsSync(choice.value.file);
  return withWorker(context, isNew ? { ...flags, db: IN_MEMORY } : flags, use);
}

/** Gives one answer for each of `versions`. */
export async function lookUp(
  client: WorkerClient,
  { ecosystem, name }: Identity,
  versions: string[],
  dependencies: Needed[] = [],
): Promise<Result<LookupResult>> {
  const answer = await client.post("/v1/packages/lookup", LookupResult, { ecosystem, name, versions, dependencies });
  const isWhole = !answer.ok || answer.value.versions.length === versions.length;
  return isWhole ? answer : fail(invalidAnswer(client.url, "did not answer for every version"));
}

/** Known malware is not even downloaded, and nor is what an admin has banned. */
export const mustNotBeFetched = ({ advisories, bans }: KnownOfVersion): boolean =>
  bans.length > 0 || advisories.some(({ isMalware }) => isMalware);

export const analyseCode = (
  { machine, stderr }: Context,
  client: WorkerClient,
  code: PackageCode,
  earlier?: CodeSummary,
): Promise<Result<CodeResult>> =>
  whileShowing(stderr, "Analysing…", () =>
    client.post("/v1/packages/analyze", CodeResult, { code: redactPackage(code, machine), earlier }),
  );
