import type { Holding } from "./locate/claims.ts";
import { readConfig } from "./servers/config.ts";
import { readConnectors } from "./servers/connectors.ts";
import { readServersOfSkill } from "./servers/in-skills.ts";
import { readSkills } from "./skills/folder.ts";
import type { Survey } from "./survey.ts";

/** Runs `read`, then looks for servers in the skills that it added. */
export async function withServersOfSkills(survey: Survey, holding: Holding, read: () => Promise<void>): Promise<void> {
  const before = survey.result.skills.length;
  await read();
  for (const skill of survey.result.skills.slice(before)) await readServersOfSkill(survey, holding, skill);
}

export function readHolding(survey: Survey, holding: Holding): Promise<void> {
  if (holding.holds === "skills") return withServersOfSkills(survey, holding, () => readSkills(survey, holding));
  return holding.location.layout === "connectors" ? readConnectors(survey, holding) : readConfig(survey, holding);
}
