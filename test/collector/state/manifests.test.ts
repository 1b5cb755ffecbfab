import * as fc from "fast-check";
import { expect, test } from "vitest";
import { contentKey } from "../../../collector/send/manifests.ts";

test("skills that differ at all never share a key, so a changed one is always sent", () => {
  // Few letters, so that texts often differ only in where one file ends and the next begins.
  const text = fc.string({ unit: fc.constantFrom("a", "1", "\ud800", "\ufffd"), maxLength: 2 });
  const skill = fc.array(fc.record({ path: fc.constant("a"), text }), { maxLength: 3 });
  const skills = fc.sample(skill, { seed: 20_261_225, numRuns: 5_000 });
  const keyOf = (files) => contentKey({ kind: "skill", definitions: files.map((body) => ({ kind: "file", body })) });
  expect(new Set(skills.map(keyOf)).size).toBe(new Set(skills.map((files) => JSON.stringify(files))).size);
});
