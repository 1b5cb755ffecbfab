import { isComponent, KINDS, SUBJECT_KINDS } from "../../../shared/kinds.ts";
import { isAtLeast } from "../../../shared/severity.ts";
import { counted } from "../../../shared/text/words.ts";
import { entriesOf, failsScan, type Report } from "../../report/model.ts";

export const NOT_CHECKED =
  "defwatch could not check this machine's MCP servers and skills. Run `defwatch` in a terminal to see why.";

/** A model may read this, so it holds only counts: even a server's name is someone else's text. */
export function hookMessage(report: Report): string | undefined {
  // Without its history a scan takes everything for new, and sees no change.
  const hasHistory = !report.comparison && entriesOf(report).every(({ installation }) => installation !== null);
  if (!hasHistory) return NOT_CHECKED;
  const open = report.changes.filter(failsScan);
  const added = new Set(open.filter(({ itemKind, subject }) => itemKind === subject.kind).map((c) => c.installation));
  const arrivals = entriesOf(report).filter(({ isNew, installation }) => isNew || added.has(installation ?? ""));
  const counts: [number, string][] = [
    // A new memory file or command is ordinary work, and counts below if it is more.
    ...SUBJECT_KINDS.filter((kind) => !isComponent(kind)).map((kind): [number, string] => [
      arrivals.filter((entry) => entry.kind === kind).length,
      `new ${KINDS[kind].title}`,
    ]),
    [
      open.filter(({ itemKind, subject }) => itemKind !== subject.kind || isComponent(itemKind)).length,
      "unreviewed change",
    ],
    [report.findings.filter(({ severity }) => isAtLeast(severity, "high")).length, "serious finding"],
    [report.blocked.length, "blocked item"],
    [report.failures.filter(({ byChoice }) => !byChoice).length, "unchecked item"],
  ];
  const found = counts.flatMap(([count, noun]) => (count > 0 ? [counted(count, noun)] : []));
  return found.length > 0 ? `defwatch found ${found.join(", ")}. Run \`defwatch\` in a terminal to review.` : undefined;
}
