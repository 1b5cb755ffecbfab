import { html } from "hono/html";
import { SEVERITIES } from "../../shared/severity.ts";
import { visible } from "../../shared/text/visible.ts";
import type { Review } from "../../shared/wire/change.ts";
import { latestReviews } from "../store/queries/reviews.ts";
import { link, reviewLink } from "./paths.ts";
import { choiceOf } from "./query.ts";
import { publicOrigin } from "./session/cookie.ts";
import type { PageContext } from "./visit.ts";
import { changeEvent, changePath } from "./words.ts";

const ENTRIES = 100;

/** XML has no way to write the last two code points of the basic plane. */
const text = (scanned: string): string => visible(scanned).replace(/[\uFFFE\uFFFF]/g, "\uFFFD");

function entryOf({ review, firstSeenAt }: { review: Review; firstSeenAt: string }, origin: string) {
  const findings = review.brought
    .filter(({ severity }) => severity !== "low")
    .map(({ rule, evidence }) => `${rule}: "${evidence}"`);
  const lines = [
    `${changeEvent(review)} in ${review.subject.id}.`,
    ...review.meanings.map(({ summary }) => summary),
    ...findings,
  ];
  return html`<entry>
<id>urn:defwatch:review:${review.review}</id>
<title type="text">${text(`[${review.severity}] ${review.rugPull ? "Rug pull: " : ""}${changePath(review)} ${review.kind}`)}</title>
<updated>${firstSeenAt}</updated>
<link rel="alternate" type="text/html" href="${origin + reviewLink(review.review)}"/>
<category term="${review.severity}"/>
<summary type="text">${lines.map(text).join("\n")}</summary>
</entry>
`;
}

/** One entry for each distinct change, newest first. Scanned text is only ever of Atom's type `text`. */
export async function atomFeed(c: PageContext): Promise<Response> {
  const { deps } = c.var;
  const severity = choiceOf(c, "severity", SEVERITIES);
  const reviews = await latestReviews(deps, severity ?? "low", ENTRIES);
  const origin = publicOrigin(c);
  const self = origin + link("/changes.atom", { severity });
  const feed = await html`<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
<id>${self}</id>
<title>defwatch changes</title>
<author><name>defwatch</name></author>
<updated>${reviews[0]?.firstSeenAt ?? deps.now().toISOString()}</updated>
<link rel="self" href="${self}"/>
<link rel="alternate" type="text/html" href="${origin + link("/reviews")}"/>
${reviews.map((entry) => entryOf(entry, origin))}</feed>
`;
  return c.body(String(feed), 200, { "Content-Type": "application/atom+xml; charset=utf-8" });
}
