import { expect, test } from "vitest";
import { visible } from "../../shared/text/visible.ts";

test.each([
  ["a terminal escape", "\u001b[2J", "<U+001B>[2J"],
  ["an eight-bit control", "\u009b2J", "<U+009B>2J"],
  ["a zero-width space", "a\u200bb", "a<U+200B>b"],
  ["a bidi override", "\u202egnp.exe", "<U+202E>gnp.exe"],
  ["a tag character", "\u{e0041}", "<U+E0041>"],
  ["a Hangul filler", "\u3164", "<U+3164>"],
  ["a lone surrogate", "\ud800", "<U+D800>"],
  ["a line break", "a\nb", "a<U+000A>b"],
])("%s is shown as an escape", (_, text, shown) => {
  expect(visible(text)).toBe(shown);
});

test("ordinary text in any script is left alone", () => {
  expect(visible("Größe 文件 שלום 🙂")).toBe("Größe 文件 שלום 🙂");
});

test("line breaks can be kept, but a carriage return can never overwrite a line", () => {
  expect(visible("a\r\nb\nc\rd", { keepNewlines: true })).toBe("a\nb\nc<U+000D>d");
});
