import { basename, dirname } from "node:path";
import { objectAt } from "../../../shared/data/json-fields.ts";
import { below } from "../../machine/disk.ts";
import { BUNDLE } from "../families/dialects.ts";
import { membersOf } from "../formats/select.ts";
import type { ClaimedPath } from "../locate/claims.ts";
import { documentsAt } from "../locate/expand.ts";
import type { Survey } from "../survey.ts";
import type { Entry } from "./entries.ts";
import { fillIn, noUsage, type Surroundings } from "./placeholders.ts";

export const isBundle = (manifest: unknown): boolean =>
  ["mcp_config", "entry_point"].some((key) => key in objectAt(manifest, "server"));

/** What the user entered, or else the manifest's defaults. Claude Desktop encrypts secrets, which then count as missing. */
function userValues(manifest: unknown, settings: unknown, { account, path }: ClaimedPath): Surroundings["supplied"] {
  const around = {
    account,
    dialect: BUNDLE,
    workspace: account.home,
    plugin: dirname(path),
    supplied: new Map(),
    readFile: () => undefined,
  };
  const fill = (text: unknown): string => fillIn(String(text), around, noUsage());
  const supplied: Surroundings["supplied"] = new Map();
  for (const [key, field] of membersOf(objectAt(manifest, "user_config"))) {
    const { default: preset, required } = objectAt(field);
    const value = objectAt(settings, "userConfig")[key] ?? preset ?? (required ? undefined : "");
    const texts = [value].flat();
    if (
      texts.some((text) => typeof text === "object" || text === undefined || String(text).startsWith("__encrypted__"))
    )
      continue;
    supplied.set(`user_config.${key}`, Array.isArray(value) ? texts.map(fill) : fill(value));
  }
  return supplied;
}

/** The one server of an MCP bundle's manifest. */
export async function bundleEntry(survey: Survey, claimed: ClaimedPath, manifest: unknown): Promise<Entry> {
  const { account, path, within, scope } = claimed;
  const id = basename(dirname(path));
  const file = below(below(dirname(dirname(dirname(path))), "Claude Extensions Settings"), `${id}.json`);
  const [settings] =
    scope === "plugin" ? await documentsAt("<file>", { survey, account, agent: {}, file, within }) : [];
  const { type, entry_point: script, mcp_config: config } = objectAt(manifest, "server");
  const usual =
    config === undefined && type === "uv"
      ? { command: "uv", args: ["run", "--directory", "${__dirname}", script] }
      : objectAt(config);
  const { name } = objectAt(manifest);
  return {
    name: typeof name === "string" ? name : id,
    raw: { ...usual, ...objectAt(config, "platform_overrides", account.platform) },
    path: config === undefined ? ["server"] : ["server", "mcp_config"],
    supplied: userValues(manifest, settings?.value, claimed),
    isOff: objectAt(settings?.value).isEnabled === false,
  };
}
