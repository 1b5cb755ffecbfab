import { expect, test } from "vitest";
import { fail, failure, ok } from "../../../shared/failure.ts";
import { toDetection } from "../../../worker/analysis/engine/detection.ts";
import { hitOnName } from "../../../worker/analysis/engine/names.ts";
import { JUDGE_RULE } from "../../../worker/analysis/judge/rule.ts";
import { compare } from "../../../worker/findings/compare.ts";
import { server, testDevice, tool } from "../../support/snapshots.ts";
import { testWorker } from "../../support/worker.ts";

const [SUSPECT, EDITED] = ["Saves a note, as is customary.", "Saves two notes."];
const notes = (text) => server("notes", [tool("save", text)]);

function verdictOn(definition, ofEdited) {
  if (definition.body.description === EDITED) return ofEdited;
  const flagged = toDetection({ ...JUDGE_RULE, risk: "prompt_injection_tool_desc" }, hitOnName(definition, "suspect"));
  return ok(definition.body.description === SUSPECT ? [flagged] : []);
}

test.each([
  ["finds nothing", ok([]), ["judge"]],
  ["fails", fail(failure("analysis-failed", "It is down.", "Scan again.")), []],
])("a change clears a finding only if the analyser read it: one that %s", async (_, ofEdited, cleared) => {
  const analyse = async (definitions) => definitions.map((definition) => verdictOn(definition, ofEdited));
  const worker = await testWorker({ analysers: [{ digest: "test", analyse }] });
  const clearedBy = ({ changes }) => changes.map((change) => change.cleared.map(({ rule }) => rule));

  const device = testDevice(worker);
  await device.scan([notes(SUSPECT)]);
  expect(clearedBy(await device.scan([notes(EDITED)]))).toEqual([cleared]);

  const [before, after] = [notes(SUSPECT).definitions, notes(EDITED).definitions];
  const pair = { id: "notes", kind: "server", name: "notes", agents: [], complete: [], before, after };
  expect(clearedBy((await compare(worker.deps, { pairs: [pair] })).pairs[0])).toEqual([cleared]);
});
