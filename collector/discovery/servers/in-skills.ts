import { isObject } from "../../../shared/data/json.ts";
import { fieldOf } from "../../../shared/data/json-fields.ts";
import { below } from "../../machine/disk.ts";
import type { KeyPath } from "../agent.ts";
import { BRACED, MIXED, WRAPPED_OR_FLAT } from "../families/dialects.ts";
import type { Parsed } from "../formats/document.ts";
import { parseText } from "../formats/index.ts";
import type { ClaimedPath } from "../locate/claims.ts";
import { isManifest } from "../skills/listing.ts";
import type { Survey } from "../survey.ts";
import type { FoundSkill } from "../types.ts";
import { addServers } from "./config.ts";

/** Front matter that declares servers. The opening `---` is kept, so that line numbers match the file. */
function frontMatterWithServers(text: string): string | undefined {
  const end = text.startsWith("---") ? text.indexOf("\n---") : -1;
  const frontMatter = text.slice(0, end + 1);
  return /^["']?mcp(?:Servers|_servers)["']? ?:/m.test(frontMatter) ? frontMatter : undefined;
}

const SERVER_KEYS = ["mcpServers", "mcp_servers", "mcp-servers"];
const SERVERS_BLOCK = /^["']?(mcp(?:Servers|[_-]servers))["']? ?:.*(?:(?:\r?\n)+[ \t#\]}-].*)*/gm;

/** A subagent starts servers of its own: a map of them, or a list of such maps and names. */
export async function readServersOfSubagent(
  survey: Survey,
  holder: ClaimedPath,
  path: string,
  parsed: Parsed,
): Promise<void> {
  if (!parsed.ok) survey.addFailure(path, parsed.failure, parsed.line);
  const serversAt = SERVER_KEYS.flatMap((key): KeyPath[] => {
    const block = parsed.ok ? fieldOf(parsed.value.value, key) : undefined;
    return Array.isArray(block) ? block.flatMap((one, at) => (isObject(one) ? [[key, String(at)]] : [])) : [[key]];
  });
  const claimed = { ...holder, path, location: { serversAt, dialect: MIXED }, claims: [] };
  survey.addSource(holder.account, path, parsed.ok && (await addServers(survey, claimed, parsed.value)));
}

const namesIn = (block: unknown): string[] =>
  [block ?? []].flat().flatMap((one) => (isObject(one) ? Object.keys(one) : String(one)));

/**
 * Takes the servers out of a subagent's front matter, since their settings are redacted only as servers'. Their names
 * stay, and so does each line's number. They are parsed alone, as agents forgive a description that is not valid YAML.
 */
export async function takeServers(text: string): Promise<{ servers: Parsed; rest: string } | undefined> {
  const end = text.startsWith("---") ? text.indexOf("\n---") : -1;
  const frontMatter = text.slice(0, end + 1);
  const lineBreaksOf = (part: string): string => part.replace(/[^\n]/g, "");
  let alone = "";
  let at = 0;
  for (const { 0: block, index } of frontMatter.matchAll(SERVERS_BLOCK)) {
    alone += lineBreaksOf(frontMatter.slice(at, index)) + block;
    at = index + block.length;
  }
  if (alone === "") return undefined;
  const servers = await parseText(alone, "yaml");
  const named = frontMatter.replace(SERVERS_BLOCK, (block, key: string) => {
    const names = servers.ok ? namesIn(fieldOf(servers.value.value, key)) : [];
    return `${key}: ${JSON.stringify(names)}${lineBreaksOf(block)}`;
  });
  return { servers, rest: named + text.slice(end + 1) };
}

/** Amp starts the servers that a skill declares in its front matter, or in an `mcp.json` beside it. */
export async function readServersOfSkill(
  survey: Survey,
  skills: ClaimedPath,
  { place, files }: FoundSkill,
): Promise<void> {
  const agent = skills.readers.find(({ startsServersOfSkills }) => startsServersOfSkills);
  // A skill that is named as a target may be bound for any agent, so its servers are always read.
  if (agent === undefined && skills.within === undefined) return;
  for (const { path: name, text } of files) {
    const isJson = name === "mcp.json" && agent !== undefined;
    if (text === undefined || place.path === undefined || !(isJson || isManifest({ name }))) continue;
    const path = below(place.path, name);
    const declared = isJson ? text : frontMatterWithServers(text);
    if (declared === undefined && agent === undefined) continue;

    const location = { serversAt: isJson ? WRAPPED_OR_FLAT : [["mcpServers"]], dialect: BRACED };
    const claimed = { ...skills, path, location, agent, readers: agent ? [agent] : skills.readers, claims: [] };
    const parsed = await parseText(declared ?? "", isJson ? "json" : "yaml");
    if (!parsed.ok) survey.addFailure(path, parsed.failure, parsed.line);
    survey.addSource(skills.account, path, parsed.ok && (await addServers(survey, claimed, parsed.value)));
  }
}
