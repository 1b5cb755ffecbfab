import { redactionMarker } from "../../shared/redaction/marker.ts";
import { redactMessage, redactRefusal } from "../../shared/redaction/observation.ts";
import type { Alert } from "../../shared/wire/alerts.ts";
import type { RefusedCall } from "../../shared/wire/refusal.ts";
import { fieldsOf } from "../analysis/engine/fields.ts";
import { idOf } from "../history/fingerprint/identity.ts";
import { raisedAmong } from "../store/queries/alerts.ts";
import { loadQuoted } from "./evidence.ts";
import { citingStep, type Page, type Step } from "./page.ts";

type BodyRow = { body: string };

const subjectIn = ({ body }: BodyRow): string[] => [JSON.parse(body).subject ?? []].flat();

export const refusalsStep: Step = citingStep<BodyRow>("refusals", {
  cites: subjectIn,
  rewrite: async ({ rows, renames }) => ({
    rows: rows.map((row) => {
      const stored: RefusedCall = JSON.parse(row.body);
      const { subject, fingerprint, tool } = stored;
      const call = redactRefusal({
        ...stored,
        subject: subject && renames.subject(subject),
        tool: renames.itemName(fingerprint, tool),
        fingerprint: fingerprint && renames.of(fingerprint),
      });
      return { ...row, body: JSON.stringify(call) };
    }),
  }),
});

/** An alert does not say where its evidence stood, so what is no longer in the definition is withheld whole. */
function evidenceOf({ renames, contents }: Page<unknown>, { kind, evidence, fingerprint }: Alert): string | undefined {
  if (evidence === undefined) return undefined;
  // This alert's evidence is a failure's message, which may repeat secrets from the launch settings.
  if (kind === "unread-server") return undefined;
  const rename = renames.get(fingerprint);
  const isKept = !rename || fieldsOf(contents.definition(rename.becomes)).some(({ text }) => text.includes(evidence));
  return isKept ? evidence : redactionMarker("secret");
}

function redactAlert(page: Page<unknown>, was: Alert): Alert {
  const { renames } = page;
  const item = was.item && renames.itemName(was.fingerprint, was.item);
  const fingerprint = was.fingerprint && renames.of(was.fingerprint);
  const next = renames.text(was.next);
  return {
    ...was,
    summary: redactMessage(was.summary.replace(`"${was.item}"`, () => `"${item}"`)),
    next: fingerprint ? next.replace(was.fingerprint?.slice(0, 16) ?? "", fingerprint.slice(0, 16)) : next,
    subject: was.subject && renames.subject(was.subject),
    item,
    fingerprint,
    review: was.review && renames.of(was.review),
    evidence: evidenceOf(page, was),
  };
}

/** A finding's alert gets the id that its redacted content hashes to, so that it is not raised a second time. */
export const alertsStep: Step = citingStep<BodyRow & { seq: number; id: string }>("alerts", {
  cites: subjectIn,
  async rewrite(page) {
    const stored = page.rows.map((row) => ({ row, was: JSON.parse(row.body) as Alert }));
    await loadQuoted(
      page,
      stored.flatMap(({ was }) => was.fingerprint ?? []),
    );
    const alerts = await Promise.all(
      stored.map(async ({ row, was }) => {
        const is = redactAlert(page, was);
        const isSame = is.subject === was.subject && is.fingerprint === was.fingerprint && is.summary === was.summary;
        return { row, is, id: isSame ? row.id : await idOf(is.kind, is.subject, is.fingerprint) };
      }),
    );
    const taken = await raisedAmong(
      page.deps,
      alerts.flatMap(({ row, id }) => (id === row.id ? [] : id)),
    );
    const rows: typeof page.rows = [];
    for (const { row, is, id: wanted } of alerts) {
      const id = wanted !== row.id && taken.has(wanted) ? await idOf(wanted, row.seq) : wanted;
      taken.add(id);
      rows.push({ ...row, id, body: JSON.stringify({ ...is, id }) });
    }
    return { rows };
  },
});
