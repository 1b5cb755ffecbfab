import { ok } from "../../../shared/failure.ts";
import { Decision } from "../../../shared/wire/decision.ts";
import { EXIT } from "../../report/exit-code.ts";
import { drawDecisions, type SubjectNames, subjectNames } from "../../report/timeline.ts";
import type { WorkerClient } from "../../send/client.ts";
import { decisions, recentHistory } from "../../send/queries.ts";
import { workerAction } from "../worker-action.ts";
import { tellProxies } from "./decide.ts";

/** Names only make a list easier to read, so it is printed without them if they cannot be had. */
async function namesFrom(client: WorkerClient): Promise<SubjectNames> {
  const history = await recentHistory(client);
  return subjectNames(history.ok ? history.value.versions : []);
}

export const listDecisions = workerAction(async (context, _input, client) => {
  const all = await decisions(client);
  if (!all.ok) return all;
  await tellProxies(context, client, all.value);
  const names = await namesFrom(client);
  context.print({ decisions: all.value }, (style) => [
    all.value.length > 0
      ? drawDecisions(all.value, style, names)
      : ["Nothing has been approved, suppressed or blocked."],
  ]);
  return ok(EXIT.clean);
});

export const revoke = workerAction<{ id: string }>(async (context, { id }, client) => {
  const revoked = await client.delete(`/v1/decisions/${encodeURIComponent(id)}`, Decision);
  if (!revoked.ok) return revoked;
  await tellProxies(context, client, [revoked.value]);
  const names = await namesFrom(client);
  context.print(revoked.value, (style) => [["Revoked:", ...drawDecisions([revoked.value], style, names)]]);
  return ok(EXIT.clean);
});
