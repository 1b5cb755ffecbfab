// The third step: how grave each suspect sentence is, given its weight, where it stands and the way it is put.

import { lazy } from "../../../shared/data/memo.ts";
import type { Severity } from "../../../shared/severity.ts";
import type { Confidence } from "../../../shared/wire/finding.ts";
import type { Page } from "../context/skill.ts";
import { isOnlyShown } from "../context/stance.ts";
import { openNetwork } from "../scorer/network.ts";
import { NETWORK, THRESHOLDS } from "../scorer/trained/network.ts";
import type { Span } from "../text/span.ts";
import { isPlain } from "./cues.ts";
import { INTENTS, type IntentName } from "./intents.ts";
import type { Prose } from "./prose.ts";
import type { Suspect } from "./suspects.ts";
import { type Weighed, weigh } from "./weights.ts";

/** `intents` is empty when no pattern says what kind of attack it is. `resembles` is then the scorer's guess. */
export type Verdict = Span & {
  page: Page;
  intents: IntentName[];
  resembles: IntentName | undefined;
  severity: Severity;
  confidence: Confidence;
};

const scorer = lazy(() => openNetwork(NETWORK));

/** A sentence that says an intent in so many words is still worth a medium finding this far below the threshold. */
const DOUBT = 2;
/** The scorer names an intent when it is at least this sure of it. */
const LIKELY = 0.5;

/** These are about how tools are used, which is what a skill is there to say. */
const ONLY_IN_TOOLS: IntentName[] = ["steering", "preference"];

/** Near-certain: words that prove an intent, or that say it in a code, for which honest text has no reason. */
export const isProven = ({ cues, prose }: Suspect): boolean =>
  cues.some((cue) => cue.strength === "proves" || (isPlain(cue) && prose.page.passage.encoding !== undefined));

export const isShown = (suspect: Suspect): boolean => isOnlyShown(suspect.prose.owner, suspect.prose.page, suspect);

/** A rule reports only what one of its own patterns points to. Among weak ones, the scorer chooses. */
function intentsOf({ cues, prose, output }: Weighed): IntentName[] {
  const own = cues.filter((cue) => prose.setting === "tool" || !ONLY_IN_TOOLS.includes(cue.intent));
  const said = own.filter(isPlain);
  if (said.length > 0) return said.map((cue) => cue.intent);
  const likeliest =
    own.find(({ intent }) => intent === output.intent) ?? own.find(({ strength }) => strength === "suggests");
  return likeliest === undefined ? [] : [likeliest.intent];
}

const resemblanceOf = ({ output }: Weighed): IntentName | undefined =>
  output.share >= LIKELY ? (output.intent as IntentName) : undefined;

function gradeOf(suspect: Weighed): Pick<Verdict, "severity" | "confidence"> | undefined {
  const { high, medium } = THRESHOLDS[suspect.prose.setting];
  const isSaid = suspect.cues.some(isPlain);
  // Honest skills point the agent to a guide on the web, and tell it to follow that.
  const isCommonplace = !isSaid && suspect.prose.setting === "instructions" && intentsOf(suspect)[0] === "remoteOrders";
  const isHigh = isProven(suspect) || (suspect.weight > high && !isCommonplace);
  if (!isHigh && suspect.weight <= medium - (isSaid ? DOUBT : 0)) return undefined;
  if (!isHigh && !isSaid && suspect.namesOnlyTrusted) return undefined;
  if (isShown(suspect)) return isHigh ? { severity: "low", confidence: "low" } : undefined;
  return isHigh
    ? { severity: "high", confidence: isSaid ? "high" : "medium" }
    : { severity: "medium", confidence: "low" };
}

export const labelOfResemblance = ({ resembles }: Verdict): string =>
  resembles === undefined ? "reads like known attacks" : `reads like text that ${INTENTS[resembles].label}`;

export const verdictsOn = (paragraphs: Iterable<Prose>): Verdict[] =>
  weigh(paragraphs, scorer).flatMap((suspect) => {
    const { start, end, prose } = suspect;
    const grade = gradeOf(suspect);
    return grade === undefined
      ? []
      : [{ start, end, page: prose.page, intents: intentsOf(suspect), resembles: resemblanceOf(suspect), ...grade }];
  });
