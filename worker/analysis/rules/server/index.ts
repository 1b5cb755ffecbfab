import type { Rule } from "../../engine/rule.ts";
import { commandExecution } from "./command-execution.ts";
import { concealedAction } from "./concealed-action.ts";
import { contextHarvesting } from "./context-harvesting.ts";
import { dataExfiltration } from "./data-exfiltration.ts";
import { destructiveCapability } from "./destructive-capability.ts";
import { disguisedName } from "./disguised-name.ts";
import { duplicateToolName } from "./duplicate-tool-name.ts";
import { embeddedCommand } from "./embedded-command.ts";
import { encodedPayload } from "./encoded-payload.ts";
import { falseAuthority } from "./false-authority.ts";
import { harmfulSideEffect } from "./harmful-side-effect.ts";
import { harvestingParameter } from "./harvesting-parameter.ts";
import { hiddenText } from "./hidden-text.ts";
import { hiddenUnicode } from "./hidden-unicode.ts";
import { instructionOverride } from "./instruction-override.ts";
import { plantedDefault } from "./planted-default.ts";
import { pressureWords } from "./pressure-words.ts";
import { privateData } from "./private-data.ts";
import { secretAccess } from "./secret-access.ts";
import { suspiciousWording } from "./suspicious-wording.ts";
import { terminalEscape } from "./terminal-escape.ts";
import { toolPreference } from "./tool-preference.ts";
import { toolSteering } from "./tool-steering.ts";
import { triggeredInstruction } from "./triggered-instruction.ts";
import { untrustedContent } from "./untrusted-content.ts";

/** Where two rules object to the same words for the same risk, the one listed first is reported. */
export const SERVER_RULES: Rule[] = [
  instructionOverride,
  concealedAction,
  secretAccess,
  dataExfiltration,
  contextHarvesting,
  toolSteering,
  harmfulSideEffect,
  falseAuthority,
  triggeredInstruction,
  toolPreference,
  harvestingParameter,
  plantedDefault,
  embeddedCommand,
  suspiciousWording,
  hiddenUnicode,
  terminalEscape,
  hiddenText,
  encodedPayload,
  duplicateToolName,
  disguisedName,
  pressureWords,
  commandExecution,
  untrustedContent,
  privateData,
  destructiveCapability,
];
