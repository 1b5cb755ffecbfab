// The skills, hooks, rules and server entries that a package holds, found and judged as in any scanned folder.
import { uniqueBy } from "../../shared/data/collections.ts";
import { LIMITS } from "../../shared/limits.ts";
import { packageKey } from "../../shared/packages/name.ts";
import { packagesOfLaunch, packagesOfText } from "../../shared/packages/named.ts";
import type { Definition } from "../../shared/wire/definition.ts";
import type { Needed } from "../../shared/wire/package-check.ts";
import type { Context } from "../context.ts";
import { ownAccount } from "../discovery/accounts.ts";
import { startSurvey } from "../discovery/survey.ts";
import { discoverEntries, readPackageFolder } from "../discovery/targets/archive.ts";
import type { Discovery } from "../discovery/types.ts";
import { analyseAlone } from "../gate/index.ts";
import { redactCollection } from "../redact/collection.ts";
import type { Report } from "../report/model.ts";
import type { CheckInput } from "./input.ts";
import type { Obtained } from "./obtain.ts";

/** Every location of an agent's has one of these in its path, so most packages need not be written to disk. */
const MAY_BE_OBEYED =
  /(?:^|\/)(?:\.[^/]+\/|\.\w*rules$|\.?[\w.-]*(?:mcp|config|manifest|plugin|extension|claude|code)[\w.-]*$(?<=json[c5]?|workspace))|(?<!readme|changelog|license)\.mdc?$/i;

async function discovered({ machine }: Context, { name, path, entries }: Obtained): Promise<Discovery> {
  const [survey, account] = [startSurvey(machine, true), ownAccount(machine)];
  if (!entries.some((entry) => MAY_BE_OBEYED.test(entry.path))) return survey.result;
  if (path === undefined) return discoverEntries(survey, account, `${name}.pkg`, entries);
  await readPackageFolder(survey, account, path);
  return survey.result;
}

function fetchedBy({ kind, body }: Definition): Needed[] {
  const named = kind === "launch" ? packagesOfLaunch(body) : kind === "file" ? packagesOfText(body.text ?? "") : [];
  return named.flatMap(({ ecosystem, name, version: range }) =>
    ecosystem === "oci" || name.length + (range?.length ?? 0) > LIMITS.nameLength ? [] : { ecosystem, name, range },
  );
}

/** `fetched` are the packages that their commands name. An analysis without history applies no ban to those. */
export type Contents = { report: Report; fetched: Needed[] };

/** Undefined if it holds none. */
export async function contentsOf(
  context: Context,
  input: CheckInput,
  obtained: Obtained,
): Promise<Contents | undefined> {
  const { servers, skills, failures } = await discovered(context, obtained);
  if (servers.length + skills.length + failures.length === 0) return undefined;
  const raw = { servers: servers.map((found) => ({ found })), skills, sources: [], failures };
  const collection = redactCollection(raw, context.machine);
  const named = collection.observations.flatMap(({ definitions }) => definitions).flatMap(fetchedBy);
  const fetched = uniqueBy(named, (each) => `${packageKey(each)} ${each.range}`);
  return { report: await analyseAlone(context, input, collection), fetched };
}
