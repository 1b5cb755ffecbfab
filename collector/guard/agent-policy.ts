// Claude Code allows and denies servers by their command or URL, and the proxy replaces both.
import * as z from "zod";
import { fieldOf } from "../../shared/data/json-fields.ts";
import { type Failure, failure } from "../../shared/failure.ts";
import { matchesPattern } from "../../shared/text/wildcard.ts";
import { ownAccount } from "../discovery/accounts.ts";
import { claudeCode } from "../discovery/agents/claude-code.ts";
import { documentsAt, expand } from "../discovery/locate/expand.ts";
import { unwrapLaunch } from "../discovery/servers/wrap.ts";
import { startSurvey } from "../discovery/survey.ts";
import type { FoundServer } from "../discovery/types.ts";
import type { Machine } from "../machine/machine.ts";

/** Claude Code drops a rule that is malformed, and keeps the others. */
const Rule = z.object({ serverCommand: z.array(z.string()).optional(), serverUrl: z.string().optional() }).catch({});
type Rule = z.infer<typeof Rule>;
const Rules = z.array(Rule).catch([]);

type Settings = { file: string; value: unknown; project?: string };

/** Why a policy forbids editing an entry. `isUndone` says that the proxy already in it keeps the policy from matching. */
export type Bound = { reason: Failure; isUndone: boolean };

const MANAGED = "<managed>/{managed-settings.json,managed-settings.d/*.json}";
const OWN = "<home>/{settings,remote-settings}.json";
const IN_PROJECT = "<project>/.claude/settings{,.local}.json";

/** The agent's variables may differ from ours, so a placeholder is taken to stand for anything. */
const open = (text: string): string => text.replace(/\$\{[^{}]*\}/g, "*");
const mayBeSame = (a: string, b: string): boolean =>
  matchesPattern(a, open(b)) || (a.includes("${") && (b.includes("*") || matchesPattern(b, open(a))));

const hostIn = (url: string): string =>
  url.toLowerCase().replace(/^[^/]*\/\/(?:[^/]*@)?|\.?(?::[\d*]+)?(?:[/?#].*)?$/gs, "");

/** Errs towards yes: a URL's port and path are not compared. */
function mayName({ serverCommand, serverUrl }: Rule, { launch }: FoundServer): boolean {
  const { transport, command = "", args = [], url = "" } = launch ?? {};
  if (transport !== "stdio") {
    return serverUrl !== undefined && (mayBeSame(url, serverUrl) || mayBeSame(hostIn(url), hostIn(serverUrl)));
  }
  const words = [command, ...args];
  return serverCommand?.length === words.length && serverCommand.every((word, at) => mayBeSame(words[at] ?? "", word));
}

function namesProxyOf({ serverCommand: [command, ...args] = [] }: Rule, { place }: FoundServer): boolean {
  return unwrapLaunch({ transport: "stdio", command, args })?.flags.name === place.name;
}

function boundBy({ file, value }: Settings, found: FoundServer): Bound[] {
  const bound = (list: string, how: string, isMatched: boolean, otherwise: string): Bound[] => {
    const isUndone = found.guard !== undefined && !isMatched;
    const message = `Claude Code's \`${list}\` in ${file} ${how}, and the proxy changes what that rule is matched against.`;
    const next = isUndone ? "Run `defwatch guard uninstall NAME`, so that the rule applies again." : otherwise;
    return [{ reason: failure("not-guardable", message, next), isUndone }];
  };
  const denied = Rules.parse(fieldOf(value, "deniedMcpServers"));
  const isProxyDenied = denied.some((rule) => namesProxyOf(rule, found));
  if (isProxyDenied || denied.some((rule) => mayName(rule, found))) {
    return bound("deniedMcpServers", "may name it", isProxyDenied, "Remove the entry if it is not wanted.");
  }
  // One command in the list makes every local server need one, and one URL every remote server. The proxy is local.
  const allowed = Rules.parse(fieldOf(value, "allowedMcpServers"));
  const isRemote = found.launch?.transport !== "stdio";
  if (!allowed.some(({ serverCommand, serverUrl }) => serverCommand || (isRemote && serverUrl))) return [];
  const isProxyAllowed = allowed.some((rule) => namesProxyOf(rule, found));
  const next = "Scans still watch it. To guard it, wrap it by hand and have the whole command allowed.";
  return bound("allowedMcpServers", "goes by command or URL", isProxyAllowed, next);
}

/** Reads every settings file whose lists Claude Code merges. A user's own entry is used in all of their projects. */
export async function loadAgentPolicy(
  machine: Machine,
  servers: FoundServer[],
): Promise<(found: FoundServer) => Bound | undefined> {
  const isLoaded = ({ place }: FoundServer): boolean => place.agents.includes(claudeCode.id);
  if (!servers.some(isLoaded)) return () => undefined;
  const site = { survey: startSurvey(machine, false), account: ownAccount(machine), agent: claudeCode };
  const settings: Settings[] = await documentsAt(MANAGED, site);
  const [unread] = site.survey.result.failures;
  settings.push(...(await documentsAt(OWN, site)));
  const opened = await expand(claudeCode.projects ?? [], site);
  for (const project of new Set([machine.cwd, ...opened, ...servers.flatMap(({ place }) => place.project ?? [])])) {
    settings.push(...(await documentsAt(IN_PROJECT, { ...site, project })).map((each) => ({ ...each, project })));
  }

  return (found) => {
    if (!isLoaded(found)) return undefined;
    const own = found.place.project;
    const applying = settings.filter(({ project }) => !project || !own || project === own);
    const [bound] = applying.flatMap((each) => boundBy(each, found));
    if (bound || !unread) return bound;
    const message = `Claude Code's policy in ${unread.source} cannot be read, and may name its command or URL.`;
    return { reason: failure("not-guardable", message, "Ask its administrator to correct it."), isUndone: false };
  };
}
