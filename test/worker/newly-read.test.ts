import { expect, test } from "vitest";
import { skill, testDevice } from "../support/snapshots.ts";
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

test("an environment that once cut a skill's listing short is not removed by an upgrade", async () => {
  const device = testDevice(await testWorker());
  const packages = Array.from({ length: 120 }, (_, index) => text(`.venv/lib/${index}.py`));
  const holding = (files, complete) => [
    skill("tidy", {}, { complete, definitions: [text("SKILL.md"), ...files].map((body) => ({ kind: "file", body })) }),
  ];
  await device.scan(holding([text(".venv/pyvenv.cfg"), ...packages], []));
  await device.scan(holding([hashed(".venv/")], ["file"]), { redactorVersion: 2 });
  expect(await device.changes()).toEqual([]);
  await device.scan(holding([hashed(".venv/", "1")], ["file"]), { redactorVersion: 2 });
  expect(await device.changes()).toMatchObject([{ kind: "modified", item: ".venv/" }]);
});

test("an upgrade hides no real change", async () => {
  const after = [hashed("a.md"), text("__pycache__/new.sh"), hashed("node_modules/")];
  expect(await changed([text("a.md")], after, true)).toEqual(["__pycache__/new.sh", "a.md", "node_modules/"]);
});
