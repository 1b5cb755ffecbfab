import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { REFERENCE_PAGES } from "../scripts/reference-pages.ts";

const DOCS = readdirSync("docs", { recursive: true })
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);

const proseOf = (page) => readFileSync(page, "utf8").replace(/^(`{3,})[\s\S]*?^\1/gm, "");
const anchorsOf = (page) =>
  [...proseOf(page).matchAll(/^#+ (.+)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

const linksOf = (page) =>
  [
    ...proseOf(page)
      .replace(/`[^`\n]*`/g, "")
      .matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g),
  ].map(([, path, anchor]) => ({
    page,
    target: path === "" ? page : join(dirname(page), path),
    anchor,
  }));

test.each(Object.entries(REFERENCE_PAGES))("%s is what `npm run docs` writes", (file, text) => {
  expect(readFileSync(file, "utf8")).toBe(text);
});

test("every link between the pages leads somewhere, and the README leads to every page", () => {
  const links = ["README.md", "SECURITY.md", ...DOCS].flatMap(linksOf);
  expect(
    links.filter(({ target, anchor }) => !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor))),
  ).toEqual([]);
  expect(linksOf("README.md").map(({ target }) => target)).toEqual(expect.arrayContaining(DOCS));
});
