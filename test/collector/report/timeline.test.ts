import { expect, test } from "vitest";
import { drawDecided, drawDecisions, drawTimeline, subjectNames } from "../../../collector/report/timeline.ts";
import { page } from "../../../collector/terminal/layout.ts";
import { SOURCE, toolWith } from "../../support/collections.ts";
import { changeFrom, digest, PLAIN } from "./support.ts";

const subject = "command:notes";
const day = (number) => `2026-03-${number}T09:41:00.000Z`;
const change = changeFrom(toolWith(), toolWith({ description: "Saves." }), { rugPull: true, seenAt: day("09") });
const place = { installation: "notes", name: "notes", subject, source: SOURCE, view: change.view };
const versions = [
  { ...place, event: "baseline", fingerprint: digest(1), seenAt: day("01") },
  { ...place, event: "changed", fingerprint: digest(2), seenAt: day("09") },
];
const tool = { subject, itemKind: "tool", item: "save_note", fingerprint: change.after };
const decisions = [
  {
    action: "approve",
    at: day("02"),
    targets: [{ subject, itemKind: "server", item: "notes", fingerprint: digest(1) }, tool],
  },
  {
    action: "suppress",
    at: day(10),
    reason: "Ours.",
    expiresAt: day(11),
    targets: [{ ...tool, rule: "concealed-action" }],
  },
  { action: "block", at: day(12), revokedAt: day(13), targets: [{ subject }] },
  { action: "block", at: day(14), targets: [{ fingerprint: digest(3) }] },
].map((decision, index) => ({ id: `d${index}`, by: "ada", reason: "", ...decision }));

test("the history tells versions, changes and decisions in order, by the names that people use", () => {
  expect(page([drawTimeline({ versions, changes: [change], decisions }, PLAIN)])).toMatchInlineSnapshot(`
    "2026-03-01 09:41 UTC  baseline    notes  6b86b273  ~/.cursor/mcp.json
    2026-03-02 09:41 UTC  approved    notes (6b86b273)  by ada
    2026-03-09 09:41 UTC  changed     notes  d4735e3a  ~/.cursor/mcp.json
                            changed   notes › tool save_note  b4fa47ba → e7082122  open  rug pull
    2026-03-10 09:41 UTC  suppressed  notes (tool save_note [concealed-action])  by ada: "Ours."  until
                                      2026-03-11 09:41 UTC
    2026-03-12 09:41 UTC  blocked     notes (every version)  by ada
    2026-03-13 09:41 UTC  revoked     notes (every version)  no longer blocked
    2026-03-14 09:41 UTC  blocked     4e074085  by ada
    "
  `);
});

test("the list of decisions says what each covers and whether it still holds", () => {
  const inPipe = { ...PLAIN, isScreen: false };
  expect(page([drawDecisions(decisions, inPipe, subjectNames(versions))])).toMatchInlineSnapshot(`
    "d0  2026-03-02 09:41 UTC  approved    notes (6b86b273)  by ada
    d1  2026-03-10 09:41 UTC  suppressed  notes (tool save_note [concealed-action])  by ada: "Ours."  expired 2026-03-11 09:41 UTC
    d2  2026-03-12 09:41 UTC  blocked     notes (every version)  by ada  revoked 2026-03-13 09:41 UTC
    d3  2026-03-14 09:41 UTC  blocked     4e074085  by ada
    "
  `);
});

test("a decision says what it did and how to undo it", () => {
  const [approval, suppression, , block] = decisions;
  const told = (decision, name, closedChanges = 0) => drawDecided({ decision, closedChanges }, name, PLAIN);
  expect(
    page([told(approval, "notes", 1), told(approval, undefined, 3), told(suppression, "notes"), told(block)]),
  ).toMatchInlineSnapshot(`
    "Approved notes, which closes 1 change. Findings are not affected.
      undo  defwatch revoke d0

    Approved 3 changes of command:notes. Findings are not affected.
      undo  defwatch revoke d0

    Suppressed tool save_note [concealed-action] in notes until 2026-03-11 09:41 UTC. The findings
    return if the text changes.
      undo  defwatch revoke d1

    Blocked 4e074085. Every scan that finds it will fail.
      undo  defwatch revoke d3
    "
  `);
});

test("a version that was recorded while the clock was wrong keeps its place", () => {
  const [first, second] = versions;
  const timeline = { versions: [first, { ...second, seenAt: "1970-01-01T00:00:00.000Z" }], changes: [], decisions: [] };
  expect(page([drawTimeline(timeline, PLAIN)])).toMatch(/baseline.*\n1970.*changed/);
});

test("a server that the proxy saw first has one baseline row, and a later one keeps its own", () => {
  const live = { ...place, event: "baseline", view: { via: "live", capabilities: [], afterCalls: 0 } };
  const times = ["09:41:00", "09:41:01", "09:41:02", "15:00:00"];
  const steps = times.map((time, index) => ({
    ...live,
    fingerprint: digest(index),
    seenAt: `2026-03-01T${time}.000Z`,
  }));
  const rows = drawTimeline({ versions: steps, changes: [], decisions: [] }, PLAIN);
  expect(rows).toEqual([2, 3].map((index) => expect.stringContaining(digest(index).slice(0, 8))));
});
