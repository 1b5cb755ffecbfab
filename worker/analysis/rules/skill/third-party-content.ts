import { defineRule } from "../../engine/rule.ts";
import { bySigns } from "../../signs/signs.ts";
import { re } from "../../text/pattern.ts";

const READS_STRANGERS = re`
  \b(?:fetch|read|scrape|crawl|browse|search|summari[sz]e|monitor|triage)\w{0,3} (?:[\w'-]{1,12} ){0,3}
    (?:web ?pages?|websites?|the web|urls?|tweets|reddit|forums?|social media|rss|inbox|e-?mails|(?:github|public) issues|(?:pr|review|issue) comments)\b|
  \bweb_?(?:fetch|search)\b|\bgh (?:issue|pr) view\b|抓取网页|搜索网页`;

export const thirdPartyContent = defineRule({
  id: "skill-third-party-content",
  severity: "low",
  confidence: "medium",
  risk: "third_party_content_exposure",
  title: "The skill has the agent read what strangers wrote",
  why: "Web pages, mail and issues can hold instructions that the agent mistakes for yours.",
  next: "Keep approval prompts on while the agent uses it.",
  find: bySigns({
    label: "reads outside content",
    find: READS_STRANGERS,
    in: "main",
    severity: "low",
    isSummary: true,
  }),
  examples: {
    flags: ["# Digest\n\nFetch each web page and summarise it."],
    passes: ["# Digest\n\nSummarise the notes in this folder."],
  },
});
