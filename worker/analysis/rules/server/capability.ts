import { type Capability, toolCapabilities } from "../../capabilities/tools.ts";
import { hitOnName, listed } from "../../engine/names.ts";
import type { Rule } from "../../engine/rule.ts";
import { toolsAmong } from "../../engine/tools.ts";

/** One finding for the whole server: medium if some tool clearly has the capability, otherwise low. */
export const toolsWith =
  (capability: Capability): Rule["find"] =>
  ({ definitions }) => {
    const able = toolsAmong(definitions).filter(({ body }) => toolCapabilities(body)[capability] !== undefined);
    // The order of a listing must not decide which tool the finding belongs to.
    able.sort((a, b) => (a.name < b.name ? -1 : 1));
    const clear = able.find(({ body }) => toolCapabilities(body)[capability] === "clear");
    const example = clear ?? able[0];
    if (example === undefined) return [];
    return [{ ...hitOnName(example, listed(able.map(({ name }) => name))), severity: clear ? "medium" : "low" }];
  };
