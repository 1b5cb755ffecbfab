import { isMap, isNode, isScalar, LineCounter, parseDocument, visit } from "yaml";
import { isLargerThan } from "../../../shared/data/measure-json.ts";
import { ok, overLimit } from "../../../shared/failure.ts";
import { inMib } from "../../../shared/limits.ts";
import { DISCOVERY_LIMITS } from "../limits.ts";
import { type EntryPath, type Parsed, syntaxError, TOO_DEEP, tooLargeFor } from "./document.ts";

const MOST_ALIASES = 1_000;
const DEEP_RUN = new RegExp(`(?:[[{] ?|[-?] ){${DISCOVERY_LIMITS.configDepth + 1}}`);

const expandsOver = (limit: string | number): Parsed => ({
  ok: false,
  failure: overLimit(`The file's aliases expand over the limit of ${limit}, so it was not read.`),
});

export function parseYaml(text: string): Parsed {
  if (text.length > DISCOVERY_LIMITS.slowFormatBytes) return tooLargeFor("YAML");
  if (DEEP_RUN.test(text)) return TOO_DEEP;
  const lineCounter = new LineCounter();
  const document = parseDocument(text, {
    lineCounter,
    merge: true,
    uniqueKeys: false,
    prettyErrors: false,
    logLevel: "silent",
  });
  const [mistake] = document.errors;
  if (mistake?.code === "RESOURCE_EXHAUSTION") return TOO_DEEP;
  if (mistake !== undefined) {
    const { line, col } = lineCounter.linePos(mistake.pos[0]);
    return syntaxError("YAML", text, line, col);
  }

  const lineOf = (path: EntryPath): number | undefined => {
    const parent = document.getIn(path.slice(0, -1), true);
    const node = isMap(parent)
      ? parent.items.findLast(({ key }) => isScalar(key) && String(key.value) === path.at(-1))?.key
      : document.getIn(path, true);
    return isNode(node) && node.range ? lineCounter.linePos(node.range[0]).line : undefined;
  };
  try {
    visit(document, {
      // A server is given `1.10` or `007` as it was written.
      Scalar(_key, node) {
        if (typeof node.value === "number" && String(node.value) !== node.source) node.value = node.source;
      },
    });
    const value: unknown = document.toJS({ maxAliasCount: MOST_ALIASES });
    if (isLargerThan(value, DISCOVERY_LIMITS.expandedBytes)) return expandsOver(inMib(DISCOVERY_LIMITS.expandedBytes));
    return ok({ value, linesOf: async (paths) => paths.map(lineOf) });
  } catch (error) {
    if (error instanceof RangeError) return TOO_DEEP;
    if (!String(error).includes("Excessive alias count")) return syntaxError("YAML", text);
    return expandsOver(MOST_ALIASES);
  }
}
