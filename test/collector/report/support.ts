// The worker's answers are written out here, so that a snapshot changes only when the drawing does.
import { createHash } from "node:crypto";
import { formatTerminal } from "../../../collector/report/formats/text.ts";
import { buildReport } from "../../../collector/report/model.ts";
import { drawUpdates } from "../../../collector/report/update/index.ts";
import { page } from "../../../collector/terminal/layout.ts";
import { styleFor } from "../../../collector/terminal/style.ts";
import { diffFields } from "../../../shared/diff/fields.ts";
import { itemName } from "../../../shared/wire/definition.ts";
import { collectionOf, SOURCE } from "../../support/collections.ts";

export const PLAIN = styleFor({ columns: 100, isTTY: true }, { NO_COLOR: "1" });
export const COLOURED = styleFor({ columns: 100, isTTY: true }, {});

export const digest = (value) => createHash("sha256").update(JSON.stringify(value)).digest("hex");

/** A finding in `notes` whose evidence is the first `evidence` in `text`. */
export function findingIn(text, evidence, overrides = {}) {
  const start = text.indexOf(evidence);
  const end = start + evidence.length;
  return {
    id: digest(text),
    rule: "concealed-action",
    severity: "high",
    confidence: "medium",
    risk: "prompt_injection_tool_desc",
    title: "Text tells the agent to hide something from you",
    why: "Your agent reads this as an instruction, and you may never see it.",
    next: "Disable the server or skill until its publisher explains the instruction.",
    subject: { kind: "server", name: "notes" },
    installation: "notes",
    itemKind: "tool",
    item: "save_note",
    fingerprint: digest(text),
    field: "description",
    span: { start, end },
    evidence,
    label: "asks for secrecy",
    context: { line: text.slice(0, start).split("\n").length, before: text.slice(0, start), after: text.slice(end) },
    ...overrides,
  };
}

export const changeFrom = (before, after, overrides = {}) => ({
  id: "1",
  review: digest([before, after]),
  kind: before === undefined ? "added" : after === undefined ? "removed" : "modified",
  subject: { kind: "server", name: "notes", id: "command:notes" },
  itemKind: "tool",
  item: (after ?? before).name,
  before: before === undefined ? null : digest(before),
  after: after === undefined ? null : digest(after),
  severity: "low",
  rugPull: false,
  meanings: [],
  diff: diffFields(before ?? {}, after ?? {}),
  brought: [],
  cleared: [],
  state: "open",
  installation: "notes",
  device: { id: "device", hostname: "laptop" },
  agent: "cursor",
  source: SOURCE,
  view: { via: "scan", capabilities: [] },
  seenAt: "2026-03-09T09:41:00.000Z",
  ...overrides,
});

const recorded = ({ name, definitions }) => ({
  installation: name,
  subject: `command:${name}`,
  fingerprint: digest(name),
  manifest: digest(name),
  items: definitions.map((one) => ({ kind: one.kind, name: itemName(one), fingerprint: digest(one) })),
  isNew: false,
});

export function reportOf(observations, answer = {}, input = {}) {
  const nothing = { findings: [], suppressed: [], changes: [], blocked: [], failures: [] };
  const result = { observations: observations.map(recorded), ...nothing, ...answer };
  return buildReport({ collection: collectionOf(...observations), result, ...input });
}

export const terminalOf = (report, { all = false, style = PLAIN } = {}) =>
  formatTerminal(report, { collection: collectionOf(), all, style });

export const diffOf = (changes, { detail = "all", style = PLAIN } = {}) =>
  page([drawUpdates(changes, { fingerprints: new Map([["notes", digest("notes")]]), detail }, style)]);
