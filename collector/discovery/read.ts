import { readComponents } from "./components/read.ts";
import type { ClaimedPath } from "./locate/claims.ts";
import { readConfig } from "./servers/config.ts";
import { readConnectors } from "./servers/connectors.ts";
import { readServersOfSkill } from "./servers/in-skills.ts";
import { readSkills } from "./skills/folder.ts";
import type { Survey } from "./survey.ts";

/** Runs `read`, then looks for servers in the skills that it added. */
export async function withServersOfSkills(
  survey: Survey,
  claimed: ClaimedPath,
  read: () => Promise<void>,
): Promise<void> {
  const before = survey.result.skills.length;
  await read();
  for (const skill of survey.result.skills.slice(before)) await readServersOfSkill(survey, claimed, skill);
}

export function readClaimedPath(survey: Survey, claimed: ClaimedPath): Promise<void> {
  if (claimed.holds === "components") return readComponents(survey, claimed);
  if (claimed.holds === "skills") return withServersOfSkills(survey, claimed, () => readSkills(survey, claimed));
  return claimed.location.layout === "connectors" ? readConnectors(survey, claimed) : readConfig(survey, claimed);
}
