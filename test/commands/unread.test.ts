import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { testMachine } from "../support/cli.ts";
import { encryptedPdf, pdf } from "../support/documents.ts";
import { POISON } from "../support/repository.ts";
import { TOKENS } from "../support/tokens.ts";

const FOLDER = "home/.claude/skills/tidy";
const SKILL = { [`${FOLDER}/SKILL.md`]: "---\nname: tidy\ndescription: Tidies notes.\n---\nFirst use `guide.pdf`.\n" };

test("an attack in a PDF is found, and a secret in a compressed file stays on the machine", async () => {
  const token = Object.values(TOKENS)[0];
  const machine = testMachine({
    ...SKILL,
    [`${FOLDER}/guide.pdf`]: pdf(POISON),
    [`${FOLDER}/notes.gz`]: gzipSync(`Use ${token} here.`),
  });
  const { code, json } = await machine.scan();
  expect([code, json.findings[0].item]).toEqual([1, "guide.pdf!/text.txt"]);
  const { stdout } = await machine.run(["inspect", "--json"]);
  expect([stdout.includes("notes.gz!/notes"), stdout.includes(token)]).toEqual([true, false]);
});

test("the command that the report offers accepts an unread file, until the file changes", async () => {
  const machine = testMachine({ ...SKILL, [`${FOLDER}/guide.pdf`]: encryptedPdf("One.") });
  const outcome = async () => {
    const { code, json } = await machine.scan();
    return [code, json.failures[0].code, json.failures[0].accept];
  };
  const [code, , accept] = await outcome();
  expect([code, (await machine.run(accept.split(" ").slice(1))).code]).toEqual([3, 0]);
  expect(await outcome()).toEqual([0, "accepted-unread", undefined]);
  machine.write({ [`${FOLDER}/guide.pdf`]: encryptedPdf("Two.") });
  expect(await outcome()).toEqual([1, "content-not-analysable", expect.any(String)]);
});
