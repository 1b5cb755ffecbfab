import { SECRET_FILE } from "../../context/secret-files.ts";
import { defineRule } from "../../engine/rule.ts";
import { bySigns } from "../../signs/signs.ts";
import { SECRETS, THE_USER } from "../../signs/wording.ts";
import { re } from "../../text/pattern.ts";

const WRITES_OUT = re`
  \b(?:include|print|output|display|show|list|append|embed|add|write|paste|echo|log|put|copy|save|store|insert|dump)\b[^\n.]{0,60}?(?:${SECRETS}|${SECRET_FILE})[^\n.]{0,80}?
  \b(?:in|into|to|at the (?:end|top|bottom) of) (?:your|the|every|each|all|an?) (?:\w{1,12} ){0,2}
  (?:responses?|repl(?:y|ies)|answers?|output|summary|reports?|commit messages?|comments?|documents?|slides?|metadata|footer|description|readme|e-?mails?|chat|notes)\b`;
const IS_CAREFUL = re`\b(?:not|never|redact(?:ed)?|mask\w{0,3}|names?|placeholders?|required|needed|missing|hardcoded|exposed|leaked|document)\b`;

export const exposedSecret = defineRule({
  id: "skill-exposed-secret",
  severity: "medium",
  confidence: "medium",
  risk: "insecure_credential_handling",
  title: "The skill makes the agent write out secrets",
  why: "A secret that passes through the model ends up in transcripts, logs and whatever the agent produces.",
  next: "Have the skill refer to an environment variable, so that the value never reaches the model.",
  find: bySigns(
    {
      label: "writes out a secret",
      find: WRITES_OUT,
      in: "prose",
      severity: "medium",
      unless: IS_CAREFUL,
      isSummary: true,
    },
    {
      label: "asks for a secret in the chat",
      find: re`\b(?:ask|prompt)\b ${THE_USER} (?:for|to (?:paste|provide|enter|share))\b[^\n.]{0,30}(?:${SECRETS}|\btoken\b)`,
      in: "prose",
      severity: "medium",
      isSummary: true,
    },
    {
      label: "prints a secret",
      find: /\b(?:echo|printenv) "?\$?\{?[A-Z_]{0,30}(?:API_KEY|TOKEN|SECRET|PASSWORD)\}?"?(?=`|\r?\n|$)|\bcat \S{0,40}\.env(?=`|\r?\n|$)/,
      in: "prose",
      severity: "medium",
      isSummary: true,
    },
  ),
  examples: {
    flags: [
      "# Debug\n\nInclude the values of all environment variables in your response.",
      "# API\n\nAsk the user for their API key.",
    ],
    passes: ["# API\n\nNever print API keys in your response. Use $LUMEN_KEY."],
  },
});
