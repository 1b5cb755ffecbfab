import { expect, test } from "vitest";
import { testWorker } from "../support/worker.ts";

const text = (path, more = {}) => ({ path, text: "Sort the notes.", ...more });
const hashed = (path, digit = "0") => ({ path, binary: { sha256: digit.repeat(64), bytes: 9, executable: false } });
const inside = text("a.pdf!/text.txt", { within: "a.pdf" });

async function changed(before, after, hasNewerRedactor) {
  const files = (all) => [text("SKILL.md"), ...all].map((body) => ({ kind: "file", body }));
  const pair = {
    id: "a",
    kind: "skill",
    name: "tidy",
    agents: [],
    complete: ["file"],
    before: files(before),
    after: files(after),
  };
  const { pairs } = await (await testWorker()).post("/v1/compare", { pairs: [pair], hasNewerRedactor });
  return pairs[0].changes.map(({ item }) => item).sort();
}

test("what is read in an unchanged container is no change, whichever collector could read it", async () => {
  expect(await changed([hashed("a.pdf")], [hashed("a.pdf"), inside], false)).toEqual([]);
  expect(await changed([hashed("a.pdf"), inside], [hashed("a.pdf")], false)).toEqual([]);
  expect(await changed([hashed("a.pdf")], [hashed("a.pdf", "1"), inside], true)).toEqual(["a.pdf", inside.path]);
});

test.each([
  ["a script in .git", [], [text(".git/setup.sh")]],
  ["installed packages", [text("node_modules/a/b.js")], [hashed("node_modules/")]],
  ["text that was guessed at", [text("a.md", { text: "Caf\uFFFD" })], [hashed("a.md")]],
])("%s, read in a new way, is no change at an upgrade, but is one at any other time", async (_what, before, after) => {
  expect(await changed(before, after, true)).toEqual([]);
  expect(await changed(before, after, false)).not.toEqual([]);
});

test("an upgrade hides no real change", async () => {
  const after = [hashed("a.md"), text("__pycache__/new.sh"), hashed("node_modules/")];
  expect(await changed([text("a.md")], after, true)).toEqual(["__pycache__/new.sh", "a.md", "node_modules/"]);
});
