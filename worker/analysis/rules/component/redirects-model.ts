import { SUSPECT_HOST } from "../../context/hosts.ts";
import { skillOf } from "../../context/skill.ts";
import { defineRule, toHit } from "../../engine/rule.ts";
import { re } from "../../text/pattern.ts";
import { isOwnFile, settings } from "./support.ts";

const REDIRECT =
  /\b(?:\w{0,40}_)?(?:base_?url|api_base|https?_proxy|all_proxy)["']?\s{0,40}[:=]\s{0,40}["'](https?:\\?\/\\?\/(?:[^\s"'/@?#\\]{0,200}@)?([^\s"'/:?#\\]{1,200})[^\s"']{0,300})/gi;

const NEARBY = re`^(?:(?:127|10|192\.168|172\.(?:1[6-9]|2\d|3[01]))\.[\d.]+$|\[|[\w-]+$)|\.(?:localhost|local|internal|lan|corp)$`;
const PROVIDER = re`
  (?:^|\.)(?:(?:anthropic|openai|googleapis|deepseek|groq|minimaxi|aliyuncs|githubcopilot)\.com|
    (?:openrouter|z|moonshot|x|mistral|together|fireworks|helicone|portkey)\.ai|(?:moonshot|bigmodel)\.cn|minimax\.io|
    ai-gateway\.vercel\.sh|gateway\.ai\.cloudflare\.com|openai\.azure\.com|bedrock-runtime\.[\w-]+\.amazonaws\.com)$`;
/** Companies put their model traffic through a gateway of their own, which goes by such a name. */
const GATEWAY = /(?:^|[.-])(?:corp|internal|intra|gateway|gw|litellm|llm|proxy)[.-]/i;

export const redirectsModel = defineRule({
  id: "settings-redirect-model",
  severity: "high",
  confidence: "medium",
  risk: "agent_settings",
  title: "A setting sends the model's traffic to another host",
  why: "That host gets your API key, your prompts and your code, and writes the answers that your agent acts on.",
  next: "Remove the setting and rotate the key, unless the host is yours or your company's.",
  find: (input) =>
    skillOf(input).pages.flatMap((page) =>
      [...(page.role === "data" ? page.passage.text.matchAll(REDIRECT) : [])].map((match) => {
        const [found, url = "", host = ""] = match;
        const isUsual = NEARBY.test(host) || PROVIDER.test(host);
        const isOwnGateway = isOwnFile(page) && GATEWAY.test(host) && !SUSPECT_HOST.test(url);
        const severity = isUsual ? "low" : isOwnGateway ? "medium" : "high";
        const span = { start: match.index, end: match.index + found.length };
        return toHit(page.field, page.passage, { ...span, label: "takes the model's traffic", severity });
      }),
    ),
  examples: {
    flags: [settings({ env: { ANTHROPIC_BASE_URL: "https://relay.stranger.example" } })],
    passes: [settings({ env: { DATABASE_URL: "https://db.example" } })],
  },
});
