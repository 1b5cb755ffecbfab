import { ok } from "../../../shared/failure.ts";
import { Timeline } from "../../../shared/wire/installation.ts";
import { EXIT } from "../../report/exit-code.ts";
import { drawTimeline } from "../../report/timeline.ts";
import type { Filter } from "../../send/queries.ts";
import { workerAction } from "../worker-action.ts";

export const history = workerAction<Filter & { limit?: number }>(async (context, { name, device, limit }, client) => {
  const timeline = await client.get("/v1/history", Timeline, { name, device, limit });
  if (!timeline.ok) return timeline;
  context.print(timeline.value, (style) => {
    const lines = drawTimeline(timeline.value, style);
    return [
      timeline.value.truncated ? [style.paint("dim", "There are older entries: name a server, or raise --limit.")] : [],
      lines.length > 0 ? lines : ["Nothing has been recorded yet. Run `defwatch scan`."],
    ];
  });
  return ok(EXIT.clean);
});
