// A server has other neighbours on each device. Most never speak of another's tools, so the rules about neighbours can
// be shown a sketch of them that is made once, in place of their text.
import { toolCapabilities } from "./capabilities/tools.ts";
import { piecesOf } from "./engine/pieces.ts";
import { toolsAmong } from "./engine/tools.ts";
import type { Fingerprinted } from "./engine/types.ts";
import { foreignNamesIn, ownNamesOf, type SketchedTool } from "./rules/agent/support.ts";

/** `mentions` are the names in its text that could be those of a neighbour's tools, in lower case. */
export type Sketch = { tools: SketchedTool[]; mentions: string[] };

/** Each step does a bounded amount of work, and the last hands the sketch to `take`. */
export function* sketchInPieces(all: Fingerprinted[], take: (sketch: Sketch) => void): Generator<never[]> {
  const definitions = all.filter(({ kind }) => kind !== "launch");
  const [own, mentions] = [ownNamesOf(definitions), new Set<string>()];
  let isFirst = true;
  for (const piece of piecesOf(definitions)) {
    if (!isFirst) yield [];
    isFirst = false;
    for (const field of piece) for (const name of foreignNamesIn(field, own)) mentions.add(name);
  }
  const tools = toolsAmong(definitions).map(
    ({ name, fingerprint, body }): SketchedTool => ({
      kind: "tool",
      name,
      fingerprint,
      body: null,
      capabilities: toolCapabilities(body),
    }),
  );
  // A copy, since a name that is cut from a text keeps the whole text in memory.
  take({ tools, mentions: structuredClone([...mentions]) });
}
