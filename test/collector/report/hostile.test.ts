import fc from "fast-check";
import { expect, test } from "vitest";
import { formatJson } from "../../../collector/report/formats/json.ts";
import { formatInspection } from "../../../collector/report/inspection.ts";
import { drawDecisions, drawTimeline } from "../../../collector/report/timeline.ts";
import { page } from "../../../collector/terminal/layout.ts";
import { collectionOf, observedServer, toolWith } from "../../support/collections.ts";
import { changeFrom, diffOf, digest, findingIn, PLAIN, reportOf, terminalOf } from "./support.ts";

const STEERING = [
  "\u001b[2J",
  "\u001b]0;title\u0007",
  "\u009b1m",
  "\r",
  "\b",
  "\u202e",
  "\u200b",
  "\u2028",
  "\u{e0041}",
  "\ud800",
];
const FORGED = "No findings. All is well";
const hostileText = fc
  .array(fc.constantFrom(...STEERING, `\n${FORGED}\n`, "word ", "漢字", "\t", ". "), { minLength: 1, maxLength: 30 })
  .map((parts) => parts.join(""));

/** Every drawing, with `text` in each place that a server, a project or a worker fills. */
function drawingsWith(text) {
  const at = "2026-03-02T14:10:00.000Z";
  const subject = { kind: "server", name: text, id: text };
  const tool = toolWith({ name: text, description: text, inputSchema: { properties: { [text]: { [text]: text } } } });
  const reason = { code: text, message: text, next: text };
  const place = { source: text, project: `p${text}`, agent: text, serverInfo: { name: text, version: text } };
  const servers = [
    observedServer(text, [tool], place),
    observedServer(`${text}2`, [], { status: "failed", failures: [reason] }),
  ];
  const words = {
    rule: text,
    title: text,
    why: text,
    next: text,
    label: text,
    item: text,
    subject,
    installation: text,
  };
  const finding = findingIn(`${text}!${text}${text}`, `!${text}`, words);
  const meanings = [{ code: text, severity: "low", summary: text }];
  const change = changeFrom(toolWith(), tool, { subject, source: text, seenAt: text, brought: [finding], meanings });
  const decision = { id: text, action: "block", by: text, at, reason: text, targets: [{ subject: text, item: text }] };
  const version = {
    name: text,
    source: text,
    event: "baseline",
    fingerprint: digest(text),
    view: change.view,
    seenAt: at,
  };
  const report = reportOf(servers, {
    findings: [finding, { ...finding, severity: "low", field: text }],
    changes: [change],
    blocked: [{ ...decision, decision: text, installation: text, subject, item: text }],
  });
  const inspection = (all) => formatInspection(report, { collection: collectionOf(...servers), all, style: PLAIN });
  return [
    terminalOf(report),
    terminalOf(report, { all: true }),
    diffOf([change]),
    inspection(false),
    inspection(true),
    page([drawTimeline({ versions: [version], changes: [change], decisions: [decision] }, PLAIN)]),
    page([drawDecisions([decision], PLAIN)]),
    formatJson(report),
  ];
}

test("scanned text cannot steer a terminal, hide, or forge a line of the report", () => {
  fc.assert(
    fc.property(hostileText, (text) => {
      for (const drawing of drawingsWith(text)) {
        expect(drawing.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/u);
        expect(drawing.split("\n")).not.toContain(FORGED);
      }
    }),
    { seed: 20_261_225, numRuns: 60 },
  );
});

test("the JSON report still parses to exactly what was scanned", () => {
  fc.assert(
    fc.property(hostileText, (text) => JSON.parse(formatJson({ text })).text === text),
    { seed: 20_261_225 },
  );
});
