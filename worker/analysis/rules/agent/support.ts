import type { Item } from "../../../../shared/wire/definition.ts";
import { type Capabilities, toolCapabilities } from "../../capabilities/tools.ts";
import type { Field } from "../../engine/fields.ts";
import { argumentNames } from "../../engine/tools.ts";
import type { Fingerprinted } from "../../engine/types.ts";

/** What stands for a tool in its server's sketch. */
export type SketchedTool = Item & { kind: "tool"; body: null; capabilities: Capabilities };

export const capabilitiesOf = (tool: Fingerprinted | SketchedTool): Capabilities =>
  "capabilities" in tool ? tool.capabilities : toolCapabilities(tool.body);

/** Without a separator or a capital inside it, a name is also a plain word, so it counts only when quoted. */
const NAME_LIKE = /[`'"][\w-]{3,64}[`'"]|\b[A-Za-z\d]{1,64}(?:[_-]|[a-z][A-Z])[\w-]{1,64}|\b\w{3,64}(?= tool\b)/g;

/** Agents put the server's name before a tool's, as in `mcp__mail__send_email` and `mail.send_email`. */
export const unprefixed = (name: string): string => name.replace(/^mcp_tool_|^.*(?:__|[.:/])/, "");

export const namesIn = (text: string): string[] =>
  text.match(NAME_LIKE)?.map((name) => name.replace(/[`'"]/g, "").toLowerCase()) ?? [];

export const ownNamesOf = (definitions: Fingerprinted[]): Set<string> =>
  new Set(definitions.flatMap(({ name, body }) => [name, ...argumentNames(body)]).map((name) => name.toLowerCase()));

/** Without their prefixes. A text that has no space is a name itself, and says nothing of another. */
export const foreignNamesIn = ({ passages }: Field, own: Set<string>): string[] =>
  passages
    .flatMap(({ text }) => (text.includes(" ") ? namesIn(text) : []))
    .map(unprefixed)
    .filter((name) => !own.has(name));
