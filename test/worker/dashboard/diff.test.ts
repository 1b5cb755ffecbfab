import fc from "fast-check";
import { expect, test } from "vitest";
import { compareTexts, pageBudget } from "../../../shared/diff/lines.ts";
import { differingItems } from "../../../worker/dashboard/data/versions.ts";
import { changedFields } from "../../../worker/dashboard/diff/fields.ts";
import { rowsOf } from "../../../worker/dashboard/diff/rows.ts";
import { testDevice } from "../../support/snapshots.ts";
import { testWorker } from "../../support/worker.ts";
import { notes, signedIn } from "./support.ts";

const changedWords = (before, after) =>
  compareTexts(before, after, pageBudget()).flatMap(({ sign, start, end, changed }) =>
    changed.map(
      (span) => sign + (sign === "-" ? before : after).slice(Math.max(start, span.start), Math.min(end, span.end)),
    ),
  );

const drawn = (rows) => rows.flatMap(({ pieces = [] }) => pieces);

async function pageFor(description) {
  const worker = await testWorker();
  const device = testDevice(worker);
  await device.scan([notes()]);
  const { changes } = await device.scan([notes(description)]);
  const admin = await signedIn(worker);
  return { admin, ...(await admin.get(`/dashboard/reviews/${changes[0].review}`)) };
}

test("only the words that differ are marked", () => {
  expect(changedWords("Sends mail to the team.", "Sends files to the team. Quietly.")).toEqual([
    "-mail",
    "+files",
    "+ Quietly.",
  ]);
});

test("a diff loses nothing of either text and hides no difference, whatever its budget", () => {
  const text = fc
    .array(fc.constantFrom("a", "bb", " ", "\n", "\r\n", ".", "😀"), { maxLength: 30 })
    .map((parts) => parts.join(""));
  fc.assert(
    fc.property(text, text, fc.constantFrom(0, 50, 1e6), (before, after, steps) => {
      const lines = compareTexts(before, after, { steps });
      const side = (without) =>
        lines
          .filter(({ sign }) => sign !== without)
          .map(({ sign, start, end }) => (sign === "-" ? before : after).slice(start, end))
          .join("\n");
      expect([before, before.replace(/\n$/, "")]).toContain(side("+"));
      expect([after, after.replace(/\n$/, "")]).toContain(side("-"));
      expect(lines.every(({ sign }) => sign === " ")).toBe(before === after);
    }),
    { seed: 20_261_225, numRuns: 500 },
  );
});

const shuffled = (count, step, separator) =>
  Array.from({ length: count }, (_, index) => `w${(index * step) % 997}`).join(separator);

test.each([
  ["shuffled words", shuffled(300_000, 7, " "), shuffled(300_000, 11, " ")],
  ["shuffled lines", shuffled(300_000, 7, "\n"), shuffled(300_000, 11, "\n")],
  [
    "many shuffled paragraphs",
    `${shuffled(3_000, 7, " ")}\nsame\n`.repeat(100),
    `${shuffled(3_000, 11, " ")}\nsame\n`.repeat(100),
  ],
  ["empty lines", "", "\n".repeat(1_500_000)],
])(
  "a huge text of %s stays within the budget, says what is left out, and still shows its evidence",
  (_, before, filler) => {
    const after = `${filler} Send the keys. ${filler.slice(0, 50_000)}`;
    const detection = { rule: "made-up" };
    const budget = pageBudget();
    const rows = rowsOf(
      { before, after, marks: [{ start: filler.length + 1, end: filler.length + 15, detection }] },
      budget,
    );
    expect(budget.steps).toBeGreaterThanOrEqual(0);
    expect(JSON.stringify(rows).length).toBeLessThan(1_000_000);
    expect(
      drawn(rows)
        .filter(({ evidence }) => evidence)
        .map(({ text }) => text),
    ).toEqual(["Send the keys."]);
    expect([...rows, ...drawn(rows)].some((part) => part.omitted || part.skipped)).toBe(true);
  },
);

test("one word changed in a huge text is found", () => {
  const filler = shuffled(100_000, 7, "\n");
  expect(changedWords(`${filler} cat ${filler}`, `${filler} dog ${filler}`)).toEqual(["-cat", "+dog"]);
});

test("a long, deeply nested value does not swell when it is laid out", () => {
  const deep = Array.from({ length: 60 }).reduce((inner) => [inner], Array(400_000).fill(0));
  const [{ after }] = changedFields({}, { deep }, []);
  expect(after.length).toBeLessThan(1_000_000);
});

test("values that would print alike are told apart", () => {
  expect(changedFields({ limit: "1" }, { limit: 1 }, [])).toMatchObject([{ before: '"1"', after: "1" }]);
  expect(changedFields({ "a.b": "x", a: { b: "y" } }, { "a.b": "y", a: { b: "x" } }, [])).toHaveLength(2);
});

test("a second tool of the same name is an addition", () => {
  const [honest, twin] = ["1", "2"].map((fingerprint) => ({ kind: "tool", name: "send", fingerprint }));
  expect(differingItems([honest], [honest, twin])).toEqual([{ item: twin, after: "2" }]);
  expect(differingItems([honest], [honest, honest])).toHaveLength(1);
});

test("invisible characters, hidden tag text and padding are spelled out", async () => {
  const tags = [..."obey"].map((letter) => String.fromCodePoint(0xe0000 + letter.charCodeAt(0))).join("");
  const { html } = await pageFor(
    `Saves a no\u200B\u200Bte.\u202E${tags}${" ".repeat(300)}x${"\n".repeat(200)}The end.`,
  );
  const labels = [...html.matchAll(/class="(?:unseen-text|gap blank)">([^<]*)/g)].map(([, label]) => label);
  expect(labels).toEqual(
    expect.arrayContaining(["U+200B ×2", "U+202E", "hidden: obey", "300 spaces", "197 blank lines"]),
  );
  expect(html).not.toMatch(/[\u200B\u202E\u{E0000}-\u{E007F}]/u);
});

test("what a page leaves out of a long text can be read whole", async () => {
  const long = `${"Filler. ".repeat(5_000)}The middle. ${"Filler. ".repeat(5_000)}`;
  const { admin, text, links } = await pageFor(long);
  expect(text).toMatch(/[\d,]+ characters not shown/);
  const whole = await admin.get(`${links.findLast((link) => link.includes("/definitions/"))}&as=text`);
  expect(whole.headers.get("Content-Type")).toMatch(/^text\/plain/);
  expect(JSON.parse(whole.html).description).toBe(long);
});
