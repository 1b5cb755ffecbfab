import type { Detection } from "../../shared/wire/finding.ts";
import type { Installation } from "../../shared/wire/installation.ts";
import type { Deps } from "../deps.ts";
import type { DecisionsInForce } from "../history/decisions.ts";
import { idOf } from "../history/fingerprint/identity.ts";
import { isHigh, type NewChange } from "../history/review.ts";
import { type NewAlert, raisedAmong } from "../store/queries/alerts.ts";
import type { Assessed } from "../store/queries/finding-lists.ts";

export type Assessment = { hostname: string; assessed: Assessed[]; changes: NewChange[]; inForce: DecisionsInForce };

/**
 * One alert for a harmful definition of a subject, however many rules it trips and however many devices have it. It
 * names the subject by its id, since the first device could call it anything.
 */
const idFor = (kind: "rug-pull" | "high-finding", subject: string, fingerprint: string): Promise<string> =>
  idOf(kind, subject, fingerprint);

function detailsOf({ device, subject }: Installation, hostname: string, found: Detection): Partial<NewAlert> {
  const { item, fingerprint, rule, evidence } = found;
  return { device: { id: device, hostname }, subject, item, fingerprint, rule, evidence };
}

async function rugPulls({ hostname, changes, inForce }: Assessment): Promise<NewAlert[]> {
  const alerts: NewAlert[] = [];
  for (const { installation, review } of changes.filter((change) => change.review.rugPull)) {
    const worst = review.brought.find((found) => isHigh(found) && !inForce.suppresses(installation.subject, found));
    if (worst === undefined) continue;
    alerts.push({
      id: await idFor("rug-pull", installation.subject, worst.fingerprint),
      kind: "rug-pull",
      severity: "critical",
      summary: `The ${installation.kind} "${installation.subject}" changed after it was installed, and its ${worst.itemKind} "${worst.item}" now has a finding: ${worst.title}.`,
      next: `Read the change, then block or approve it: defwatch admin reviews ${review.review}`,
      ...detailsOf(installation, hostname, worst),
      review: review.review,
    });
  }
  return alerts;
}

/** `asRugPull` is the id of the rug-pull alert for the same definition, which makes this alert redundant. */
type HighFinding = { alert: NewAlert; asRugPull: string };

async function highFindings({ hostname, assessed, inForce }: Assessment): Promise<HighFinding[]> {
  const alerts: HighFinding[] = [];
  for (const { record, findings } of assessed) {
    const { kind, subject } = record.installation;
    // Findings of low confidence are hidden from a scan's report too. An advisory has an alert of its own.
    for (const found of findings.filter(
      (f) => isHigh(f) && !f.advisories && f.confidence !== "low" && !inForce.suppresses(subject, f),
    )) {
      const alert: NewAlert = {
        id: await idFor("high-finding", subject, found.fingerprint),
        kind: "high-finding",
        severity: found.severity,
        summary: `The ${found.itemKind} "${found.item}" of the ${kind} "${subject}" has a finding: ${found.title}.`,
        next: `See which devices have it: defwatch admin find --fingerprint ${found.fingerprint.slice(0, 16)}`,
        ...detailsOf(record.installation, hostname, found),
      };
      alerts.push({ alert, asRugPull: await idFor("rug-pull", subject, found.fingerprint) });
    }
  }
  return alerts;
}

/** The new alerts for a device's findings and changes. With no high finding, the store is not read. */
export async function findingAlerts(deps: Deps, assessment: Assessment): Promise<NewAlert[]> {
  const [pulls, highs] = [await rugPulls(assessment), await highFindings(assessment)];
  const pullIds = pulls.map(({ id }) => id);
  const raised = await raisedAmong(deps, [
    ...pullIds,
    ...highs.flatMap(({ alert, asRugPull }) => [alert.id, asRugPull]),
  ]);
  const told = new Set([...raised, ...pullIds]);
  const untold = highs.filter(({ asRugPull }) => !told.has(asRugPull)).map(({ alert }) => alert);
  return [...pulls, ...untold].filter(({ id }) => !raised.has(id));
}
