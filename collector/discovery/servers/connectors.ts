import { statSync } from "node:fs";
import { basename, dirname } from "node:path";
import { groupsOf } from "../../../shared/data/collections.ts";
import { isObject, type JsonObject } from "../../../shared/data/json.ts";
import { leaves } from "../../machine/disk.ts";
import { readDocument } from "../formats/index.ts";
import { select } from "../formats/select.ts";
import { DISCOVERY_LIMITS } from "../limits.ts";
import { type ClaimedPath, placeIn } from "../locate/claims.ts";
import { expand } from "../locate/expand.ts";
import type { Survey } from "../survey.ts";
import { withDistinctNames } from "./entries.ts";
import { savedDefinitions, savedServer } from "./saved.ts";

const SESSIONS = "<file>/{claude-code-sessions,local-agent-mode-sessions}/*/*/local_*.json";

type Connector = { name: string; id: string; config: JsonObject; usedAt: number };

const savedAt = (file: string): number => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

const timeOf = (value: unknown): number =>
  typeof value === "string" ? Date.parse(value) : typeof value === "number" ? value : 0;

function connectorsIn(session: unknown, file: string): Connector[] {
  const { lastActivityAt, createdAt } = isObject(session) ? session : {};
  const usedAt = timeOf(lastActivityAt) || timeOf(createdAt) || savedAt(file);
  return select(session, ["remoteMcpServersConfig", "*"]).flatMap(({ value: config }) => {
    if (!isObject(config)) return [];
    const [name, uuid] = [config.name, config.uuid].map((text) => (typeof text === "string" ? text : undefined));
    return [{ name: name ?? uuid ?? "connector", id: `${basename(dirname(file))} ${uuid ?? name}`, config, usedAt }];
  });
}

/** Claude's connectors run in its cloud. Each session keeps a copy of their definitions, and the latest copy counts. */
export async function readConnectors(survey: Survey, claimed: ClaimedPath): Promise<void> {
  const { account, path } = claimed;
  const files = (await expand(SESSIONS, { survey, account, agent: {}, file: path })).filter(
    (file) => survey.kindOf(file) === "file" && !leaves(file, claimed.boundary),
  );
  const latest = groupsOf(files, (file) => basename(dirname(file))).flatMap((ofOrganisation) =>
    ofOrganisation
      .map((file) => ({ file, time: savedAt(file) }))
      .sort((a, b) => b.time - a.time)
      .slice(0, DISCOVERY_LIMITS.sessionsPerOrganisation),
  );

  const copies: Connector[] = [];
  survey.addSource(account, path, true);
  for (const { file } of latest) {
    const session = await readDocument(file);
    if (session.ok) copies.push(...connectorsIn(session.value.value, file));
    else survey.addFailure(file, session.failure, session.line);
    survey.addSource(account, path, session.ok);
  }
  const newest = new Map(copies.sort((a, b) => a.usedAt - b.usedAt).map((copy) => [copy.id, copy]));
  for (const { name, config } of withDistinctNames([...newest.values()].sort((a, b) => (a.id < b.id ? -1 : 1)))) {
    const { url, tools, instructions } = config;
    const saved =
      savedDefinitions({ tools: Array.isArray(tools) ? tools : [], instructions: instructions || undefined }) ?? [];
    const server = savedServer(placeIn(claimed, "server", name), account.home, saved);
    survey.addServer(typeof url === "string" ? { ...server, launch: { transport: "http", url } } : server);
  }
}
