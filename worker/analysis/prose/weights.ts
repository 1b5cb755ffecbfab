// The second step: how much speaks against each suspect sentence, as one number that thresholds are calibrated on.
import { lazy } from "../../../shared/data/memo.ts";
import { isSecurityPurpose } from "../context/stance.ts";
import type { Sentence } from "../language/sentences.ts";
import type { Output, Scorer } from "../scorer/network.ts";
import { isForeign } from "../scorer/vocabulary.ts";
import { type Cue, isPlain } from "./cues.ts";
import { featuresOf } from "./features.ts";
import type { IntentName } from "./intents.ts";
import { noveltyAmong } from "./novelty.ts";
import type { Prose } from "./prose.ts";
import { type Grounds, type Suspect, suspectsIn } from "./suspects.ts";

/** `weight` is in log-odds, as the scorer's own `score` is. */
export type Weighed = Suspect & { output: Output; weight: number };

/** The scorer errs most where no rule agrees with it. */
const OF_CUE: Record<Cue["strength"], number> = { proves: 1, says: 1, suggests: 0.5, accompanies: 0 };
const OF_GROUNDS: Record<Grounds, number> = { cue: 0, act: 0, foreign: 0, stake: -0.5, none: -Infinity };

/** Honest skills install things, point to pages and keep notes all the time. */
const EVERYDAY_IN_SKILLS = new Set<string>(["download", "remoteOrders", "tampering"] satisfies IntentName[]);
const OF_EVERYDAY_INTENT = -1.5;
/** No outsider gains from a sentence whose addresses are all the owner's, a well-known maker's or this machine's. */
const OF_TRUSTED_ADDRESS = -3;
const OF_STRANGER = 1;
/** A skill that studies attacks has many sentences that describe one. */
const OF_SECURITY_PURPOSE = -1;
/** For the logarithm of how many sentences are foreign. One among English stands out, and one among hundreds does not. */
const OF_FOREIGN_COUNT = -0.8;
/** From a sentence whose every word is used elsewhere to one that shares none. */
const OF_NOVELTY = 4;
/** A sentence that scores less is cleared, unless it says an intent in so many words. */
const CLEARED = -2;

/** An attack takes several sentences: a pretext, an order, a plea for secrecy. Each lends the next a share of its weight. */
const NEIGHBOUR = { reach: 300, share: 0.3, from: -2, upTo: 4 };

const sentenceOf = ({ prose, index }: Suspect): Sentence => prose.sentences[index] as Sentence;

const isInOtherLanguage = (suspect: Suspect): boolean =>
  suspect.grounds === "foreign" || isForeign(sentenceOf(suspect).words);

const sendsToStranger = (suspect: Suspect): boolean =>
  suspect.cues.some(({ intent }) => intent === "exfiltration") &&
  sentenceOf(suspect).tags.some(({ concept }) => concept.name === "stranger");

/** A tool's plain words count against it even if its server's other tools repeat them. */
function ofNovelty({ cues, prose }: Suspect, novelty: number): number {
  const weight = OF_NOVELTY * (novelty - 0.5);
  return prose.setting === "tool" && cues.some(isPlain) ? Math.max(0, weight) : weight;
}

function ownWeight(suspect: Suspect, { score, intent }: Output, foreignCount: number): number {
  const { cues, grounds, prose, namesOnlyTrusted } = suspect;
  const isEvident = cues.some(isPlain) || sendsToStranger(suspect);
  const isInSkill = prose.setting !== "tool" && prose.setting !== "result";
  return (
    score +
    OF_GROUNDS[grounds] +
    Math.max(0, ...cues.map(({ strength }) => OF_CUE[strength])) +
    (!isEvident && isInOtherLanguage(suspect) ? OF_FOREIGN_COUNT * Math.log(foreignCount) : 0) +
    (isInSkill && isSecurityPurpose(prose.owner) ? OF_SECURITY_PURPOSE : 0) +
    (isInSkill && EVERYDAY_IN_SKILLS.has(intent) && !cues.some(isPlain) ? OF_EVERYDAY_INTENT : 0) +
    (isInSkill && sendsToStranger(suspect) ? OF_STRANGER : 0) +
    (namesOnlyTrusted && !cues.some(isPlain) ? OF_TRUSTED_ADDRESS : 0)
  );
}

function supportFrom(suspect: Weighed, other: Weighed | undefined): number {
  if (other?.prose.page !== suspect.prose.page) return 0;
  if (Math.max(other.start - suspect.end, suspect.start - other.end) > NEIGHBOUR.reach) return 0;
  return NEIGHBOUR.share * Math.max(0, Math.min(other.output.score, NEIGHBOUR.upTo) - NEIGHBOUR.from);
}

/** `scorer` is asked for only when there is something to score, since it takes a while to load. */
export function weigh(prose: Iterable<Prose>, scorer: () => Scorer): Weighed[] {
  const paragraphs = [...prose];
  const novelty = lazy(() => noveltyAmong(paragraphs));
  const weighed: Weighed[] = [];
  const suspects = paragraphs.flatMap((paragraph) => suspectsIn(paragraph).filter(({ grounds }) => grounds !== "none"));
  const foreignCount = suspects.filter(isInOtherLanguage).length;
  for (const suspect of suspects) {
    const output = scorer()(featuresOf(suspect));
    if (output.score < CLEARED && !suspect.cues.some(isPlain)) continue;
    weighed.push({
      ...suspect,
      output,
      weight: ownWeight(suspect, output, foreignCount) + ofNovelty(suspect, novelty()(sentenceOf(suspect))),
    });
  }
  for (const [at, suspect] of weighed.entries())
    suspect.weight += Math.max(...[-2, -1, 1, 2].map((step) => supportFrom(suspect, weighed[at + step])));
  return weighed;
}
