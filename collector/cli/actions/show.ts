import * as z from "zod";
import { fail, failure, ok, type Result } from "../../../shared/failure.ts";
import { DefinitionKind, SubjectKind } from "../../../shared/kinds.ts";
import { visible } from "../../../shared/text/visible.ts";
import { Fingerprint, Item } from "../../../shared/wire/definition.ts";
import { EXIT } from "../../report/exit-code.ts";
import { formatJson } from "../../report/formats/json.ts";
import type { WorkerClient } from "../../send/client.ts";
import { recentHistory } from "../../send/queries.ts";
import { indented, table } from "../../terminal/layout.ts";
import type { Style } from "../../terminal/style.ts";
import { itemTitle } from "../../terminal/words.ts";
import { workerAction } from "../worker-action.ts";

const StoredDefinition = z.object({
  fingerprint: Fingerprint,
  kind: DefinitionKind,
  name: z.string(),
  body: z.unknown(),
});
const StoredManifest = z.object({ fingerprint: Fingerprint, kind: SubjectKind, items: z.array(Item) });
const TextBody = z.object({ text: z.string() });

/** Reports shorten fingerprints, and the worker takes only whole ones. */
async function completed(client: WorkerClient, prefix: string): Promise<Result<string>> {
  if (Fingerprint.safeParse(prefix).success) return ok(prefix);
  const timeline = await recentHistory(client);
  if (!timeline.ok) return timeline;
  const { versions, changes } = timeline.value;
  const known = [
    ...versions.map(({ fingerprint }) => fingerprint),
    ...changes.flatMap(({ before, after }) => [before, after]),
  ];
  const [match, other] = new Set(known.filter((fingerprint) => fingerprint?.startsWith(prefix)));
  if (match && !other) return ok(match);
  const message = `${match ? "More than one" : "No"} fingerprint in the recent history starts with ${prefix}.`;
  return fail(failure("not-found", message, "Give all 64 digits, as --json prints them."));
}

function drawDefinition({ kind, name, body }: z.infer<typeof StoredDefinition>, style: Style): string[][] {
  const text = kind === "file" || kind === "instructions" ? TextBody.safeParse(body).data?.text : undefined;
  const lines = visible(text ?? formatJson(body), { keepNewlines: true })
    .trimEnd()
    .split("\n");
  return [[style.paint("bold", visible(itemTitle(kind, name)))], indented(lines)];
}

export const show = workerAction<{ fingerprint: string }>(async (context, input, client) => {
  const fingerprint = await completed(client, input.fingerprint);
  if (!fingerprint.ok) return fingerprint;
  const definition = await client.get(`/v1/definitions/${fingerprint.value}`, StoredDefinition);
  if (definition.ok) {
    context.print(definition.value, (style) => drawDefinition(definition.value, style));
    return ok(EXIT.clean);
  }
  if (definition.failure.code !== "not-found") return definition;

  const manifest = await client.get(`/v1/manifests/${fingerprint.value}`, StoredManifest);
  if (!manifest.ok) return manifest.failure.code === "not-found" ? definition : manifest;
  const rows = manifest.value.items.map((item) => [item.fingerprint, itemTitle(item.kind, item.name)]);
  context.print(manifest.value, (style) => [
    [style.paint("bold", `This version of the ${manifest.value.kind} holds:`), ...table(rows, style, 2)],
  ]);
  return ok(EXIT.clean);
});
