import { groupsOf } from "../../shared/data/collections.ts";
import type { Failure } from "../../shared/failure.ts";
import { visible } from "../../shared/text/visible.ts";
import { indented, labelled, labelledCommand, paragraph } from "../terminal/layout.ts";
import type { Style } from "../terminal/style.ts";
import { someOf } from "../terminal/words.ts";
import type { ReportedFailure } from "./model.ts";

/** What stopped a command. */
export function drawError({ code, message, next }: Failure, style: Style): string[] {
  const tag = visible(`error[${code}]`);
  const [first, ...more] = paragraph(message, Math.max(style.width - tag.length - 1, style.width / 2));
  return [
    `${style.paint(["bold", "red"], tag)} ${first}`,
    ...indented(more, tag.length + 1),
    ...labelled("next", next, style),
  ];
}

const nameOf = ({ subject, line }: ReportedFailure): string =>
  subject.kind === "source" && line !== undefined ? `${subject.name}:${line}` : subject.name;

/** Everything that was not read or not analysed, with its reason. Those with the same reason share an entry. */
export function drawFailures(failures: ReportedFailure[], style: Style): string[][] {
  const groups = groupsOf(failures, ({ code, message, next }) => [code, message, next]);
  return groups
    .toSorted(([left], [right]) => Number(right.byChoice) - Number(left.byChoice))
    .map((group) => {
      const [first] = group;
      if (first.subject.kind === "scan") return drawError(first, style);
      const tag = visible(`${first.byChoice ? "skipped" : "unchecked"}[${first.code}]`);
      const names = someOf(group.map(nameOf), group.length);
      const [firstNames, ...moreNames] = paragraph(names, Math.max(style.width - tag.length - 1, style.width / 2));
      return [
        `${style.paint(first.byChoice ? "dim" : ["bold", "yellow"], tag)} ${firstNames}`,
        ...indented(moreNames, tag.length + 1),
        ...labelled("why", first.message, style),
        ...(first.byChoice ? [] : labelled("next", first.next, style)),
        ...[...new Set(group.flatMap(({ accept }) => accept ?? []))].map((each) => labelledCommand("or", each, style)),
      ];
    });
}
