import * as z from "zod";
import { fail, failure, ok } from "../../../shared/failure.ts";
import { RuleInfo } from "../../../shared/wire/finding.ts";
import { EXIT } from "../../report/exit-code.ts";
import { drawRule, drawRules } from "../../report/rules.ts";
import { someOf } from "../../terminal/words.ts";
import { workerAction } from "../worker-action.ts";

const RuleList = z.object({ rules: z.array(RuleInfo) });

export const explain = workerAction<{ rule?: string }>(async (context, { rule: id }, client) => {
  const listed = await client.get("/v1/rules", RuleList);
  if (!listed.ok) return listed;
  const { rules } = listed.value;
  if (id === undefined) {
    context.print({ rules }, (style) => [drawRules(rules, style)]);
    return ok(EXIT.clean);
  }

  const rule = rules.find((candidate) => candidate.id === id);
  if (rule === undefined) {
    const words = id.toLowerCase().split(/[-_ ]/);
    const similar = rules.map((one) => one.id).filter((other) => other.split("-").some((word) => words.includes(word)));
    const guess = similar.length > 0 ? `Did you mean ${someOf(similar, 3)}? ` : "";
    return fail(failure("not-found", `There is no rule named ${id}.`, `${guess}\`defwatch explain\` lists them all.`));
  }
  context.print(rule, (style) => drawRule(rule, style));
  return ok(EXIT.clean);
});
