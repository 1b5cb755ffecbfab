// The skills, hooks, rules and server entries that a package holds, found and judged as in any scanned folder.
import type { BanInForce } from "../../shared/wire/package-check.ts";
import type { Context } from "../context.ts";
import { ownAccount } from "../discovery/accounts.ts";
import { startSurvey } from "../discovery/survey.ts";
import { discoverEntries, readPackageFolder } from "../discovery/targets/archive.ts";
import type { Discovery } from "../discovery/types.ts";
import { compareWith, match } from "../gate/pairs.ts";
import { reportOn } from "../gate/report.ts";
import { redactCollection } from "../redact/collection.ts";
import type { Report } from "../report/model.ts";
import type { WorkerClient } from "../send/client.ts";
import { whileShowing } from "../terminal/progress.ts";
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

/** `bans` are those for which a scan would block them, once they are installed. */
export type Contents = { report: Report; bans: BanInForce[] };

/** Undefined if it holds none. */
export async function contentsOf(
  context: Context,
  client: WorkerClient,
  { failOn }: CheckInput,
  obtained: Obtained,
): Promise<Contents | undefined> {
  const { servers, skills, failures } = await discovered(context, obtained);
  if (servers.length + skills.length + failures.length === 0) return undefined;
  const raw = { servers: servers.map((found) => ({ found })), skills, sources: [], failures };
  const collection = redactCollection(raw, context.machine);
  const { observations } = collection;
  const compared = await whileShowing(context.stderr, "Analysing…", () =>
    compareWith(client, match(observations, observations), { withBans: true }),
  );
  const comparison = { against: "nothing", ignored: [] as string[] } as const;
  return {
    report: reportOn(compared, { machine: context.machine, collection, failOn, comparison }),
    bans: compared.ok ? compared.value.flatMap(({ verdict }) => verdict.bans ?? []) : [],
  };
}
