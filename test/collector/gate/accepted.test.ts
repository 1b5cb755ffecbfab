import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { parseAccepted } from "../../../collector/gate/accepted.ts";
import { skill, testRepository } from "../../support/repository.ts";

const GATE = ["scan", "--base", "main"];
const FOLDER = ".claude/skills/tidy";
const wasm = (last) => Buffer.from([0, 97, 115, 109, last]);
const sha256Of = (bytes) => createHash("sha256").update(bytes).digest("hex");
const accepting = (...contents) => ({
  "defwatch-accepted.json": {
    version: 1,
    files: contents.map((bytes) => ({ sha256: sha256Of(bytes), reason: "Built from src/." })),
  },
});
const codesOf = ({ code, json }) => [code, ...json.failures.map((one) => one.code)];

function commitOnMain(repository, files) {
  repository.git("switch", "main");
  repository.commit(files);
  repository.git("switch", "change");
}

test("compiled code passes only once the base branch accepts those very bytes, and is still listed as unread", async () => {
  const repository = testRepository(skill("tidy", "Sort."));
  const long = "Sort the notes.\n".repeat(100_000);
  const acceptance = accepting(wasm(1), long);
  repository.commit({ [`${FOLDER}/tool.wasm`]: wasm(1), [`${FOLDER}/long.csv`]: long, ...acceptance });
  const ownWord = await repository.run(GATE);
  expect(ownWord.code).toBe(3);
  expect(ownWord.stdout).toContain(`${sha256Of(wasm(1))}  tidy › tool.wasm`);

  commitOnMain(repository, acceptance);
  const accepted = await repository.runJson(GATE);
  expect(codesOf(accepted)).toEqual([0, "accepted-unread"]);
  expect(accepted.json).toMatchObject({ coverage: { found: 1, read: 0 }, skills: [{ status: "partial" }] });
  expect(accepted.json.failures[0].message).toMatch(/long.csv, tool.wasm.*Built from src/);

  repository.edit({ [`${FOLDER}/tool.wasm`]: wasm(2), [`${FOLDER}/long.csv is a.wasm`]: wasm(3) });
  const other = await repository.runJson(GATE);
  expect(codesOf(other)).toEqual([3, "accepted-unread", "content-not-analysable", "content-not-analysable"]);
});

test("a skill with accepted compiled code can be locked, and what git ignores in it needs no acceptance", async () => {
  const files = { [`${FOLDER}/tool.wasm`]: wasm(1), [`${FOLDER}/build/own.so`]: wasm(2), ".gitignore": "build\n" };
  const repository = testRepository({ ...skill("tidy", "Sort."), ...files, ...accepting(wasm(1)) });
  expect(codesOf(await repository.runJson(["lock"]))).toEqual([0, "accepted-unread"]);
  expect(codesOf(await repository.runJson(["scan", "--locked"]))).toEqual([0, "accepted-unread"]);
});

test("a change that damages the accepted file fails, and one that repairs it passes", async () => {
  const repository = testRepository();
  repository.commit({ "defwatch-accepted.json": "{" });
  expect((await repository.run(GATE)).code).toBe(3);
  repository.commit(accepting());
  commitOnMain(repository, { "defwatch-accepted.json": "{" });
  expect(await repository.run(GATE)).toMatchObject({ code: 0, stderr: expect.stringContaining("on main cannot be") });
});

test.each([
  ['{"version": 1,\n"findings": [],\n}', "line 2 has a comma before a closing bracket"],
  ['{"version": 1, "note": "a,]"\n"findings": []}', "at line 2"],
  ['{"version": 1, "finding": []}', 'must have "findings" or "files"'],
  ['{"version": 1, "files": [{"sha256": "3f9a1c07", "reason": "Ours."}]}', "files.0.sha256 is wrong (must be 64"],
  ["[".repeat(2_000_000), "over the limit"],
])("a faulty accepted file is refused with its cause (%#)", (text, cause) => {
  expect(parseAccepted(Buffer.from(text)).failure.message).toContain(cause);
});
