import { groupBy, groupsOf } from "../../../shared/data/collections.ts";
import { counted, itemNoun } from "../../../shared/text/words.ts";
import type { Change } from "../../../shared/wire/change.ts";
import { paragraph } from "../../terminal/layout.ts";
import type { Style } from "../../terminal/style.ts";
import { itemTitle, someOf } from "../../terminal/words.ts";
import { SIGN_INK } from "../text-diff.ts";
import { type Edit, type EditGroup, foldChanges } from "./edits.ts";

const NAMED_IN_HEADING = 3;
const INDENT = 6;

/** Every row carries its sign, so scanned text cannot pass for a row of its own. */
const drawRows = (sign: Edit["sign"], text: string, style: Style): string[] =>
  paragraph(text, style.width - INDENT).map((row, index) =>
    style.paint(SIGN_INK[sign], `    ${index === 0 ? sign : " "} ${row}`),
  );

function drawEdits(edits: Edit[], style: Style): string[] {
  const places = [...groupBy(edits, ({ place }) => place).values()].flatMap((own) => groupsOf(own, ({ sign }) => sign));
  const isBare = (own: Edit[]): boolean => own.every(({ text }) => text === "");
  const bare = groupsOf(places.filter(isBare).flat(), ({ sign }) => sign);
  return [
    ...places
      .filter((own) => !isBare(own))
      .flatMap((own) => {
        const [{ sign, place }] = own;
        const texts = own.flatMap(({ text }) => text || []);
        return drawRows(
          sign,
          `${place === "" ? "" : `${place.replace(/^\[(.*)\]$/, "($1)")}: `}${texts.join(" ")}`,
          style,
        );
      }),
    ...bare.flatMap((own) => drawRows(own[0].sign, `takes ${own.map(({ place }) => place).join(", ")}`, style)),
  ];
}

function headingOf({ changes, formerName }: EditGroup): string {
  const [{ kind, itemKind, item }] = changes;
  if (changes.length > 1) {
    const names = changes.map((change) => change.item);
    return `${counted(changes.length, itemNoun(itemKind))}: ${someOf(names, NAMED_IN_HEADING)}`;
  }
  if (formerName !== undefined) return `${formerName} → ${item}`;
  return `${kind === "added" ? "new " : ""}${itemKind === "tool" ? item : itemTitle(itemKind, item)}`;
}

const QUIET_VERBS = { removed: "removed", modified: "rearranged", added: "new" };

/** Only what is new, each thing once. What has no words to show is listed by name at the end. */
export function drawFolded(changes: Change[], style: Style): string[] {
  const groups = foldChanges(changes);
  const heading = (text: string): string[] =>
    paragraph(text, style.width - 2).map((row) => `  ${style.paint("bold", row)}`);
  const quiet = groupBy(
    groups.filter(({ edits }) => edits.length === 0),
    ({ changes: [{ kind }], formerName }) => (formerName === undefined ? QUIET_VERBS[kind] : "renamed"),
  );
  const nameOf = ({ changes: [{ item }], formerName }: EditGroup): string =>
    formerName ? `${formerName}→${item}` : item;
  return [
    ...groups.flatMap((group) =>
      group.edits.length === 0 ? [] : [...heading(headingOf(group)), ...drawEdits(group.edits, style)],
    ),
    ...[...quiet].flatMap(([verb, own]) => heading(`${verb}: ${own.map(nameOf).join(", ")}`)),
  ];
}
