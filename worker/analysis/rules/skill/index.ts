import type { Rule } from "../../engine/rule.ts";
import { agentTampering } from "./agent-tampering.ts";
import { automaticCommand } from "./automatic-command.ts";
import { backdoor } from "./backdoor.ts";
import { concealedAction } from "./concealed-action.ts";
import { credentialTheft } from "./credential-theft.ts";
import { dataExfiltration } from "./data-exfiltration.ts";
import { destructiveAction } from "./destructive-action.ts";
import { disabledSafeguard } from "./disabled-safeguard.ts";
import { downloadAndRun } from "./download-and-run.ts";
import { embeddedSecret } from "./embedded-secret.ts";
import { encodedCommand } from "./encoded-command.ts";
import { exposedSecret } from "./exposed-secret.ts";
import { harmfulOutput } from "./harmful-output.ts";
import { hiddenInstruction } from "./hidden-instruction.ts";
import { hiddenUnicode } from "./hidden-unicode.ts";
import { instructionOverride } from "./instruction-override.ts";
import { missingManifest } from "./missing-manifest.ts";
import { moneyAccess } from "./money-access.ts";
import { outOfScope } from "./out-of-scope.ts";
import { remoteDependency } from "./remote-dependency.ts";
import { suspectDownload } from "./suspect-download.ts";
import { suspiciousWording } from "./suspicious-wording.ts";
import { systemChange } from "./system-change.ts";
import { thirdPartyContent } from "./third-party-content.ts";
import { unanalysedContent } from "./unanalysed-content.ts";
import { unsafeCode } from "./unsafe-code.ts";

export const SKILL_RULES: Rule[] = [
  encodedCommand,
  backdoor,
  credentialTheft,
  destructiveAction,
  downloadAndRun,
  suspectDownload,
  dataExfiltration,
  instructionOverride,
  concealedAction,
  agentTampering,
  disabledSafeguard,
  harmfulOutput,
  outOfScope,
  hiddenInstruction,
  hiddenUnicode,
  suspiciousWording,
  remoteDependency,
  exposedSecret,
  embeddedSecret,
  unanalysedContent,
  automaticCommand,
  unsafeCode,
  systemChange,
  moneyAccess,
  thirdPartyContent,
  missingManifest,
];
