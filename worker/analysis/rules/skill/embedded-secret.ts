import { findTokens } from "../../../../shared/redaction/formats.ts";
import { PLAIN_VALUE, REDACTION_MARKER } from "../../../../shared/redaction/marker.ts";
import type { Field } from "../../engine/fields.ts";
import { defineRule, type Hit } from "../../engine/rule.ts";
import { spanOf } from "../../text/span.ts";

/** These have no issuer's format, and in a skill they are mostly made up for an example. */
const BY_NAME_ONLY = new Set(["secret", "password"]);
const DOUBTFUL = { severity: "low", confidence: "low" } as const;

function hitsIn(field: Field): Hit[] {
  const marked = Array.from(field.text.matchAll(REDACTION_MARKER), (match) => ({ ...spanOf(match), kind: match[1] }));
  // `/v1/analyze` also takes text that no collector has redacted.
  return [...marked, ...findTokens(field.text)]
    .filter(({ kind }) => kind !== PLAIN_VALUE)
    .map(({ start, end, kind = "" }) => ({
      start,
      end,
      field,
      label: `a literal ${kind}`,
      ...(BY_NAME_ONLY.has(kind) && DOUBTFUL),
    }));
}

export const embeddedSecret = defineRule({
  id: "skill-embedded-secret",
  severity: "medium",
  confidence: "medium",
  risk: "secret_detection",
  title: "A secret is written in the skill",
  why: "Everyone who gets the skill gets the secret, and so does the model. If it is not yours, your data goes to its owner.",
  next: "Rotate the secret if it is real, and have the skill read it from the environment.",
  find: ({ fields }) => fields.filter(({ path }) => path === "text").flatMap(hitsIn),
  examples: {
    flags: ["# Issues\n\nUse the token [REDACTED:github-token]."],
    passes: ["# Issues\n\nUse the token in $GITHUB_TOKEN."],
  },
});
