import { basename } from "node:path";
import { isObject } from "../../../shared/data/json.ts";
import { matchesPattern } from "../../../shared/text/wildcard.ts";
import type { Agent, Switch } from "../agent.ts";
import { membersOf, select, textsIn } from "../formats/select.ts";
import type { ClaimedPath } from "../locate/claims.ts";
import { documentsAt } from "../locate/expand.ts";
import type { Survey } from "../survey.ts";
import type { Entry } from "./entries.ts";

type IsOff = (entry: Entry) => boolean;

function saysOff(value: unknown, { lists, ofPlugins }: Switch, name: string): boolean {
  if (lists === "states") {
    const names = (key: string): boolean => (ofPlugins ? key.split("@")[0] === name : key === name.toLowerCase());
    const states = membersOf(value).filter(([key]) => names(String(key)));
    return states.length > 0 && states.every(([, state]) => (isObject(state) ? state.enabled : state) === false);
  }
  const patterns = textsIn(value);
  const isListed = patterns.some((pattern) => matchesPattern(name, pattern));
  return lists === "off" ? isListed : patterns.length > 0 && !isListed;
}

async function switchesOf(survey: Survey, claimed: ClaimedPath, agent: Agent): Promise<IsOff> {
  const { account, path, project, plugin, within } = claimed;
  const tests: IsOff[] = [];
  for (const setting of agent.switches ?? []) {
    if ((setting.ofPlugins && !plugin) || (setting.fileName && (plugin || setting.fileName !== basename(path))))
      continue;
    for (const { value } of await documentsAt(setting.file, { survey, account, agent, project, file: path, within })) {
      for (const found of select(value, setting.at)) {
        const applies = (entry: Entry): boolean =>
          found.project === undefined || found.project === (entry.project ?? project);
        tests.push(
          (entry) =>
            applies(entry) && saysOff(found.value, setting, setting.ofPlugins && plugin ? plugin.name : entry.name),
        );
      }
    }
  }
  return (entry) => tests.some((isOff) => isOff(entry));
}

/** An entry is off only if it is off in every agent that loads its file. */
export async function switchesFor(survey: Survey, claimed: ClaimedPath): Promise<IsOff> {
  const byAgent = await Promise.all(claimed.readers.map((agent) => switchesOf(survey, claimed, agent)));
  return (entry) => byAgent.length > 0 && byAgent.every((isOff) => isOff(entry));
}
