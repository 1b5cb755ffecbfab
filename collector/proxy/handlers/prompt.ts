import { fieldOf, objectAt } from "../../../shared/data/json-fields.ts";
import type { Definition } from "../../../shared/wire/definition.ts";
import { withoutEchoes } from "../../inspect/echoes.ts";
import type { Verdict } from "../../verdicts/verdict.ts";
import type { Guard, Handler } from "../guard.ts";
import type { Request } from "../messages.ts";
import { ANSWER_WITHHELD, refusal } from "../refusals.ts";
import { offers } from "../session.ts";
import { isAdmitted } from "./admission.ts";
import { checkedReply, targetOf } from "./answers.ts";
import { PROMPTS, readAgain } from "./lists.ts";

/** A shorter argument cannot be told from the server's own words, and taking it out could break up an instruction. */
const SHORTEST_ARGUMENT = 16;
const FLAGGED_RESULTS_HELD = 20;

/** What the user typed is not the server's doing, and is neither analysed nor stored. */
function withoutArguments(result: unknown, { params }: Request): unknown {
  const typed = Object.values(objectAt(params, "arguments")).filter(
    (value): value is string => typeof value === "string" && value.length >= SHORTEST_ARGUMENT,
  );
  return withoutEchoes(result, typed);
}

/** Results vary honestly, so only one with a high finding enters history, where it can be reviewed. */
async function checkResult(guard: Guard, request: Request, raw: unknown): Promise<Verdict> {
  const { catalog, checker, session } = guard;
  const [name, result] = [targetOf(request), withoutArguments(raw, request) ?? null];
  const screened = await checker.screen(result, true);
  if (screened.state !== "finding") return screened;

  const definition: Definition = { kind: "promptResult", body: { name, result } };
  const others = catalog.held("promptResult").filter(({ body }) => fieldOf(body, "name") !== name);
  const definitions = [...others.slice(1 - FLAGGED_RESULTS_HELD), definition];
  await catalog.update(new Map([["promptResult", { definitions, failures: [] }]]), session.calls);
  await catalog.recheck(true);
  // Only history knows whether the user has suppressed the finding.
  return catalog.verdictOn(definition) ?? screened;
}

export const getPrompt: Handler = async (guard, { request, forward }) => {
  const { catalog, session, relister, notes, isObserving } = guard;
  if (!isObserving) await relister.caughtUp();
  if (!isObserving && offers(session, "prompts") && !catalog.has("prompt")) await readAgain(guard, PROMPTS);
  if (!(await isAdmitted(guard, request, "prompt"))) return refusal(request);

  const reply = await checkedReply(guard, request, await forward());
  if (reply.error) return reply;
  const isClear = checkResult(guard, request, reply.result).then((verdict) => {
    if (verdict.state !== "clear") notes.withheld(`the result of the prompt ${targetOf(request)}`, verdict);
    return verdict.state === "clear";
  });
  return isObserving || (await isClear) ? reply : refusal(request, ANSWER_WITHHELD);
};
