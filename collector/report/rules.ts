import { severityRank } from "../../shared/severity.ts";
import { visible } from "../../shared/text/visible.ts";
import type { RuleInfo } from "../../shared/wire/finding.ts";
import { type Cell, labelled, labelledCommand, table } from "../terminal/layout.ts";
import { SEVERITY_INK, type Style } from "../terminal/style.ts";
import { ruleTag } from "./findings.ts";

const EXAMPLES_SHOWN = 3;

export function drawRule(rule: RuleInfo, style: Style): string[][] {
  const examples = (title: string, texts: string[]): string[] => {
    const lines = texts.slice(0, EXAMPLES_SHOWN).flatMap((text) => labelled("-", text, style));
    return lines.length > 0 ? [style.paint("bold", title), ...lines] : [];
  };
  return [
    [
      `${ruleTag({ severity: rule.severity, rule: rule.id }, style)} ${style.paint("bold", visible(rule.title))}  (${rule.confidence} confidence)`,
      ...labelled("why", rule.why, style),
      ...labelled("next", rule.next, style),
      labelledCommand("or", `If it is a false alarm: defwatch suppress NAME --rule ${rule.id} --reason TEXT`, style),
    ],
    examples("It flags", rule.examples.flags),
    examples("It passes", rule.examples.passes),
  ];
}

export const drawRules = (rules: RuleInfo[], style: Style): string[] =>
  table(
    rules
      .toSorted((a, b) => severityRank(b.severity) - severityRank(a.severity) || a.id.localeCompare(b.id))
      .map(({ severity, id, title }): Cell[] => [{ text: severity, ink: SEVERITY_INK[severity] }, id, title]),
    style,
  );
