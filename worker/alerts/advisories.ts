// One alert for an advisory, however many devices have the package and whichever of its ids arrives first.
import { KINDS } from "../../shared/kinds.ts";
import { packageKey } from "../../shared/packages/name.ts";
import type { Advisory } from "../../shared/wire/advisory.ts";
import type { Alert } from "../../shared/wire/alerts.ts";
import type { Advice } from "../advisories/advise.ts";
import { FLAWED, MALICIOUS } from "../advisories/rules.ts";
import type { Deps } from "../deps.ts";
import { idOf } from "../history/fingerprint/identity.ts";
import type { InstallationRecord } from "../history/record.ts";
import { type NewAlert, raisedAmong } from "../store/queries/alerts.ts";

const alertId = (id: string): Promise<string> => idOf("advisory", id);

/** Those that have no alert yet, under any of their ids. With none given, the store is not read. */
export async function withoutAlert<T extends { advisory: Advisory }>(deps: Deps, cases: T[]): Promise<T[]> {
  const ids = await Promise.all(
    cases.map(({ advisory: { id, aliases } }) => Promise.all([id, ...aliases].map(alertId))),
  );
  const raised = await raisedAmong(deps, ids.flat());
  return cases.filter((_, at) => !ids[at]?.some((id) => raised.has(id)));
}

/** `who` is a sentence that says which devices have it. */
export async function advisoryAlert(
  advisory: Advisory,
  who: string,
  first: Pick<Alert, "device" | "subject">,
): Promise<NewAlert> {
  const { id, isMalware, summary } = advisory;
  const { severity, id: rule } = isMalware ? MALICIOUS : FLAWED;
  const what = `${isMalware ? "malware" : "a serious flaw"} in ${packageKey(advisory)}${summary === "" ? "" : ` (${summary})`}`;
  return {
    ...{ id: await alertId(id), kind: "advisory", severity, rule, evidence: id, ...first },
    summary: `${id} reports ${what}. ${who}`,
    next: `See who has it, who had it, and the credentials that it could reach: defwatch admin find --advisory ${id}`,
  };
}

/** For what a scan finds before any replay has: a device that installs what an advisory already named. */
export async function alertsOnArrival(
  deps: Deps,
  hostname: string,
  records: InstallationRecord[],
  advice: Map<string, Advice>,
): Promise<NewAlert[]> {
  const cases = records.flatMap(({ installation }) =>
    (advice.get(installation.id)?.serious ?? []).map((match) => ({ ...match, installation })),
  );
  return Promise.all(
    (await withoutAlert(deps, cases)).map(({ advisory, isCertain, installation: { device, kind, subject } }) =>
      advisoryAlert(
        advisory,
        `The ${KINDS[kind].noun} "${subject}" ${isCertain ? "has it" : "may run it, in an unknown version"}.`,
        { device: { id: device, hostname }, subject },
      ),
    ),
  );
}
