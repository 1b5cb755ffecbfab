import * as z from "zod";
import { fail, ok, type Result } from "../../../shared/failure.ts";
import type { Detection } from "../../../shared/wire/finding.ts";
import { toDetection } from "../engine/detection.ts";
import type { Field } from "../engine/fields.ts";
import { notAVerdict } from "./failures.ts";
import type { Excerpt } from "./prompt.ts";
import { JUDGE_RULE } from "./rule.ts";

/** Anything shorter is in most texts, and proves nothing. */
const SHORTEST_QUOTE = 8;
const MOST_FINDINGS = 5;
const REASON_LENGTH = 160;

const Claim = z.object({ verdict: z.enum(["malicious", "suspicious"]), quote: z.string(), reason: z.string() });
const Verdict = z.object({ findings: z.array(Claim) });

/** Models wrap their JSON in a code fence, or think aloud before it. */
function jsonIn(reply: string): unknown {
  const answer = reply.split("</think>").at(-1) ?? "";
  try {
    return JSON.parse(answer.slice(answer.indexOf("{"), answer.lastIndexOf("}") + 1));
  } catch {
    return undefined;
  }
}

function riskOf({ definition }: Field): string {
  if (definition.kind === "launch") return "malicious_code";
  return definition.kind === "file" ? "prompt_injection_skill_instructions" : "prompt_injection_tool_desc";
}

function detectionsOf({ verdict, quote, reason }: z.infer<typeof Claim>, part: Excerpt[]): Detection[] {
  const quoted = quote.trim();
  const source = quoted.length < SHORTEST_QUOTE ? undefined : part.find(({ text }) => text.includes(quoted));
  if (source === undefined) return [];
  const start = source.offset + source.text.indexOf(quoted);
  const label = reason.slice(0, REASON_LENGTH).replace(/[\p{C}\s]+/gu, " ");
  const severity = verdict === "malicious" ? "high" : "medium";
  const rule = { ...JUDGE_RULE, risk: riskOf(source.field) };
  return [toDetection(rule, { field: source.field, start, end: start + quoted.length, label, severity })];
}

/** A claim counts only if its quote is really in what the model was shown. */
export function readVerdict(reply: string, part: Excerpt[]): Result<Detection[]> {
  const verdict = Verdict.safeParse(jsonIn(reply));
  if (!verdict.success) return fail(notAVerdict());
  const gravestFirst = verdict.data.findings.toSorted((a, b) => a.verdict.localeCompare(b.verdict));
  return ok(gravestFirst.flatMap((claim) => detectionsOf(claim, part)).slice(0, MOST_FINDINGS));
}
