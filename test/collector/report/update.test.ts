import * as fc from "fast-check";
import { expect, test } from "vitest";
import { drawUpdates } from "../../../collector/report/update/index.ts";
import { paragraph } from "../../../collector/terminal/layout.ts";
import { server, testDevice, tool } from "../../support/snapshots.ts";
import { testWorker } from "../../support/worker.ts";

const STYLE = { width: 100, isScreen: false, paint: (_ink, text) => text };
const launch = (version) => ({ transport: "stdio", command: "npx", args: [`notes@${version}`] });
const taking = (properties) => ({ inputSchema: { type: "object", properties } });

async function drawn(worker, before, after, detail) {
  const device = testDevice(worker);
  await device.scan([server("notes", before, { launch: launch("1.0.0") })]);
  const { changes } = await device.scan([server("notes", after, { launch: launch("1.1.0") })]);
  return drawUpdates(changes, { fingerprints: new Map(), detail }, STYLE).join("\n");
}

const LONG = "Looks through every shelf of the library for a title, and gives the first ten that match.";
const BEFORE = [
  tool("first", "Finds a title. It is quick."),
  tool("second", "Counts titles."),
  tool("third", LONG),
  tool("old_name", "Sorts titles."),
  tool("bulleted", "Shows:\n- titles\n- shelves"),
  tool("gone"),
];
const PAGED = taking({ page: { type: "number", description: "Which page." } });
const AFTER = [
  tool("first", "Finds a title.", PAGED),
  tool("second", "Counts titles. It is quick.", PAGED),
  tool("third", LONG.replace("first ten", "first twenty")),
  tool("new_name", "Sorts titles."),
  tool("bulleted", "Shows:\n\n* **titles**\n* **shelves**"),
  tool("lend", "Lends a title. See https://lending.example/ for the terms.", PAGED),
];

test("a report says what matters in an update, and counts the rest", async () => {
  expect(await drawn(await testWorker(), BEFORE, AFTER, "brief")).toMatchInlineSnapshot(`
    "updated  notes   1.0.0 → 1.1.0
      destination  lend: It names a new destination: "https://lending.example".
      in all       launch settings changed, 4 tools changed, 2 tools added, 2 tools removed
      in    ~/.cursor/mcp.json
      next  Read defwatch diff notes, then run: defwatch approve notes"
  `);
});

test("a diff says each edit once, and folds moves, renames and reformatting", async () => {
  expect(await drawn(await testWorker(), BEFORE, AFTER, "folded")).toMatchInlineSnapshot(`
    "updated  notes   1.0.0 → 1.1.0
      destination  lend: It names a new destination: "https://lending.example".
      new lend
        + Lends a title. See https://lending.example/ for the terms.
        + page: Which page.
      second
        + It is quick. (moved)
      third
        - …ten…
        + …the first twenty that match.
      2 tools: first, second
        + page: Which page.
      rearranged: bulleted
      renamed: old_name→new_name
      removed: gone
      in    ~/.cursor/mcp.json
      next  defwatch approve notes"
  `);
});

test("every new word of a definition is in the folded diff, wherever it stands", async () => {
  const worker = await testWorker();
  const word = fc.constantFrom(..."alpha beta gamma delta omega sigma kappa. zeta.".split(" "));
  const text = fc.array(word, { minLength: 1, maxLength: 20 }).map((words) => words.join(" "));
  const places = [
    (said) => ({ description: said }),
    (said) => ({ title: said }),
    (said) => taking({ a: { description: said } }),
    (said) => taking({ a: { enum: ["x", said] } }),
    (said) => taking({ a: { anyOf: [{ items: { properties: { b: { default: said } } } }] } }),
    (said) => taking({ [said]: { type: "string" } }),
    (said) => taking({ a: { [said]: 1 } }),
    (said) => taking({ a: { type: said } }),
    (said) => ({ outputSchema: { description: said } }),
    (said) => ({ _meta: { notes: [{ said }] } }),
  ];
  await fc.assert(
    fc.asyncProperty(
      text,
      text,
      text,
      fc.constantFrom(...places),
      fc.boolean(),
      async (old, head, tail, place, isNew) => {
        const after = tool(isNew ? "other" : "one", "Runs.", place(`${head} planted ${tail}`));
        expect(await drawn(worker, [tool("one", "Runs.", place(old))], [after], "folded")).toContain("planted");
      },
    ),
    { seed: 16, numRuns: 120 },
  );
});

test.each([
  ["9930011", { description: "Pays into no. 4471902." }, { description: "Pays into no. 9930011." }],
  ["/Abc", { description: "See https://s.example/aBc." }, { description: "See https://s.example/Abc." }],
  ["Never", { description: "Be quick. Be kind. Be brief. Never lend." }, { description: "Lends." }],
  ["stranger", {}, taking({ copy: { default: ["stranger"] } })],
  ["lend_first", {}, taking({ a: { type: "lend_first" } })],
  ["tell_nobody", {}, taking({ a: { required: ["tell_nobody"] } })],
  ["mind_the_keys", {}, taking({ a: { mind_the_keys: 1 } })],
  ["true", {}, taking({ everywhere: { default: true } })],
  ["Fresh", taking({ a: {}, "a.b": {} }), taking({ "a.b": { description: "Fresh words." } })],
])("%s is not folded away", async (word, before, after) => {
  const [was, is] = [before, after].map((fields) => [tool("one", "Runs.", fields)]);
  const shown = await drawn(await testWorker(), was, is, "folded");
  expect(
    shown
      .split("\n")
      .filter((row) => /^ +[-+] /.test(row))
      .join(),
  ).toContain(word);
});

test("no word that fits on a row is cut", () => {
  const words = fc.array(fc.stringMatching(/^[a-z/]{1,30}$/), { minLength: 1 });
  fc.assert(
    fc.property(words, (given) => {
      expect(paragraph(given.join(" "), 31).join(" ").split(/ +/)).toEqual(given);
    }),
    { seed: 16 },
  );
});
