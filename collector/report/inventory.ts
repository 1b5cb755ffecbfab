import { groupsOf } from "../../shared/data/collections.ts";
import { isByChoice } from "../../shared/failure.ts";
import { hasPart, isComponent, KINDS, singular } from "../../shared/kinds.ts";
import { isAtLeast } from "../../shared/severity.ts";
import { visible } from "../../shared/text/visible.ts";
import { counted, itemNoun, shortFingerprint } from "../../shared/text/words.ts";
import { NO_AGENT } from "../../shared/wire/snapshot.ts";
import { type Cell, table } from "../terminal/layout.ts";
import { type Ink, SEVERITY_INK, type Style } from "../terminal/style.ts";
import { entriesOf, failsScan, type Report, type ReportedEntry } from "./model.ts";

type Verdict = { text: string; ink: Ink };

const OK: Verdict = { text: "ok", ink: "green" };
/** A folder with more skills than this that need no attention gets one line for all of them. */
const LISTED_SKILLS = 5;

export function readVerdict({ status, failures }: Pick<ReportedEntry, "status" | "failures">): Verdict {
  if (status === "inspected") return { text: "read", ink: "dim" };
  return { text: status, ink: failures.every(isByChoice) ? "dim" : "yellow" };
}

function verdictOf(entry: ReportedEntry, report: Report): Verdict {
  const isOwn = ({ installation }: { installation?: string }): boolean => installation === entry.installation;
  if (report.blocked.some(isOwn)) return { text: "blocked", ink: SEVERITY_INK.critical };
  const worst = report.findings.find(isOwn)?.severity;
  if (worst && (isAtLeast(worst, "high") || isAtLeast(worst, report.failOn))) {
    return { text: worst, ink: SEVERITY_INK[worst] };
  }
  if (report.changes.some((change) => isOwn(change) && failsScan(change))) return { text: "changed", ink: "yellow" };
  const hasFailed = report.failures.some(
    ({ code, subject }) => code === "analysis-failed" && subject.name === entry.name,
  );
  return entry.status === "inspected" && entry.installation !== null && !hasFailed ? OK : readVerdict(entry);
}

/** Such as `14 tools, 2 prompts`. */
export function contentsOf({ items, status, failures }: Pick<ReportedEntry, "items" | "status" | "failures">): string {
  const listed = items.filter(({ kind }) => kind !== "launch" && kind !== "promptResult");
  const counts = groupsOf(listed, ({ kind }) => kind).map((same) =>
    same[0].kind === "instructions" ? "instructions" : counted(same.length, itemNoun(same[0].kind)),
  );
  if (counts.length > 0)
    return counts.toSorted((a, b) => Number(b.includes("tool")) - Number(a.includes("tool"))).join(", ");
  return status === "inspected" ? "offers nothing" : (failures[0]?.code.replaceAll("-", " ") ?? "");
}

export function sourceHeading(
  { source, agent, project }: Pick<ReportedEntry, "source" | "agent" | "project">,
  style: Style,
): string {
  const isProjectPlain = project === undefined || source.startsWith(project);
  const notes = [...(agent === NO_AGENT ? [] : [agent]), ...(isProjectPlain ? [] : [`project ${project}`])];
  return (
    style.paint("bold", visible(source)) + style.paint("dim", notes.length > 0 ? `  ${visible(notes.join(", "))}` : "")
  );
}

function rowsOf(entries: ReportedEntry[], report: Report, all: boolean): Cell[][] {
  const checked = entries.map((entry) => ({ entry, verdict: verdictOf(entry, report) }));
  const quiet = new Set(checked.filter(({ entry, verdict }) => hasPart(entry.kind, "file") && verdict === OK));
  const noun = singular(KINDS[entries[0]?.kind ?? "skill"].plural);
  const isFolded = !all && quiet.size > LISTED_SKILLS;
  const rows = checked
    .filter((one) => !(isFolded && quiet.has(one)))
    .map(({ entry, verdict }): Cell[] => [
      verdict,
      entry.name,
      { text: shortFingerprint(entry.fingerprint ?? ""), ink: "dim" },
      {
        text: isComponent(entry.kind) && entry.items.length === 1 ? KINDS[entry.kind].noun : contentsOf(entry),
        ink: "dim",
      },
    ]);
  return isFolded ? [...rows, [OK, counted(quiet.size, rows.length > 0 ? `other ${noun}` : noun), "", ""]] : rows;
}

/** Every server and skill that was found, under the file or folder that holds it. */
export function drawInventory(report: Report, all: boolean, style: Style): string[] {
  const sources = groupsOf(entriesOf(report), ({ user, source, project, kind, agent }) => [
    user,
    source,
    project,
    isComponent(kind) && agent,
  ]).map((entries) => ({
    heading: sourceHeading(entries[0], style),
    rows: rowsOf(entries, report, all),
  }));
  // One table, so that columns line up from one source to the next.
  const lines = table(
    sources.flatMap(({ rows }) => rows),
    style,
    2,
  );
  return sources.flatMap(({ heading, rows }) => [heading, ...lines.splice(0, rows.length)]);
}
