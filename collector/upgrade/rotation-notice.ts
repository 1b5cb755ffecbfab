import { existsSync } from "node:fs";
import { ok } from "../../shared/failure.ts";
import { visible } from "../../shared/text/visible.ts";
import { AlertPage } from "../../shared/wire/alerts.ts";
import type { Context } from "../context.ts";
import type { WorkerClient } from "../send/client.ts";
import { withConnection } from "../send/connection.ts";
import type { WorkerFlags } from "../settings/flags.ts";
import { chooseWorker } from "../settings/worker-choice.ts";
import { page, paragraph } from "../terminal/layout.ts";
import { hasUntoldSecrets, noteUpgrade } from "./index.ts";

const SHOWN = 20;

/** Says on stderr which secrets the worker has removed from its history. Gives false if it could not be asked. */
export async function showWhatToRotate({ stderr }: Context, client: WorkerClient): Promise<boolean> {
  const answer = await client.get("/v1/alerts", AlertPage, { kind: "exposed-secret", limit: String(SHOWN) });
  if (!answer.ok || answer.value.alerts.length === 0) return answer.ok;
  const sentences = [
    "An earlier defwatch let secrets into its history. They are now removed, but older backups may hold them.",
    ...answer.value.alerts.map(({ summary }) => visible(summary)),
    "To see the whole list again: defwatch admin alerts --kind exposed-secret",
  ];
  stderr.write(page(sentences.map((sentence) => paragraph(sentence, stderr.style.width))));
  return true;
}

/** Shows the list once after an upgrade, since a user of the built-in worker may never look at its alerts. */
export async function showWhatToRotateOnce(context: Context, flags: WorkerFlags): Promise<void> {
  if (!hasUntoldSecrets(context.stateFolder)) return;
  const choice = chooseWorker(context, flags);
  if (!choice.ok || choice.value.kind !== "embedded" || !existsSync(choice.value.file)) return;
  const shown = await withConnection(context, choice.value, flags, async (client) =>
    ok(await showWhatToRotate(context, client)),
  );
  if (shown.ok && shown.value) noteUpgrade(context.stateFolder, false);
}
