import { pageBudget } from "../../../shared/diff/lines.ts";
import { capitalised, isNameless, itemNoun } from "../../../shared/text/words.ts";
import type { Page } from "../../store/page.ts";
import type { ItemComparison } from "../data/comparison.ts";
import { definitionLink } from "../paths.ts";
import { brief } from "../words.ts";
import { Diff } from "./diff.tsx";
import { Icon } from "./icons.tsx";
import { Card, Hash } from "./parts.tsx";
import { Pager } from "./table.tsx";

export const itemTitle = ({ kind, name }: { kind: string; name: string }): string =>
  `${capitalised(itemNoun(kind))}${isNameless(kind) ? "" : ` ${brief(name)}`}`;

function Sides({ before, after, subject }: Pick<ItemComparison, "before" | "after"> & { subject?: string }) {
  const side = (fingerprint: string | undefined, absence: string) =>
    fingerprint ? (
      <a href={definitionLink(fingerprint, subject)}>
        <Hash value={fingerprint} />
      </a>
    ) : (
      absence
    );
  if (before === after) return <>{side(after, "")}</>;
  return (
    <>
      {side(before, "new")} <Icon name="arrow" /> {side(after, "removed")}
    </>
  );
}

/** A card for each definition. They share one budget, which bounds the time and size of the page. */
export function Comparison({ page, subject }: { page: Page<ItemComparison>; subject?: string }) {
  const budget = pageBudget();
  return (
    <>
      {page.items.map(({ item, before, after, fields }) => (
        <Card title={itemTitle(item)} aside={<Sides before={before} after={after} subject={subject} />}>
          <Diff fields={fields} budget={budget} />
        </Card>
      ))}
      <Pager next={page.nextCursor} />
    </>
  );
}
