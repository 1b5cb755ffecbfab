import { type Meaning, WITHHELD_CHANGED } from "../../../shared/wire/change.ts";
import type { Definition, Revisions } from "../../../shared/wire/definition.ts";
import { listed, medium } from "./change.ts";

const revisionsOf = ({ kind, body }: Definition): Revisions =>
  ((kind === "launch" || kind === "file") && body.withheld) || {};

export function withheldMeanings(before: Definition, after: Definition): Meaning[] {
  const [was, is] = [revisionsOf(before), revisionsOf(after)];
  const slots = Object.keys({ ...was, ...is }).filter((slot) => was[slot] !== is[slot]);
  if (slots.length === 0) return [];
  const named = slots.filter((slot) => slot !== "content");
  const where = named.length === 0 ? "" : ` (${listed(named)})`;
  return [medium(WITHHELD_CHANGED, `A withheld value changed${where}. Read it on the device, since it was not sent.`)];
}
