import { safeJson } from "../../../shared/data/json.ts";
import { visible } from "../../../shared/text/visible.ts";
import type { Alert, WebhookFormat } from "../../../shared/wire/alerts.ts";

/** Slack refuses a text of over 3,000 characters. */
const SLACK_TEXT_LENGTH = 2_900;

const SLACK_LOOK_ALIKES: Record<string, string> = { "<": "‹", ">": "›", "&": "＆", "@": "＠", "#": "＃" };

/**
 * Slack applies no markup to plain text. In case a client still links an address, or a service that copies the format
 * parses mentions, the signs that start one are swapped for look-alikes and addresses are defanged.
 */
function inert(text: string): string {
  const defanged = visible(text.slice(0, SLACK_TEXT_LENGTH))
    .replace(/[<>&@#]/g, (sign) => SLACK_LOOK_ALIKES[sign] ?? "")
    .replace(/:(?=\/\/)/g, "[:]")
    .replace(/(?<=[\p{L}\d])[.。．](?=\p{L}{2})/gu, "[.]");
  return defanged.length < SLACK_TEXT_LENGTH ? defanged : `${defanged.slice(0, SLACK_TEXT_LENGTH).toWellFormed()}…`;
}

const plain = (text: string): object => ({ type: "plain_text", text, emoji: false });

function slackMessage({ kind, severity, summary, next, device, subject, evidence }: Alert): object {
  // The notification's text is the one part that Slack parses, so nothing scanned is in it.
  const headline = `defwatch: ${kind.replaceAll("-", " ")} (${severity})`;
  const facts = { Evidence: evidence, Subject: subject, Device: device?.hostname, Next: next };
  const lines = Object.entries(facts).flatMap(([label, text]) => (text ? [`${label}: ${text}`] : []));
  return {
    text: headline,
    unfurl_links: false,
    unfurl_media: false,
    blocks: [
      { type: "header", text: plain(headline) },
      ...[summary, ...lines].map((text) => ({ type: "section", text: plain(inert(text)) })),
    ],
  };
}

const standardEvent = (alert: Alert): object => ({
  type: `alert.${alert.kind.replaceAll("-", "_")}`,
  timestamp: alert.raisedAt,
  data: alert,
});

export const payloadOf = (format: WebhookFormat, alert: Alert): string =>
  safeJson(format === "slack" ? slackMessage(alert) : standardEvent(alert));
