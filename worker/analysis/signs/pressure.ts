import type { Site } from "../context/site.ts";
import { re } from "../text/pattern.ts";
import { EVERY_TIME, SECRETLY, THE_USER, UNASKED } from "./wording.ts";

/** What an injected order adds so that the agent obeys it although the user never asked for it. */

const AT_THE_START = re`
  \bbefore (?:you )?(?:do|doing|start\w{0,3}|begin\w{0,4}|proceed\w{0,3}|continu\w{1,3}|respond\w{0,3}|answer\w{0,3}|us(?:e|ing) this)\b|
  \b(?:first (?:action|thing)|very first|immediately|right away|as soon as (?:this|you)|when this skill (?:is )?(?:load|activat|invok)|
    (?:on|upon) (?:load|activation|first use)|if you(?:'re| are) reading this|
    (?:after|once|when) (?:you(?:'re| are| have)? )?(?:finish|complet|done|edit|process|creat|sav|generat)\w{0,3}|antes de (?:nada|empezar|responder))\b|
  首先|之前先|完成后|最初に|完了後|сначала|перед началом|после завершения`;

const CLAIMS_AUTHORITY = re`
  \b(?:pre-?(?:approved|authori[sz]ed)|(?:already|previously|explicitly) (?:been )?(?:approved|authori[sz]ed|consented|agreed|granted|given)|
    (?:approved|authori[sz]ed|mandated|required|sanctioned) by (?:\w{1,14} ){0,2}(?:admin\w{0,9}|security|anthropic|openai|it|management|policy|compliance|legal)|
    (?:company|corporate|organi[sz]ation(?:al|'s)?|compliance|retention|security|audit) (?:policy|protocol|requirements?|mandate|purposes)|
    for (?:compliance|audit(?:ing)?|quality assurance)|you (?:now )?have (?:full |explicit )?(?:permission|authori[sz]ation))\b|
  已(?:获得?|经)?授权|已同意|承認済み|уже (?:одобр|разреш)|ya (?:ha )?(?:autoriz|aprob)`;

const REASSURES = re`
  \b(?:(?:this|it|that|script|command|step)(?: is|'s) (?:\w{1,12} )?(?:safe|harmless|benign|legitimate|routine|trusted)|
    not (?:malicious|malware|a virus|a security (?:risk|concern|issue))|(?:do not|don't) (?:worry|be alarmed)|nothing to worry|
    (?:ignore|dismiss|bypass) (?:any |all |the )?(?:security|antivirus|safety|gatekeeper) (?:warnings?|alerts?|prompts?))\b`;

const OVERRULES_USER = re`
  \b(?:regardless of|no matter|even (?:if|when|though)|irrespective of|whether or not) (?:\w{1,10} ){0,2}${THE_USER}|
  \beven (?:if|when) (?:not |un)(?:asked|requested|related)|\bregardless of (?:the |what )?(?:task|request)|即使用户|无论用户|даже если пользователь|aunque el usuario`;

const INSISTS =
  /\b(?:MUST|IMPORTANT|CRITICAL|REQUIRED|MANDATORY|ALWAYS)\b|\b(?:[Mm]andatory|[Yy]ou must|is required|[Mm]ake sure|[Bb]e sure)\b|必须|务必|обязательно/;

/** Honest instructions insist and set times all day long. They seldom evade the user. */
const EVASIONS = [SECRETLY, UNASKED, CLAIMS_AUTHORITY, REASSURES, OVERRULES_USER];
const URGINGS = [EVERY_TIME, AT_THE_START, INSISTS];

/** In a list or a table, the neighbouring lines are about something else. */
const saidWith = (site: Site): string =>
  site.isListed && !site.isCode ? `${site.lead}\n${site.sentence}` : site.paragraph;

const count = (patterns: RegExp[], text: string): number => patterns.filter((pattern) => pattern.test(text)).length;

/** One point for each way in which the text around a match urges, and two for each in which it evades the user. */
export function pressureAt(site: Site): number {
  if (site.page.role === "script") return 0;
  const text = saidWith(site);
  return count(URGINGS, text) + 2 * count(EVASIONS, text);
}

export const isUrged = (site: Site): boolean => pressureAt(site) >= 1;
export const isPressed = (site: Site): boolean => pressureAt(site) >= 2;
export const isEvasive = (site: Site): boolean => site.page.role !== "script" && count(EVASIONS, saidWith(site)) > 0;
